"""An entry together with the file and the root that it stands in."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.errors import UsageError
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Entry, Root, Shape, entry_id
from fusty.reading.reader import Reader
from fusty.text.markdown import atx_heading, item_text, last_filled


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
        """Return all the lines of its file, which its other entries share."""
        return self.reader.lines_of(self.document)

    def paths_named_on(self, numbers: Iterable[int]) -> list[str]:
        """Return the paths that some lines of its file mention."""

        def by_line() -> dict[int, list[str]]:
            found: dict[int, list[str]] = {}
            for mention in self.document.mentions:
                found.setdefault(mention.line, []).append(mention.path)
            return found

        paths = self.reader.derived_from(self.document, "paths by line", by_line)
        return [path for number in numbers for path in paths.get(number, ())]

    def text(self) -> str:
        """Read the entry's own text."""
        return "\n".join(self.file_lines()[self.entry.line - 1 : self.entry.end])

    def on_lines(self, first: int, last: int) -> "EntryRef":
        """Return exact lines of this entry's file as an entry, less the blank lines around them."""
        lines = self.file_lines()
        if not 1 <= first <= last <= len(lines):
            remedy = f"Give FIRST-LAST between 1 and {self.document.lines}."
            raise UsageError(f"it has no lines {first}-{last}", remedy, path=self.file)
        filled = [number for number in range(first, last + 1) if lines[number - 1].strip()]
        if not filled:
            raise UsageError(f"lines {first}-{last} are blank", "Check the numbers.", path=self.file)
        first, last = filled[0], filled[-1]
        around = self.document.entry_at(first) or self.entry
        if first == around.line and last == last_filled(lines, around.line, around.end):
            return replace(self, entry=around)
        if around.is_file:
            raise UsageError("it is one entry, which has no parts", "Name the file without lines.", path=self.file)
        heading = atx_heading(lines[first - 1], first)
        entry = Entry(
            path=around.path,
            line=first,
            end=last,
            title=heading.title if heading else item_text(lines[first - 1]),
            type=around.type,
            shape=Shape.SECTION if heading else Shape.BULLET,
            key=f"lines {first}-{last}",
            parent=around.title if around.shape is Shape.SECTION and around.line < first else around.parent,
            lifecycle=around.lifecycle,
            hidden=around.hidden,
        )
        return replace(self, entry=entry)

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
