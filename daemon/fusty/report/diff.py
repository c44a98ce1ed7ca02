"""A plan as a diff that a person can check."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from click import style

from fusty.edits.draft import Plan, Write
from fusty.text.diffs import unified_hunks
from fusty.text.source import decode_text
from fusty.text.words import plural, printable

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}  # by the first character of a line
_MOST_FILES = 6
_MOST_LINES_OF_A_FILE = 24
_CONTEXT_LINES = 2


class Diff(NamedTuple):
    """Coloured lines for a terminal."""

    lines: list[str]
    is_shortened: bool


def action(write: Write) -> Literal["create", "delete", "edit"]:
    """Return the word for what a write does to its file."""
    if write.old is None:
        return "create"
    return "delete" if write.new is None else "edit"


def render(plan: Plan, name: Callable[[Path], str], *, whole: bool) -> Diff:
    """Return the plan's diff, shortened to the start of the first few files unless it is wanted `whole`.

    A file that is deleted while another is created with the same bytes is shown as one move.
    """
    origins = _origins_of_moves(plan.writes)
    moved = set(origins.values())
    writes = [write for write in plan.writes if write.path not in moved]
    shown = writes if whole else writes[:_MOST_FILES]
    parts = []
    for write in shown:
        if write.path in origins:
            heading = _heading(f"move {name(origins[write.path])} → {name(write.path)}")
            parts.append(Diff([heading], is_shortened=False))
        elif write.new_spelling:
            parts.append(Diff([_heading(f"move {name(write.path)} → {name(write.inverse.path)}")], is_shortened=False))
        elif write.new_link:
            parts.append(Diff([_heading(f"link {name(write.path)} → {write.new_link}")], is_shortened=False))
        else:
            parts.append(_file_diff(write, name(write.path), whole=whole))
    if left_out := len(writes) - len(shown):
        parts.append(Diff([style(f"… and {plural(left_out, 'more file')}", dim=True)], is_shortened=True))
    lines = [line for part in parts for line in part.lines]
    return Diff(lines, is_shortened=any(part.is_shortened for part in parts))


def _origins_of_moves(writes: Sequence[Write]) -> dict[Path, Path]:
    """Return, for each new file, the deleted one that had its bytes: of several, the nearest that is left."""
    deleted = defaultdict(list)
    for write in writes:
        if write.new is None:
            deleted[write.old].append(write.path)
    origins = {}
    for write in writes:
        if write.old is None and (alike := deleted.get(write.new)):
            origins[write.path] = max(alike, key=partial(_nearness, write.path))
            alike.remove(origins[write.path])
    return origins


def _nearness(one: Path, other: Path) -> tuple[int, bool]:
    return len(os.path.commonpath([one, other])), one.name == other.name


def _file_diff(write: Write, file_name: str, *, whole: bool) -> Diff:
    hunks = _hunks(write)
    gained = sum(line.startswith("+") for line in hunks)
    lost = sum(line.startswith("-") for line in hunks)
    shown = hunks if whole else hunks[:_MOST_LINES_OF_A_FILE]
    lines = [_heading(f"{action(write)} {file_name}") + f"  +{gained} -{lost}"]
    lines += [style(printable(line), fg=_COLOURS.get(line[0])) for line in shown]
    if left_out := len(hunks) - len(shown):
        lines.append(style(f"… {plural(left_out, 'more line')}", dim=True))
    return Diff(lines, is_shortened=left_out > 0)


def _heading(text: str) -> str:
    return style(printable(text), bold=True)


def _hunks(write: Write) -> list[str]:
    """Return the lines of a unified diff, without its header."""
    old = decode_text(write.old or b"")
    new = decode_text(write.new or b"")
    if "\0" in old or "\0" in new:
        return [" (not text)"]
    return list(unified_hunks(_lines_of(old), _lines_of(new), _CONTEXT_LINES))


def _lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
