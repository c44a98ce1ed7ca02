"""Changes to knowledge, for a terminal, as JSON, and as Markdown for a pull request."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path

from click import style

from fusty.history.change_diff import diff_lines, rule_fate
from fusty.history.changes import Change, Kind, Origin
from fusty.report.terminal import dim
from fusty.text.credentials import masked
from fusty.text.firm_rules import firm_sentences
from fusty.text.markdown import item_text
from fusty.text.words import plural, printable, shorten

Namer = Callable[[Path], str]  # gives a file's name as it is shown

_KIND_COLOURS = {Kind.ADDED: "green", Kind.CHANGED: "yellow", Kind.REMOVED: "red", Kind.MOVED: "cyan"}
_LINE_COLOURS = {"+": "green", "-": "red"}
_KIND_WIDTH = max(map(len, Kind))
_TITLE_WIDTH = 80
_RULE_WIDTH = 160
_MOST_RULES = 5  # of one change
_FIRM_CHANGES_ON_TOP = 10
_SHORT_COMMIT = 7
# GitHub takes 65,536 characters in a comment.
_MOST_MARKDOWN = 60_000
_MOST_MARKDOWN_LINES = 60  # of one change


def when_text(origin: Origin) -> str:
    """Return when a step was taken, and by what if that is known."""
    when = f"{datetime.fromtimestamp(origin.at):%Y-%m-%d %H:%M}"
    if origin.by_fusty:
        return f"{when}, by fusty"
    if origin.commit:
        return f"{when}, commit {origin.commit[:_SHORT_COMMIT]}"
    return when if origin.base is None else f"{when}, not committed"


def former_text(change: Change, name: Namer) -> str:
    """Return where a moved entry came from, or what a retitled one was called."""
    before = change.before
    after = change.after
    if not before or not after:
        return ""
    if before.file != after.file:
        return f"from {name(before.file)}"
    if change.kind is Kind.MOVED:
        return f"from line {before.block.first} to {after.block.first}"
    return f'was "{shorten(before.title, _TITLE_WIDTH)}"' if before.title != after.title else ""


def _rule_lines(change: Change) -> list[str]:
    """Return the firm rules that a change did away with, as the lines of a diff."""
    rules = [[f"- {item_text(rule.old)}", f"+ {item_text(rule.new)}"] for rule in change.reversed_rules]
    rules += [[f"- {item_text(firm_sentences(line) or line)}"] for line in change.removed_rules]
    lines = [shorten(line, _RULE_WIDTH) for rule in rules[:_MOST_RULES] for line in rule]
    return [*lines, f"  … and {len(rules) - _MOST_RULES:,} more"] if len(rules) > _MOST_RULES else lines


# For a terminal


def as_text(changes: Sequence[Change], name: Namer, *, with_text: bool) -> Iterator[str]:
    """Yield the lines of a log: the firm rules that went, and then every step, with its changes under their files."""
    firm = [change for change in changes if change.touches_firm_rule]
    if firm:
        yield style("Firm rules removed or reversed", bold=True, fg="red")
        for change in firm[:_FIRM_CHANGES_ON_TOP]:
            where = printable(name(change.sides[0].file))
            yield f"  {dim(change.id)}  {rule_fate(change)} in {where}  {dim(when_text(change.origin))}"
            yield from coloured(_rule_lines(change), indent=6)
        if len(firm) > _FIRM_CHANGES_ON_TOP:
            yield dim(f"  … and {len(firm) - _FIRM_CHANGES_ON_TOP:,} more, which `-p` shows below")
        yield ""
    for index, (origin, step) in enumerate(groupby(changes, key=lambda change: change.origin)):
        if index:
            yield ""
        yield style(when_text(origin), bold=True)
        for file, in_file in _by_file(list(step)).items():
            yield f"  {printable(name(file))}"
            for change in in_file:
                yield f"    {summary_line(change, name)}"
                yield from coloured(diff_lines(change) if with_text else [], indent=8)


def summary_line(change: Change, name: Namer) -> str:
    """Return a change's id, kind and title on one line."""
    kind = style(change.kind.ljust(_KIND_WIDTH), fg=_KIND_COLOURS[change.kind])
    line = f"{dim(change.id)}  {kind}  {printable(shorten(change.place.title, _TITLE_WIDTH))}"
    former = former_text(change, name)
    return f"{line}  {dim(f'({former})')}" if former else line


def coloured(lines: Sequence[str], *, indent: int) -> Iterator[str]:
    """Yield the lines of a diff, in colour and unable to steer the terminal."""
    for line in lines:
        yield " " * indent + style(printable(line.rstrip()), fg=_LINE_COLOURS.get(line[0]))


def _by_file(changes: Sequence[Change]) -> dict[Path, list[Change]]:
    by_file = defaultdict(list)
    for change in changes:
        by_file[change.place.file].append(change)
    return by_file


# For scripts


def as_keys(change: Change, *, with_text: bool) -> dict[str, object]:
    """Return the JSON keys that describe a change."""
    place = change.place
    keys: dict[str, object] = {
        "id": change.id,
        "at": datetime.fromtimestamp(change.origin.at).astimezone().isoformat(timespec="seconds"),
        "root": str(place.root.path),
        "path": place.path,
        "kind": str(change.kind),
        "title": masked(place.title),
        "line": place.block.first,
        "by_fusty": change.origin.by_fusty,
        "commit": change.origin.commit or None,
        "firm_rule": rule_fate(change) or None,
    }
    if change.before and change.kind is Kind.MOVED:
        keys["from"] = {"root": str(change.before.root.path), "path": change.before.path}
    if with_text:
        keys["before"] = masked("\n".join(change.before.lines)) if change.before else None
        keys["after"] = masked("\n".join(change.after.lines)) if change.after else None
    return keys


# For a pull request


def as_markdown(changes: Sequence[Change], name: Namer, *, with_text: bool) -> str:
    """Return a summary in which all that comes from the files stands in code, where nothing is markup or a mention."""
    counts = Counter(change.kind for change in changes)
    totals = ", ".join(f"{counts[kind]:,} {kind}" for kind in Kind if counts[kind]) or "No changes"
    text = f"### Changes to agent knowledge\n\n{totals}.\n"
    for part in _markdown_parts(changes, name, with_text=with_text):
        if len(text) + len(part) > _MOST_MARKDOWN:
            return f"{text}\nThe rest is left out for length. `fusty log` shows all {plural(len(changes), 'change')}.\n"
        text += part
    return text


def _markdown_parts(changes: Sequence[Change], name: Namer, *, with_text: bool) -> Iterator[str]:
    firm = [change for change in changes if change.touches_firm_rule]
    if firm:
        yield "\n#### Firm rules removed or reversed\n\n"
    for change in firm:
        yield f"- **{rule_fate(change)}** in {_code(name(change.sides[0].file))}\n{_fenced(_rule_lines(change))}"
    for file, in_file in _by_file(changes).items():
        yield f"\n#### {_code(name(file))}\n\n"
        for change in in_file:
            former = former_text(change, name)
            note = f" ({_code(former)})" if former else ""
            lines = diff_lines(change) if with_text else []
            yield f"- **{change.kind}** {_code(change.place.title)}{note}\n{_fenced(lines)}"


def _code(text: str) -> str:
    """Return text as a code span that it cannot end."""
    text = printable(text)
    if "`" not in text:
        return f"`{text}`"
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}"


def _fenced(lines: list[str]) -> str:
    """Return lines as a block of code within a list item, behind a fence that none of them can close."""
    if not lines:
        return ""
    shown = [printable(line.rstrip()) for line in lines[:_MOST_MARKDOWN_LINES]]
    if len(lines) > len(shown):
        shown.append(f"  … and {plural(len(lines) - len(shown), 'more line')}")
    fence = "`" * max(_longest_ticks("\n".join(shown)) + 1, 3)
    return "".join(f"  {line}\n" for line in (f"{fence}diff", *shown, fence))


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
