"""A plan in few words, for an agent that has read the files and written the new text already."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from fusty.edits.draft import Plan, Write
from fusty.report.diff import action
from fusty.text.credentials import masked
from fusty.text.source import decode_text
from fusty.text.words import plural, printable, shorten

_LINE_WIDTH = 160
_MOST_LINES = 10  # of those that a file loses, and of those that it gains


def render(plan: Plan, name: Callable[[Path], str], written: Iterable[str]) -> list[str]:
    """Return the plan's notes, and then for each file the lines that go and come.

    Lines that only move to another file are counted, and those in `written`, the plan's own texts, are left out.
    """
    own_lines = {line for text in written for line in _filled_lines(text)}
    gains = {write.path: _gained(write) for write in plan.writes}
    losses = {write.path: _gained(write.inverse) for write in plan.writes}
    unplaced = {path: lines.copy() for path, lines in gains.items()}
    moves = {path: list(_take_moves(lost, unplaced)) for path, lost in losses.items()}
    rows = [masked(row) for note in plan.notes for row in note.split("\n")]
    for write in plan.writes:
        rows.append(_heading(write, name))
        rows += [f"  {plural(count, 'line')} moved to {name(path)}" for path, count in moves[write.path]]
        rows += _first_few("-", list(losses[write.path]))
        rows += _first_few("+", [line for line in unplaced[write.path] if line not in own_lines])
    return [printable(row) for row in rows]


def files_only(plan: Plan, name: Callable[[Path], str]) -> list[str]:
    """Return one line for each file that the plan changes."""
    return [printable(_heading(write, name)) for write in plan.writes]


def _first_few(sign: str, lines: list[str]) -> list[str]:
    rows = [f"{sign} {shorten(line, _LINE_WIDTH)}" for line in lines[:_MOST_LINES]]
    if more := len(lines) - len(rows):
        rows.append(f"{sign} … and {plural(more, 'more line')}, shown without --brief")
    return rows


def _heading(write: Write, name: Callable[[Path], str]) -> str:
    if write.new_spelling:
        return f"move {name(write.path)} → {name(write.inverse.path)}"
    if write.new_link:
        return f"link {name(write.path)} → {write.new_link}"
    return f"{action(write)} {name(write.path)}: {len(write.old or b''):,} → {len(write.new or b''):,} bytes"


def _take_moves(lost: Counter[str], unplaced: dict[Path, Counter[str]]) -> Iterator[tuple[Path, int]]:
    """Yield each file that gains some of the lost lines, and how many. Those lines are taken out of both counts."""
    # The likeliest file comes first, so that a line as common as a code fence goes with the text around it.
    for path in sorted(unplaced, key=lambda path: -(lost & unplaced[path]).total()):
        if moved := lost & unplaced[path]:
            lost -= moved
            unplaced[path] -= moved
            yield path, moved.total()


def _gained(write: Write) -> Counter[str]:
    return Counter(_lines_in(write.new)) - Counter(_lines_in(write.old))


def _lines_in(data: bytes | None) -> list[str]:
    text = decode_text(data or b"")
    return [] if "\0" in text else _filled_lines(text)


def _filled_lines(text: str) -> list[str]:
    return [line.strip() for line in masked(text).split("\n") if line.strip()]
