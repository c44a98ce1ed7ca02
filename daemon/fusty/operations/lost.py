"""Putting lost text back from the backups, around whatever has been written since."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import zip_longest

from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.formats import format_of
from fusty.history.missing import lists_entries, said
from fusty.history.vault import EntrySpan, Removal, VersionStore
from fusty.model import Root
from fusty.text.source import Source

_RULE = "---"

# For the text of each line of a file, stripped, the numbers of the lines that have it.
_LineNumbers = dict[str, list[int]]


def put_back(draft: Draft, versions: VersionStore, removals: Sequence[Removal]) -> None:
    """Add the removed text to the draft. The newest goes first, so that each finds the neighbours that it had."""
    for removal in sorted(removals, key=lambda removal: -removal.at):
        path = draft.within(removal.before.root, removal.path)
        backup = versions.content(removal.digest)
        if backup is None:
            raise FustyError("its backup has expired or was purged", "Look for it in git.", path=path)
        if draft.exists(path):
            draft.rewrite(path, partial(_merged, removal, Source.of(backup)))
        else:
            draft.create(path, backup)


def _merged(removal: Removal, old: Source, current: Source) -> Source:
    """Return the current file, with what the removal took from the old one."""
    if not current.text.strip():
        return old
    if not removal.entries or not lists_entries(removal.outline):
        return _with_lines(removal, old, current)
    merged = _with_entries(removal, old, current)
    if merged.lines == old.lines:
        return merged
    return format_of(removal.before.root).editor().after_edit(merged)


def _with_lines(removal: Removal, old: Source, current: Source) -> Source:
    """Put back each changed run of lines that holds a removed line which is now nowhere in the file."""
    before = [line.rstrip() for line in old.lines]
    after = [line.rstrip() for line in current.lines]
    removed = set(removal.lines)
    present = set(after)
    missing = {index for index, line in enumerate(before) if index + 1 in removed and line not in present}
    runs = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    # From the bottom up, so that an insertion moves no run that is still to come.
    for kind, old_start, old_end, new_start, _ in reversed(runs):
        if kind != "equal" and missing.intersection(range(old_start, old_end)):
            current = current.insert(new_start + 1, old.lines[old_start:old_end])
    return current


def _with_entries(removal: Removal, old: Source, current: Source) -> Source:
    """Put each removed entry back above the next entry that survived, working from the bottom up."""
    spans = removal.outline.pieces
    line_numbers = _line_numbers(current)
    survivors = _survivors(spans, old, line_numbers)
    if not survivors and not _preamble_survives(spans, old, line_numbers):
        return old.append(current.lines)  # nothing of it is left, not even its title
    removed = {span.key for span in removal.entries}
    at = _end_of_entries(spans, old, current, line_numbers)
    for span, following in reversed(list(zip_longest(spans, spans[1:]))):
        if span.key in survivors:
            at = survivors[span.key]
        elif span.key in removed:
            block = list(old.between(span.line, _last_line(span, following, old)))
            if following is None and _needs_rule_above(removal.before.root, current, at):
                block.insert(0, _RULE)
            elif _needs_blank_above(span, old, current, at):
                current = current.insert(at, [current.newline])
                at += 1
            current = current.insert(at, block)
    return current


def _line_numbers(source: Source) -> _LineNumbers:
    numbers: _LineNumbers = {}
    for number, line in enumerate(source.lines, 1):
        numbers.setdefault(line.strip(), []).append(number)
    return numbers


def _survivors(spans: Sequence[EntrySpan], old: Source, line_numbers: _LineNumbers) -> dict[str, int]:
    """Return, by key, the line at which each old entry now starts. Entries that start alike are matched in order."""
    matched: Counter[str] = Counter()
    survivors = {}
    for span in spans:
        first_line = old.lines[span.line - 1].strip()
        places = line_numbers.get(first_line, [])
        if matched[first_line] < len(places):
            survivors[span.key] = places[matched[first_line]]
            matched[first_line] += 1
    return survivors


def _preamble_survives(spans: Sequence[EntrySpan], old: Source, line_numbers: _LineNumbers) -> bool:
    """Whether any text from above the first entry is still in the file."""
    preamble = old.lines[: spans[0].line - 1]
    return any(said(line) and line.strip() in line_numbers for line in preamble)


def _end_of_entries(spans: Sequence[EntrySpan], old: Source, current: Source, line_numbers: _LineNumbers) -> int:
    """Return the line at which the entries now end: above whatever followed them, such as a list of themes."""
    next_text = next((line.strip() for line in old.lines[spans[-1].end :] if said(line)), "")
    if next_text and next_text in line_numbers:
        return line_numbers[next_text][-1]
    return len(current.lines) + 1


def _last_line(span: EntrySpan, following: EntrySpan | None, old: Source) -> int:
    """Return the entry's last line, counting the blank lines and the rule below it."""
    limit = following.line - 1 if following else len(old.lines)
    last = span.end
    while last < limit and old.lines[last].strip() in ("", _RULE):
        last += 1
    return last


def _needs_rule_above(root: Root, current: Source, at: int) -> bool:
    """Whether an entry put at this line would run into the one above, in a format that parts them with rules."""
    if not format_of(root).editor().parts_entries_by_rules:
        return False
    above = [line.strip() for line in current.lines[: at - 1] if line.strip()]
    return bool(above) and above[-1] != _RULE


def _needs_blank_above(span: EntrySpan, old: Source, current: Source, at: int) -> bool:
    """Whether the entry is a heading that had a blank line above it, and would have text there now."""
    if at == 1 or not old.lines[span.line - 1].startswith("#"):
        return False
    has_text_above = bool(current.lines[at - 2].strip())
    had_text_above = bool(old.lines[span.line - 2].strip())
    return has_text_above and not had_text_above
