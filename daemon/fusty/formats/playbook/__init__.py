"""devt's learning playbook: one file of lessons, each with an importance, a confidence and a shelf life."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fusty.formats.base import FileNames, Format, Traits
from fusty.formats.parsed_root import Limit, Measure, ParsedRoot, Trend, Unit
from fusty.formats.playbook import parsing
from fusty.formats.playbook.parsing import Lesson, Playbook
from fusty.model import Document, Root
from fusty.reading.reader import Parser, Reader
from fusty.reading.search_folder import SearchFolder
from fusty.settings.schema import Limits

if TYPE_CHECKING:
    from fusty.formats.editor import Editor

_FILE = "learning-playbook.md"
_FOLDER = ".devt"


class PlaybookRoot(ParsedRoot, frozen=True, kw_only=True):
    """A playbook and its archive."""

    lessons: list[Lesson]  # the active ones

    def measures(self, limits: Limits) -> Iterator[Measure]:
        limit = Limit(limits.lessons, "limits.lessons")
        # devt's own rule is to compact at "100 or more".
        yield Measure(
            path=self.root.file, unit=Unit.ENTRIES, value=len(self.lessons), limit=limit, limit_is_too_many=True
        )

    def trends(self, limits: Limits) -> Iterator[Trend]:
        yield Trend(
            count_name="entries", label="Lessons", limit=limits.lessons, paths=[self.root.file], count_in=_count_lessons
        )


class PlaybookFormat(Format):
    """`learning-playbook.md`, in `.devt/` or at the top of a project."""

    name = "playbook"
    traits = Traits(is_single_file=True)

    def file_names(self) -> FileNames:
        return FileNames(well_known=(_FILE,), project_marks=(_FOLDER,))

    def find(self, search: SearchFolder) -> Iterator[Root]:
        for folder in (_FOLDER, ""):
            if search.reader.exists(os.path.join(folder, _FILE)):
                yield search.root(folder, self.name, file=_FILE)

    def parser_for(self, root: Root, path: str) -> Parser[Document]:
        return parsing.parse_archive if path == archive_name(root) else parsing.parse_playbook

    def read(self, reader: Reader) -> PlaybookRoot:
        playbooks = self.read_files(reader, [reader.root.file], Playbook)
        archives = self.read_files(reader, [archive_name(reader.root)], Document)
        lessons = [lesson for playbook in playbooks for lesson in playbook.lessons if lesson.lifecycle == "active"]
        return PlaybookRoot(
            root=reader.root, documents=[*playbooks, *archives], counts={"entries": len(lessons)}, lessons=lessons
        )

    def editor(self) -> "Editor":
        from fusty.formats.playbook.editing import PlaybookEditor

        return PlaybookEditor()

    def location_meant_by(self, path: Path) -> Path:
        if os.path.isdir(path / _FOLDER):
            return path / _FOLDER / _FILE
        return path / _FILE if os.path.isdir(path) else path


def archive_name(root: Root) -> str:
    """Return the name of the file beside a playbook that holds its archived lessons."""
    return f"{root.file.removesuffix('.md')}-archive.md"


def _count_lessons(text: str) -> int:
    return len(parsing.parse_playbook("", text).entries)
