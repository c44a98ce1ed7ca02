"""Making room in a full memory index: the memories that show some sign of having served their purpose."""

from collections.abc import Iterator

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.checks.registry import CHECKS
from fusty.evidence.memories import memory_documents
from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared.notes import CLOSED
from fusty.model import Level, Tool
from fusty.text import frontmatter
from fusty.text.patterns import lazy

# Agents mark a finished piece of work in capitals.
_SAYS_FINISHED = lazy(r"\b(?:DONE|COMPLETED?|FIXED|RESOLVED|MERGED|SHIPPED|OBSOLETE|SUPERSEDED)\b")
_SAYS_OPEN = lazy(r"\b(?:not|pending|next|remain\w*|open|todo|unfixed|await\w*|still|never|always)\b")


class SpentMemory(Struct, frozen=True):
    """A memory that could be archived, and why."""

    item: EntryRef
    reason: str


def candidates(folder: Catalogue) -> list[SpentMemory]:
    """Return the memories of a folder that a check would have archived, or that say they are finished.

    Age alone never makes one a candidate.
    """
    found: dict[str, SpentMemory] = {}
    for spent in (*_reported(folder), *_finished(folder)):
        found.setdefault(spent.item.id, spent)
    return list(found.values())


def _reported(folder: Catalogue) -> Iterator[SpentMemory]:
    for finding in folder.findings():
        tools = CHECKS[finding.check].tools
        # Archiving a memory that the index lacks would free no line.
        could_go = (Tool.VERIFY in tools or Tool.COMPACT in tools) and finding.level > Level.INFO
        item = folder.at(finding) if could_go else None
        if item and item.document.role == "memory":
            yield SpentMemory(item, finding.message)


def _finished(folder: Catalogue) -> Iterator[SpentMemory]:
    for snapshot in folder.snapshots():
        covered = set(folder.documents_of(snapshot))
        for document in memory_documents(snapshot.parsed):
            for item in snapshot.refs(document) if document in covered else ():
                if item.entry.is_file and _says_finished(item):
                    yield SpentMemory(item, "It says that its work is finished.")


def _says_finished(item: EntryRef) -> bool:
    description = frontmatter.split(item.text()).fields.text("description")
    is_marked = bool(_SAYS_FINISHED.search(description)) and not _SAYS_OPEN.search(description.lower())
    return is_marked or item.entry.status in CLOSED
