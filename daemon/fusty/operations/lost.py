"""Putting lost text back from the backups, around whatever has been written since."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial

from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.formats.ctx import index_table
from fusty.history.missing import lists_entries, said
from fusty.history.vault import EntrySpan, Removal, VersionStore
from fusty.text.source import Source


def put_back(draft: Draft, vault: VersionStore, removals: Sequence[Removal]) -> None:
    """The newest first, so that each finds the neighbours that it had."""
    for removal in sorted(removals, key=lambda removal: -removal.at):
        path = draft.within(removal.before.root, removal.path)
        if (data := vault.content(removal.digest)) is None:
            raise FustyError("its backup has expired or was purged", "Look for it in git.", path=path)
        if not draft.exists(path):
            draft.create(path, data)
            continue
        draft.change(path, partial(_merged, removal, Source.of(data)))


def _merged(removal: Removal, old: Source, now: Source) -> Source:
    if not now.text.strip():
        return old
    if not removal.entries or not lists_entries(removal.outline):
        return _with_lines(removal, old, now)
    merged = _with_entries(removal, old, now)
    return (
        index_table.reindexed(merged) if removal.before.root.format == "ctx" and merged.lines != old.lines else merged
    )


def _with_lines(removal: Removal, old: Source, now: Source) -> Source:
    gone = set(removal.lines)
    before, after = ([line.rstrip() for line in source.lines] for source in (old, now))
    present = set(after)
    for kind, first, last, at, _ in reversed(SequenceMatcher(None, before, after, autojunk=False).get_opcodes()):
        if kind != "equal" and any(
            number + 1 in gone and before[number] not in present for number in range(first, last)
        ):
            now = now.insert(at + 1, old.lines[first:last])
    return now


def _with_entries(removal: Removal, old: Source, now: Source) -> Source:
    pieces, gone = removal.outline.pieces, {piece.key for piece in removal.entries}
    where: dict[str, list[int]] = {}
    for number, line in enumerate(now.lines, 1):
        where.setdefault(line.strip(), []).append(number)
    seen: Counter[str] = Counter()
    stands: dict[str, int] = {}
    for piece in pieces:
        first = old.lines[piece.line - 1].strip()
        if seen[first] < len(where.get(first, ())):
            stands[piece.key] = where[first][seen[first]]
            seen[first] += 1
    if not stands and not any(said(line) and line.strip() in where for line in old.lines[: pieces[0].line - 1]):
        return old.append(now.lines)  # nothing of it is left, not even its title
    separated = removal.before.root.format == "playbook"
    at = _end(pieces, old, now, where)
    for piece, following in reversed(list(zip(pieces, [*pieces[1:], None], strict=True))):
        if piece.key in stands:
            at = stands[piece.key]
        elif piece.key in gone:
            block = list(old.between(piece.line, _extent(piece, following, old)))
            above = next((line.strip() for line in reversed(now.lines[: at - 1]) if line.strip()), "---")
            crowded = at > 1 and now.lines[at - 2].strip() and not old.lines[piece.line - 2].strip()
            if separated and above != "---" and not following:
                block.insert(0, "---")
            elif crowded and block[0].startswith("#"):
                now, at = now.insert(at, [now.newline]), at + 1
            now = now.insert(at, block)
    return now


def _extent(piece: EntrySpan, following: EntrySpan | None, old: Source) -> int:
    """With the blank lines and the separator below it."""
    last, limit = piece.end, following.line - 1 if following else len(old.lines)
    while last < limit and old.lines[last].strip() in ("", "---"):
        last += 1
    return last


def _end(pieces: Sequence[EntrySpan], old: Source, now: Source, where: dict[str, list[int]]) -> int:
    """Where the entries end now: above whatever followed them, such as a list of themes."""
    tail = next((line.strip() for line in old.lines[pieces[-1].end :] if said(line)), "")
    return where[tail][-1] if tail in where and tail else len(now.lines) + 1
