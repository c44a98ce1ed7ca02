"""The excuses that need neither git nor stored state, for the daemon and `check --since` alike."""

import os
from collections.abc import Iterable, Sequence

from fusty.history.file_text import FileKind, FileText, fingerprints_of
from fusty.history.losses import LEAST_CHARACTERS, LEAST_SLOW_CHARACTERS
from fusty.history.removals import Fate, Removal

LEAST_STUBS = 3
_SHARE_LEFT_BY_TRIMMING = 0.1


def could_be_stub(removal: Removal) -> bool:
    """Whether its file was small enough to be a generated stub, which it is if it stood alike in several places."""
    return removal.file_characters < LEAST_CHARACTERS


def is_trimming(removal: Removal, old: FileText, new: FileText) -> bool:
    """Whether a removal from a file that was too big left a working file, as opposed to a stump or bare headings."""
    is_stump = new.characters < min(LEAST_SLOW_CHARACTERS, _SHARE_LEFT_BY_TRIMMING * old.characters)
    fewer_entries = len(old.entries) - len(new.entries)
    is_gutted = fewer_entries * 2 < len(removal.entries)
    return not (new.is_empty or is_stump or is_gutted)


def share_out(removals: Sequence[Removal], characters: int) -> None:
    """Count what was written in new files as written in place of these removals, each by its size."""
    total = sum(removal.characters for removal in removals)
    for removal in removals:
        removal.written += characters * removal.characters // max(total, 1)


def strike_pointers(removal: Removal, old: FileText) -> None:
    """Strike the index lines whose memories have gone too. It is the memories that count."""
    if removal.kind is not FileKind.INDEX:
        return
    root = old.root
    pointers = {number for number, path in pointed_at(old).items() if not root.absolute(path).exists()}
    removal.strike_numbers(pointers, Fate.POINTER)


def pointed_at(index: FileText) -> dict[int, str]:
    """Return, for each line of an index that leads to a file, that file's path in the root."""
    folder = os.path.dirname(index.path)
    links = [link for link in index.document.links if link.kind == "path"]
    return {link.line: os.path.normpath(os.path.join(folder, link.target)) for link in reversed(links)}


def strike_copies(removals: Sequence[Removal], files: Iterable[Sequence[str]]) -> None:
    """Strike the lines that any of these files has. Each file is given as its lines."""
    wanted = {line.fingerprint for removal in removals for line in removal.lost}
    found: set[int] = set()
    for lines in files:
        found |= wanted & fingerprints_of(lines)
        if len(found) == len(wanted):
            break
    for removal in removals:
        removal.strike(found, Fate.COPIED)
