"""`fusty archive`: moving entries out of the agent's sight, in the way of their format."""

import os
from collections.abc import Sequence
from datetime import datetime

from fusty.catalogue import EntryRef
from fusty.edits.draft import Draft
from fusty.model import Root
from fusty.operations import shelving
from fusty.operations.named_entries import change_title


def draft_archiving(items: Sequence[EntryRef], now: datetime, *, successor: EntryRef | None = None) -> Draft:
    """Return a draft that archives the entries, noting in each the entry that supersedes it if there is one."""
    reference = _reference_to(successor, seen_from=items[0]) if successor else ""
    draft = Draft(change_title("Archive", items))
    for item in items:
        shelving.archive(draft, item, now, reference)
    return draft


def _reference_to(successor: EntryRef, *, seen_from: EntryRef) -> str:
    """Return how an archived entry names its successor: by title, by id within one root, or else by path."""
    if not successor.entry.is_file:
        return successor.entry.title
    if successor.entry.name and successor.root == seen_from.root and _links_by_id(successor.root):
        return successor.entry.name
    return os.path.relpath(successor.file, seen_from.file.parent)


def _links_by_id(root: Root) -> bool:
    return root.variant != "adr"
