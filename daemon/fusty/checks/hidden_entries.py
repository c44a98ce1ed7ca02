"""`hidden-entries`: entries that stand where their own tool does not see them."""

from collections.abc import Iterator
from datetime import date

from fusty.checks.registry import Fix, Hit, Sentence, Tag, check
from fusty.edits.draft import Draft
from fusty.evidence.snapshot import Snapshot
from fusty.formats.entry_ref import EntryRef
from fusty.model import Level
from fusty.settings.schema import Settings

_HIDING_PLACES = {
    "comment": "inside an HTML comment, where it is not counted",
    "index": "between the index markers, where rebuilding the index would destroy it",
}


def _unhide(draft: Draft, snapshot: Snapshot, item: EntryRef) -> None:
    snapshot.format.editor().unhide(draft, item)


@check(
    "hidden-entries",
    Level.WARNING,
    remedy="Move it out: `fusty review`.",
    nudge=Sentence(
        "An entry is hidden in a comment or an index block.", "$size entries are hidden in a comment or an index block."
    ),
    tags=Tag.PER_ENTRY | Tag.AUDIT_INTEGRITY,
    fixes=[Fix("unhide", "move out of hiding", _unhide, safe=True)],
)
def hidden_entries(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[EntryRef]]:
    """Find entries inside a comment, or between the markers of an index."""
    for document in snapshot.parsed.live_documents():
        for entry in document.entries:
            if entry.hidden:
                message = f'"{entry.title}" is {_HIDING_PLACES[entry.hidden]}.'
                subject = snapshot.ref(document, entry)
                yield Hit(path=entry.path, line=entry.line, message=message, key=entry.key, subject=subject)
