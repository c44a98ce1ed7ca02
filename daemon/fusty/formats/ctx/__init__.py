"""ctx: a `.context/` folder of decisions, learnings, conventions and tasks, flat or folded into themes."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fusty.formats.base import FileNames, Format, OwnHook, Traits
from fusty.formats.ctx import config, parsing
from fusty.formats.ctx.parsing import CtxDocument
from fusty.formats.parsed_root import Limit, Measure, ParsedRoot, Trend, Unit
from fusty.model import Document, Root, malformed
from fusty.reading.reader import Parser, Reader
from fusty.reading.search_folder import SearchFolder
from fusty.settings.schema import Limits
from fusty.text.source import count_lines

if TYPE_CHECKING:
    from fusty.formats.editor import Editor

FOLDER = ".context"
DECISIONS = "DECISIONS.md"
LEARNINGS = "LEARNINGS.md"
CONVENTIONS = "CONVENTIONS.md"
CONSTITUTION = "CONSTITUTION.md"
TASKS = "TASKS.md"
_REQUIRED = (CONSTITUTION, TASKS, DECISIONS)
_MAIN_FILES = {
    DECISIONS: parsing.parse_entries,
    LEARNINGS: parsing.parse_entries,
    CONVENTIONS: parsing.parse_conventions,
    CONSTITUTION: parsing.parse_conventions,
    TASKS: parsing.parse_tasks,
}
_THEME_FOLDERS = {
    "decisions": parsing.parse_entries,
    "learnings": parsing.parse_entries,
    "conventions": parsing.parse_conventions,
}


class CtxRoot(ParsedRoot, frozen=True, kw_only=True):
    """A `.context/` folder."""

    files: dict[str, CtxDocument]  # all but the archives, by path
    themed: frozenset[str]  # theme files and the files that list some, which have limits of their own
    is_being_split: bool = False

    def measures(self, limits: Limits) -> Iterator[Measure]:
        decisions = Limit(limits.decisions, "limits.decisions")
        learnings = Limit(limits.learnings, "limits.learnings")
        lines = Limit(limits.convention_lines, "limits.convention_lines")
        yield Measure(path=DECISIONS, unit=Unit.ENTRIES, value=self.counts["decisions"], limit=decisions)
        yield Measure(path=LEARNINGS, unit=Unit.ENTRIES, value=self.counts["learnings"], limit=learnings)
        yield Measure(path=CONVENTIONS, unit=Unit.LINES, value=self.counts["convention_lines"], limit=lines)
        if tasks := self.files.get(TASKS):
            finished = Limit(limits.finished_tasks, "limits.finished_tasks")
            yield Measure(path=TASKS, unit=Unit.FINISHED_TASKS, value=len(tasks.finished), limit=finished, minor=True)
        yield from self._theme_measures(limits)

    def _theme_measures(self, limits: Limits) -> Iterator[Measure]:
        if CONVENTIONS in self.themed:
            conventions = self.files[CONVENTIONS]
            sections = Limit(limits.convention_sections, "limits.convention_sections")
            yield Measure(path=CONVENTIONS, unit=Unit.SECTIONS, value=len(conventions.entries), limit=sections)
        size = Limit(limits.file_bytes, "limits.file_bytes")
        unmeasured = {TASKS, CONSTITUTION}
        # A file with too many entries is told so once, or a split that falls short would bring a second finding.
        for path, limit in ((DECISIONS, limits.decisions), (LEARNINGS, limits.learnings)):
            if 0 < limit < _count(self.files.get(path)) and not self.is_being_split:
                unmeasured.add(path)
        for path, document in self.files.items():
            if path in self.themed and path not in unmeasured:
                yield Measure(path=path, unit=Unit.BYTES, value=document.size, limit=size)

    def trends(self, limits: Limits) -> Iterator[Trend]:
        yield Trend(
            count_name="learnings", label="Learnings", limit=limits.learnings, paths=[LEARNINGS], count_in=_count_in
        )
        yield Trend(
            count_name="decisions", label="Decisions", limit=limits.decisions, paths=[DECISIONS], count_in=_count_in
        )
        yield Trend(
            count_name="convention_lines",
            label="Lines of conventions",
            limit=limits.convention_lines,
            paths=[CONVENTIONS],
            count_in=count_lines,
        )


class CtxFormat(Format):
    """The folder that ctx keeps: `.context/`, or wherever `.ctxrc` says."""

    name = "ctx"
    traits = Traits(
        merges_entries=True,
        has_long_template=True,
        own_hook=OwnHook(
            tool="ctx",
            command_pattern=r"ctx\S* system check-knowledge",
            plugin_prefix="ctx@",
            checks=("too-many-entries", "too-many-lines", "too-many-sections", "file-too-large"),
            silenced_by="hooks/messages/check-knowledge/warning.txt",
        ),
    )

    def file_names(self) -> FileNames:
        return FileNames(well_known=tuple(_MAIN_FILES), project_marks=(FOLDER, ".ctxrc"))

    def find(self, search: SearchFolder) -> Iterator[Root]:
        reader = search.reader
        chosen = config.context_folder(reader) or FOLDER
        for folder in filter(reader.exists, dict.fromkeys((chosen, FOLDER, ""))):
            if reader.inside(folder):
                if all(reader.exists(os.path.join(folder, name)) for name in _REQUIRED):
                    yield search.root(folder, self.name)
                    return
            elif folder == FOLDER:
                yield search.root(folder, self.name)  # reading it reports the link that leads outside
            elif folder:
                cause = "`context_dir` leads outside the project"
                reader.problems.append(malformed(".ctxrc", None, cause, "Use `fusty add --as ctx`."))

    def parser_for(self, root: Root, path: str) -> Parser[Document]:
        folder = path.partition("/")[0]
        if folder == "archive":
            return parsing.parse_archive
        return _MAIN_FILES.get(path) or _THEME_FOLDERS.get(folder, parsing.parse_entries)

    def read(self, reader: Reader) -> CtxRoot:
        main = self.read_files(reader, _MAIN_FILES, CtxDocument)
        for name in _REQUIRED:
            if not reader.root.declared and not reader.exists(name):
                reader.report(name, "it is missing, and ctx needs it", "Restore it.", missing=True)
        in_themes: list[CtxDocument] = []
        for folder in _THEME_FOLDERS:
            in_themes += self.read_files(reader, reader.walk(folder, deep=False), CtxDocument)
        archives = self.read_files(reader, reader.walk("archive"), CtxDocument)
        files = {document.path: document for document in main + in_themes}
        with_themes = [document for document in main if document.themes_line]
        return CtxRoot(
            root=reader.root,
            documents=[*main, *in_themes, *archives],
            counts={
                "decisions": _count(files.get(DECISIONS)),
                "learnings": _count(files.get(LEARNINGS)),
                "convention_lines": files[CONVENTIONS].lines if CONVENTIONS in files else 0,
            },
            layer=config.settings_layer(reader, usual_folder=FOLDER),
            files=files,
            themed=frozenset(document.path for document in (*in_themes, *with_themes)),
        )

    def editor(self) -> "Editor":
        from fusty.formats.ctx.editing import CtxEditor

        return CtxEditor()

    def location_meant_by(self, path: Path) -> Path:
        return path / FOLDER if os.path.isdir(path / FOLDER) else path

    def could_read(self, path: Path) -> bool:
        is_main_file = path.parent.name == FOLDER and path.name in (LEARNINGS, DECISIONS)
        return is_main_file or path.name == FOLDER or os.path.isdir(path / FOLDER)


def _count(document: CtxDocument | None) -> int:
    """Count a file's entries as ctx does, leaving out those in comments."""
    return sum(entry.hidden != "comment" for entry in document.entries) if document else 0


def _count_in(text: str) -> int:
    return _count(parsing.parse_entries("", text))
