"""A plan as a diff that a person can check."""

import difflib
from collections.abc import Callable, Iterator
from pathlib import Path

from click import style

from fusty.edits.draft import Plan, Write
from fusty.text.source import decode_text
from fusty.text.words import plural, printable

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_FILES, _LINES = 6, 24


def action(write: Write) -> str:
    if write.old is None:
        return "create"
    return "delete" if write.new is None else "edit"


def _body(write: Write) -> list[str]:
    old, new = (decode_text(data or b"") for data in (write.old, write.new))
    if "\0" in old or "\0" in new:
        return [" (not text)"]
    sides = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    return list(difflib.unified_diff(next(sides), next(sides), n=2, lineterm=""))[2:]


def render(plan: Plan, name: Callable[[Path], str], *, whole: bool) -> tuple[list[str], bool]:
    """The lines, and whether any were left out."""
    lines = list(_lines(plan, name, whole=whole))
    return [line for line in lines if line is not None], None in lines


def _lines(plan: Plan, name: Callable[[Path], str], *, whole: bool) -> Iterator[str | None]:
    moved = {write.old: write for write in plan.writes if write.new is None}
    arrived = {write.new for write in plan.writes if write.old is None}
    writes = [write for write in plan.writes if write.new is not None or write.old not in arrived]
    for write in writes if whole else writes[:_FILES]:
        if write.old is None and write.new in moved:
            yield style(printable(f"move {name(moved[write.new].path)} → {name(write.path)}"), bold=True)
            continue
        body = _body(write)
        gained, lost = (sum(line[0] == sign for line in body) for sign in "+-")
        yield style(printable(f"{action(write)} {name(write.path)}"), bold=True) + f"  +{gained} -{lost}"
        yield from (style(printable(line), fg=_COLOURS.get(line[0])) for line in (body if whole else body[:_LINES]))
        if not whole and body[_LINES:]:
            yield from (style(f"… {plural(len(body) - _LINES, 'more line')}", dim=True), None)
    if not whole and writes[_FILES:]:
        yield from (style(f"… and {plural(len(writes) - _FILES, 'more file')}", dim=True), None)
