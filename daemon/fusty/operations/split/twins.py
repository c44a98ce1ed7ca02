"""Instruction files that are copies of each other, and would drift apart if only one were split."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from fusty.formats.entry_ref import EntryRef
from fusty.operations.split.page import Page
from fusty.operations.split.staying import is_generated
from fusty.text.alignment import align

_LEAST_SHARED = 0.8


class Twin(Struct, frozen=True):
    """A copy of a file."""

    item: EntryRef  # any of its entries
    lines: dict[int, int]  # its number for each line of the original that it has too


def twins_of(page: Page, item: EntryRef) -> Iterator[Twin]:
    """Yield the other instruction files of a root that have nearly all of this one's lines, and few others."""
    size = item.document.size
    is_private = item.reader.surroundings.would_ignore
    for document in item.parsed.live_documents():
        is_other = document.role == "instructions" and document.path != item.entry.path and document.entries
        if not is_other or min(size, document.size) < _LEAST_SHARED * max(size, document.size):
            continue
        other = replace(item, document=document, entry=document.entries[0])
        lines = other.file_lines()
        matches = {old + 1: new + 1 for old, new in align(page.lines, lines).items()}
        if page.size(matches) < _LEAST_SHARED * len(page.text) or is_generated(Page("\n".join(lines))):
            continue
        if is_private(other.file) == is_private(item.file):
            yield Twin(other, matches)
