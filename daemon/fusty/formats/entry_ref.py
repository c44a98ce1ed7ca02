"""An entry together with the file and the root that it stands in."""

from pathlib import Path

from msgspec import Struct

from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Entry, Root, entry_id
from fusty.reading.reader import Reader
from fusty.text.source import decode_text


class EntryRef(Struct, frozen=True):
    """An entry as a scan found it, with all that is needed to read or edit it."""

    parsed: ParsedRoot
    reader: Reader
    document: Document
    entry: Entry

    @property
    def root(self) -> Root:
        """The root that it is in."""
        return self.parsed.root

    @property
    def id(self) -> str:
        """The id by which commands and plans name it."""
        return entry_id(self.root, self.entry)

    @property
    def file(self) -> Path:
        """The full path of its file."""
        return self.root.absolute(self.entry.path)

    def file_lines(self) -> list[str]:
        """Read all the lines of its file."""
        return decode_text(self.reader.read(self.entry.path) or b"").split("\n")

    def text(self) -> str:
        """Read the entry's own text."""
        return "\n".join(self.file_lines()[self.entry.line - 1 : self.entry.end])

    def described(self) -> dict[str, object]:
        """Return the keys by which JSON output describes an entry."""
        entry = self.entry
        return {
            "id": self.id,
            "root": self.root.path,
            "path": entry.path,
            "line": entry.line,
            "title": entry.title,
            "shape": entry.shape,
            "parent": entry.parent,
        }
