"""`duplicate-id`: two files that claim one id."""

from datetime import date

from fusty.checks.registry import Hit, Hits, Sentence, Tag, check
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level, Tool
from fusty.settings.schema import Settings
from fusty.text.words import shorten

_ID_WIDTH = 80


@check(
    "duplicate-id",
    Level.NOTICE,
    remedy="Give one of them another id.",
    nudge=Sentence("A file has the id of another.", "$size files have the id of another."),
    tags=Tag.PER_ENTRY | Tag.AUDIT_INTEGRITY,
    tools=[Tool.ARCHIVE],
)
def duplicate_id(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find files whose id an earlier one has. They come in path order, so the same one is blamed every time."""
    if not snapshot.traits.has_unique_ids:
        return
    owners: dict[str, str] = {}
    for document in snapshot.parsed.live_documents():
        if len(document.entries) != 1 or not (name := document.entries[0].name):
            continue
        owner = owners.setdefault(name, document.path)
        if owner != document.path:
            message = f'Its id "{shorten(name, _ID_WIDTH)}" is also that of {owner}.'
            yield Hit(path=document.path, line=1, message=message, key=name)
