"""How old any entry is, for those who must judge how far to trust it."""

from fusty.evidence.ages import Age, Chronicle, own_age
from fusty.evidence.history import Histories
from fusty.evidence.snapshot import Snapshot
from fusty.model import Document, Entry
from fusty.scan import Scan
from fusty.search.lookup import reader_for


class Ages:
    def __init__(self, scan: Scan, snapshot: Snapshot, histories: Histories) -> None:
        self.chronicle = Chronicle(
            reader_for(scan, snapshot.root), scan.explorer.repository(snapshot.root.path), histories
        )

    def of(self, document: Document, entry: Entry) -> Age:
        written = Age(entry.created, "its own date") if entry.created else None
        return own_age(entry) or written or self.chronicle.changed(document)
