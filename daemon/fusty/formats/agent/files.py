"""An agent root's files, with everything that they import."""

import os
from posixpath import basename, dirname

from msgspec.structs import replace

from fusty.agents.base import MEMORY_INDEX
from fusty.agents.loading import InstructionFile
from fusty.formats.agent import layout, parsing, procedures, side_files
from fusty.formats.markdown import parsing as note_parsing
from fusty.model import Document, Root
from fusty.reading.reader import Parser, Reader

_MOST_IMPORTS = 500


def parser_for(root: Root, path: str) -> Parser[Document]:
    """Return the parser for a file of an agent root, by its path alone."""
    if path.startswith(f"{layout.archive_folder(root)}/"):
        holds_sections = basename(path).startswith(layout.SECTIONS_PREFIX)
        return parsing.parse_archived_sections if holds_sections else note_parsing.parse_archived_note
    return procedures.parser_for(root, path) or _parser_for_loaded(root, path)


def _parser_for_loaded(root: Root, path: str) -> Parser[Document]:
    """Return the parser for a file that an agent loads or imports. A skill that is imported is instructions."""
    if layout.is_memory(root, path) and basename(path) != MEMORY_INDEX:
        return side_files.parse_memory
    if layout.is_topic(path):
        return side_files.parse_instruction_topic
    if path.lower().endswith(layout.RULE_SUFFIXES) or layout.is_found_by_name(root, path):
        return parsing.parse_instructions
    return parsing.parse_imported


class AgentFiles:
    """Parses the files at some paths, and what they import. A file with several names is parsed once."""

    def __init__(self, reader: Reader, paths: list[str]) -> None:
        self.reader = reader
        self.documents: list[Document] = []
        self._by_path: dict[str, Document | None] = {}
        self._by_inode: dict[tuple[int, int], Document] = {}
        # Real files come first, so that a finding names the file and not a link to it.
        for path in sorted(paths, key=lambda path: os.path.islink(reader.absolute(path))):
            self._add(path)
        for document in self.documents:  # grows as imports are found
            has_room = len(self.documents) < len(paths) + _MOST_IMPORTS
            if has_room and document.links and layout.follows_imports(document.path):
                self._follow_imports(document)

    def add_reached(self, paths: list[str]) -> None:
        """Add files that an agent reaches in a way of its own, such as by a setting or its own syntax of imports."""
        for path in paths[:_MOST_IMPORTS]:
            if path not in self._by_path and self.reader.inside(path):
                self.reader.cache.glanced.discard(self.reader.absolute(path))
                self._add_imported(path)

    def existing(self, *paths: str) -> list[InstructionFile]:
        """Return the instruction files at those of these paths that have one."""
        found = (self._by_path.get(path) for path in paths)
        return [document for document in found if isinstance(document, InstructionFile)]

    def _add(self, path: str) -> None:
        if path in self._by_path:
            return
        self._by_path[path] = None
        if not self.reader.wanted(path) or not (found := self.reader.stat(path)):
            return
        inode = (found.status.st_dev, found.status.st_ino)
        if inode not in self._by_inode and (document := self._parse(path)):
            self._by_inode[inode] = document
            self.documents.append(document)
        self._by_path[path] = self._by_inode.get(inode)

    def _parse(self, path: str) -> Document | None:
        root = self.reader.root
        parser = parser_for(root, path)
        if parser is procedures.parser_for(root, path):
            parser = _parser_for_loaded(root, path)
        document = self.reader.parse(path, parser)
        if document and parser is side_files.parse_instruction_topic:  # imported, so it never was one entry
            return replace(document, former_entries=document.former_entries[1:])
        return document

    def _follow_imports(self, document: Document) -> None:
        for link in document.links:
            if link.kind == "import" and (path := self._imported_path(document.path, link.target)):
                self._add_imported(path)

    def _imported_path(self, importer: str, target: str) -> str | None:
        """Return the path in the root of the file that an import names, if it exists and may be read."""
        reader = self.reader
        if target.startswith("~"):
            locations = reader.surroundings.locations
            if reader.root.boundary or not locations:
                return None
            target = str(locations.expand(target))
        absolute = reader.absolute(os.path.join(dirname(importer), target))
        path = os.path.relpath(absolute, reader.root.path)
        if not reader.inside(path) or not reader.cache.glance(absolute) or not os.path.isfile(absolute):
            return None
        reader.cache.glanced.discard(absolute)  # it is about to be read, so it is worth a watch
        return path

    def _add_imported(self, path: str) -> None:
        reported = len(self.reader.problems)
        self._add(path)
        if not path.lower().endswith(".md"):
            del self.reader.problems[reported:]  # an imported image or data file is no fault
