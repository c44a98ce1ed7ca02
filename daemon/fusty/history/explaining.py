"""The excuses that need neither git nor stored state, for the daemon and `check --since` alike."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from posixpath import dirname

from fusty.history.file_text import FileKind, FileText, fingerprints_of
from fusty.history.losses import LEAST_CHARACTERS, LEAST_SLOW_CHARACTERS
from fusty.history.removals import Fate, Removal
from fusty.system.locations import resolved
from fusty.text.source import decode_text
from fusty.text.words import Stems

LEAST_STUBS = 3
_MOST_BYTES_READ = 1 << 20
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


def share_out(removals: Sequence[Removal], new_files: Mapping[str, int]) -> None:
    """Count each new file's characters as written in place of what left the files beside it, or else above it."""
    by_folder: dict[str, list[Removal]] = defaultdict(list)
    for removal in removals:
        by_folder[dirname(removal.path)].append(removal)
    written: Counter[str] = Counter()
    for path, characters in new_files.items():
        folder = dirname(path)
        while folder not in by_folder and folder != dirname(folder):
            folder = dirname(folder)
        written[folder] += characters
    for folder, of_folder in by_folder.items():
        total = sum(removal.characters for removal in of_folder)
        for removal in of_folder:
            removal.written += written[folder] * removal.characters // max(total, 1)


def strike_pointers(removal: Removal, old: FileText) -> None:
    """Strike the index lines whose memories have gone too, and the shortened ones whose memories say the same.

    It is the memories that count.
    """
    if removal.kind is not FileKind.INDEX:
        return
    gone = {number for number, path in old.pointers.items() if not old.root.absolute(path).exists()}
    removal.strike_numbers(gone, Fate.POINTER)
    linked = set(FileText(old.root, old.path, _read(old, old.path)).pointers.values())
    shortened = [line.number for line in removal.lost if old.pointers.get(line.number) in linked]
    summaries = {number for number in shortened if _sums_up(old.line(number), _read(old, old.pointers[number]))}
    removal.strike_numbers(summaries, Fate.MOVED)


def _read(index: FileText, path: str) -> bytes | None:
    """Return the present bytes of a file in an index's root, or None if it is outside or cannot be read."""
    file = resolved(index.root.absolute(path))
    if not file.is_relative_to(resolved(index.root.path)):
        return None
    with contextlib.suppress(OSError):
        if file.is_file() and file.stat().st_size <= _MOST_BYTES_READ:
            return file.read_bytes()
    return None


def _sums_up(line: str, memory: bytes | None) -> bool:
    """Whether a memory has half of the keywords of its line in the index."""
    stems = Stems()
    said = set(stems.of(line))
    return len(said.intersection(stems.of(decode_text(memory or b"")))) * 2 >= len(said)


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
