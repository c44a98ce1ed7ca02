"""`fusty verify`: recording that entries still hold."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from fusty.catalogue import Catalogue, EntryRef
from fusty.edits.draft import Draft
from fusty.formats.parsed_root import ParsedRoot
from fusty.formats.pyrite import PyriteRoot
from fusty.operations import shelving
from fusty.operations.named_entries import change_title


class Guidance(Struct, frozen=True):
    """What a root asks of its entries of one type, for the person to verify them against."""

    entry_type: str
    points: list[str]


def guidance_for(catalogue: Catalogue, items: Sequence[EntryRef]) -> list[Guidance]:
    """Return the guidance for each type among the entries, where their root has any."""
    parsed_roots = {snapshot.root: snapshot.parsed for _, snapshot in catalogue.snapshots()}
    root_by_type = {item.entry.type: item.root for item in items}
    found = []
    for entry_type, root in root_by_type.items():
        if points := _points(parsed_roots[root], entry_type):
            found.append(Guidance(entry_type, points))
    return found


def _points(parsed: ParsedRoot, entry_type: str) -> list[str]:
    return parsed.guidance(entry_type) if isinstance(parsed, PyriteRoot) else []


def draft_verifying(items: Sequence[EntryRef], today: date) -> Draft:
    """Return a draft that stamps the day on each entry, or renews it if it is a lesson."""
    draft = Draft(change_title("Verify", items))
    for item in items:
        shelving.verify(draft, item, today)
    return draft
