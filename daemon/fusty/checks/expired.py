"""`expired`: a memory that still speaks of a deadline which has passed."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from fusty.checks.registry import Hit, Hits, Sentence, Tag, Topic, check
from fusty.evidence.ages import own_age
from fusty.evidence.memories import is_index, memory_documents, own_entries
from fusty.evidence.snapshot import Snapshot
from fusty.model import Document, Entry, Level, Tool
from fusty.settings.schema import Settings
from fusty.text.deadlines import Deadline, deadlines_in


@check(
    "expired",
    Level.NOTICE,
    remedy="Update the memory, or archive it: `fusty review`.",
    nudge=Sentence("A memory names a deadline that has passed.", "$size memories name deadlines that have passed."),
    topic=Topic.TRUTH,
    tags=Tag.PER_ENTRY | Tag.VALUE_IS_AGE | Tag.MOVES_WITH_HISTORY | Tag.AUDIT_STALE,
    tools=[Tool.VERIFY, Tool.ARCHIVE],
)
def expired(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find memories whose last deadline lay ahead when they were written, and has passed."""
    found = _Deadlines(snapshot)
    for document in memory_documents(snapshot.parsed):
        for entry, deadlines in found.by_entry(document):
            written = _last_written(snapshot, document, entry)
            ahead = [(day, deadline.line) for deadline in deadlines if written and (day := deadline.ahead_of(written))]
            if not ahead:
                continue
            # A deadline that was put off is followed by a later one.
            day, line = max(ahead)
            if day < today:
                yield Hit(
                    path=document.path,
                    line=line,
                    message=f"Its deadline, {day}, has passed.",
                    value=(today - day).days,
                    key=f"{entry.key} {day}",
                    evidence=f"written by {written}",
                    brief=f"names a deadline that passed on {day}",
                )


class _Deadlines:
    """The deadlines of a root's memories. An index is read once, however many memories it leads to."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._beside_one_link: dict[str, dict[int, list[Deadline]]] = {}  # by index, and then by line

    def by_entry(self, document: Document) -> Iterator[tuple[Entry, list[Deadline]]]:
        """Yield each of a file's memories that has deadlines, with them."""
        own: dict[Entry, list[Deadline]] = {}
        # A section of an index may hold lines that lead to other memories.
        linking = {link.line for link in document.links} if is_index(document) else set()
        for deadline in self._in(document):
            entry = document.entry_at(deadline.line)
            if entry and (entry.is_file or deadline.line not in linking):
                own.setdefault(entry, []).append(deadline)
        for entry in own_entries(document):
            deadlines = own.get(entry, [])
            if entry.is_file:
                deadlines += self._on_index_lines(document)
            if deadlines:
                yield entry, deadlines

    def _in(self, document: Document) -> tuple[Deadline, ...]:
        return self._snapshot.reader.parse(document.path, deadlines_in) or ()

    def _on_index_lines(self, memory: Document) -> Iterator[Deadline]:
        """Yield the deadlines on the index lines that lead to this memory alone, as if they stood on its first line."""
        for edge in self._snapshot.graph.inbound.get(memory.path, ()):
            if is_index(edge.source):
                for deadline in self._on_lines_with_one_link(edge.source).get(edge.link.line, ()):
                    yield replace(deadline, line=1)

    def _on_lines_with_one_link(self, index: Document) -> dict[int, list[Deadline]]:
        if index.path not in self._beside_one_link:
            with_one_link = {link.line for link in index.lone_links()}
            by_line = self._beside_one_link[index.path] = {}
            for deadline in self._in(index):
                if deadline.line in with_one_link:
                    by_line.setdefault(deadline.line, []).append(deadline)
        return self._beside_one_link[index.path]


def _last_written(snapshot: Snapshot, document: Document, entry: Entry) -> date | None:
    """Return the latest day on which the entry can have been written or verified, if that is known."""
    changed = snapshot.ages.changed(document).day
    own = own_age(entry)
    return max(changed, own.day) if changed and own and own.day else changed
