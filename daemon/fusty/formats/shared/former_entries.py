"""Keeping the ids of entries that earlier versions of fusty divided a file into."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from fusty.model import Document, Entry

D = TypeVar("D", bound=Document)


def with_former_entries(document: D, former: Sequence[Entry]) -> D:
    """Return the document with those of `former` that are no longer among its entries.

    An id never comes to mean other text, so an entry that has a former one's key and other lines gets a new key.
    """
    current = {(entry.key, entry.line, entry.end) for entry in document.entries}
    gone = tuple(entry for entry in former if (entry.key, entry.line, entry.end) not in current)
    if not gone:
        return document
    taken = {entry.key for entry in gone}
    entries = tuple(
        replace(entry, key=f"{entry.key} #{entry.shape}") if entry.key in taken else entry for entry in document.entries
    )
    return replace(document, entries=entries, former_entries=document.former_entries + gone)
