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
    for document in memory_documents(snapshot.parsed):
        for entry, deadlines in _entries_with_deadlines(snapshot, document):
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


def _entries_with_deadlines(snapshot: Snapshot, document: Document) -> Iterator[tuple[Entry, list[Deadline]]]:
    own = snapshot.reader.parse(document.path, deadlines_in) or ()
    for entry in own_entries(document):
        deadlines = [deadline for deadline in own if entry.line <= deadline.line <= entry.end]
        if entry.is_file:
            deadlines += _on_index_lines(snapshot, document)
        elif is_index(document):  # a section may hold lines that lead to other memories
            linking = {link.line for link in document.links}
            deadlines = [deadline for deadline in deadlines if deadline.line not in linking]
        if deadlines:
            yield entry, deadlines


def _on_index_lines(snapshot: Snapshot, memory: Document) -> Iterator[Deadline]:
    """Yield the deadlines on the index lines that lead to this memory alone, as if they stood on its first line."""
    for edge in snapshot.graph.inbound.get(memory.path, ()):
        index = edge.source
        deadlines = snapshot.reader.parse(index.path, deadlines_in) if is_index(index) else ()
        for deadline in deadlines or ():
            if deadline.line == edge.link.line and sum(link.line == deadline.line for link in index.links) == 1:
                yield replace(deadline, line=1)


def _last_written(snapshot: Snapshot, document: Document, entry: Entry) -> date | None:
    """Return the latest day on which the entry can have been written or verified, if that is known."""
    changed = snapshot.ages.changed(document).day
    own = own_age(entry)
    return max(changed, own.day) if changed and own and own.day else changed
