"""A log: one file of decisions or lessons, such as `lessons.md`, with the side files and archives made from it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fusty.formats.base import FileNames, Format, Traits
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Root
from fusty.reading.reader import Parser, Reader
from fusty.reading.search_folder import SearchFolder

if TYPE_CHECKING:
    from fusty.formats.editor import Editor

_NAMES = ("decisions.md", "learnings.md", "lessons.md")  # in any case
_FOLDERS = ("", "docs", "tasks", ".claude")


class LogFormat(Format):
    """Logs by their usual names in the usual folders, or any Markdown file that the person names as one."""

    name = "log"
    traits = Traits(is_single_file=True, can_be_swallowed=True, merges_entries=True)

    def file_names(self) -> FileNames:
        return FileNames(well_known=_NAMES, reserved=_NAMES)

    def find(self, search: SearchFolder) -> Iterator[Root]:
        for folder in filter(search.reader.inside, _FOLDERS):
            for name in search.reader.names(folder):
                if name.lower() in _NAMES:
                    yield search.root(folder, self.name, file=name)

    def parser_for(self, root: Root, path: str) -> Parser[Document]:
        from fusty.formats.log import reading

        return reading.parser_for(root, path)

    def read(self, reader: Reader) -> ParsedRoot:
        from fusty.formats.log import reading

        return reading.read(self, reader)

    def editor(self) -> "Editor":
        from fusty.formats.log.editing import LogEditor

        return LogEditor()

    def could_read(self, path: Path) -> bool:
        return path.suffix == ".md" and path.is_file()


def stem(root: Root) -> str:
    """Return the name that a log's side files and archives start with."""
    return os.path.splitext(root.file)[0].lower()


def topic_folder(root: Root) -> str:
    """Return where `split` puts a log's side files."""
    return f"{stem(root)}-topics"
