"""A root's memories: which they are, and the index that each belongs to."""

from posixpath import basename, dirname, join

from fusty.agents.base import MEMORY_INDEX
from fusty.evidence.ages import HISTORICAL_TYPES
from fusty.formats.parsed_root import ParsedRoot
from fusty.formats.shared.notes import names_of_non_entries
from fusty.model import Document, Entry

# What an agent or a person has put aside on purpose, or keeps as a diary.
_FOLDERS_PUT_ASIDE = frozenset({"archive", "archives", "archived", "old", "logs", "sessions", "daily", "journal"})


def is_index(document: Document) -> bool:
    """Whether a file is the index of a folder of memories."""
    return document.role == "memory" and basename(document.path) == MEMORY_INDEX


def memory_documents(parsed: ParsedRoot) -> list[Document]:
    """Return the memory files and indexes that are in force, and are the person's to edit."""
    return [
        document
        for document in parsed.documents
        if document.role == "memory" and not parsed.is_managed(document.path) and not _is_put_aside(document)
    ]


def _is_put_aside(document: Document) -> bool:
    *folders, name = document.path.lower().split("/")
    is_archive = name.startswith(("archive", "_archive")) or name.endswith(("archive.md", "archived.md"))
    if is_archive or name in names_of_non_entries() or _FOLDERS_PUT_ASIDE & {folder.strip("_") for folder in folders}:
        return True
    whole_files = (entry for entry in document.entries[:1] if entry.is_file)
    return any(entry.lifecycle != "active" or entry.type in HISTORICAL_TYPES for entry in whole_files)


def own_entries(document: Document) -> list[Entry]:
    """Return the entries of a file that are memories themselves, as opposed to lines that lead to one."""
    linking = {link.line for link in document.links}
    return [entry for entry in document.entries if entry.is_file or entry.line not in linking]


def index_above(path: str, indexes: set[str]) -> str | None:
    """Return the nearest of these indexes that lies in a memory's folder or above it."""
    folder = path
    while folder := dirname(folder).rstrip("/"):
        if join(folder, MEMORY_INDEX) in indexes:
            return join(folder, MEMORY_INDEX)
    return MEMORY_INDEX if MEMORY_INDEX in indexes else None
