"""Keeping the links in a text working when a change moves it, to an archive or back."""

from pathlib import Path

from msgspec.structs import replace

from fusty.edits.draft import Draft
from fusty.text.link_targets import leads_to, path_to, retargeted
from fusty.text.source import Source

# The Markdown parser refuses the surrogates that stand for stray bytes, so private characters stand in for those.
_STRAY_BYTES = {0xDC00 + byte: 0x10FF00 + byte for byte in range(0x80, 0x100)}
_STAND_INS = {stand_in: stray for stray, stand_in in _STRAY_BYTES.items()}


def rebased(draft: Draft, block: Source, *, origin: Path, destination: Path) -> Source:
    """Return text that moves from one file to another, with each link that worked still leading where it did.

    Any other is left as written, so that text comes back unchanged from an archive whose links were never rebased.
    """

    def from_destination(path: str) -> str:
        target = leads_to(origin, path)
        target = draft.destination_of(target) or target
        if not draft.exists(target):
            return path
        return path_to(target, destination, like=path)

    if origin.parent == destination.parent:
        return block
    line_end = block.newline[-1]
    text = "".join(block.lines).translate(_STRAY_BYTES).replace(line_end, "\n")
    *whole, rest = retargeted(text, from_destination).translate(_STAND_INS).split("\n")
    lines = [line + line_end for line in whole]
    return replace(block, lines=tuple(filter(None, (*lines, rest))))
