"""An agent root's files, with everything that they import."""

import os
from posixpath import basename, dirname

from fusty.formats import markdown
from fusty.formats.agent import parsing
from fusty.formats.agent.layout import MEMORY_INDEX
from fusty.formats.agent.parsing import Instructions
from fusty.model import Document, Link
from fusty.reading.reader import Reader

_MOST_IMPORTS = 500


def follows_imports(path: str) -> bool:
    """`@` means something else, or nothing, in the rules of other agents and in memory."""
    others = (".cursor", ".kiro/", ".clinerules", ".github/", ".claude/agent-memory/")
    return not path.startswith(others) and basename(path) != MEMORY_INDEX


class Collection:
    def __init__(self, reader: Reader, paths: list[str]) -> None:
        self.reader = reader
        self.paths = paths
        self.documents: list[Document] = []
        self.imports: dict[str, list[tuple[Link, Instructions]]] = {}
        self._by_name: dict[str, Document | None] = {}
        self._by_file: dict[tuple[int, int], Document] = {}
        # Real files come first, so that a finding names the file and not a link to it.
        for path in sorted(paths, key=lambda path: os.path.islink(reader.absolute(path))):
            self._add(path)
        for document in self.documents:  # grows as imports are found
            if follows_imports(document.path) and len(self.documents) < len(paths) + _MOST_IMPORTS:
                self.imports[document.path] = [
                    (link, found)
                    for link in document.links
                    if link.kind == "import" and (found := self._import(document.path, link.target))
                ]

    def get(self, path: str) -> Instructions | None:
        document = self._by_name.get(path)
        return document if isinstance(document, Instructions) else None

    def _add(self, path: str) -> None:
        if path in self._by_name:
            return
        self._by_name[path] = None
        if not self.reader.wanted(path) or not (found := self.reader.stat(path)):
            return
        identity = (found[1].st_dev, found[1].st_ino)
        if identity not in self._by_file and (document := self._parse(path)):
            self._by_file[identity] = document
            self.documents.append(document)
        self._by_name[path] = self._by_file.get(identity)

    def _parse(self, path: str) -> Document | None:
        in_memory = self.reader.root.variant == "memory" or path.startswith(".claude/agent-memory/")
        if in_memory and basename(path) != MEMORY_INDEX:
            return self.reader.parse(path, markdown.memory)
        readable = path in self.paths or path.lower().endswith((".md", ".mdc"))
        return self.reader.parse(path, parsing.instructions if readable else parsing.imported)

    def _import(self, source: str, target: str) -> Instructions | None:
        reader, locations = self.reader, self.reader.surroundings.locations
        if target.startswith("~"):
            if reader.root.boundary or not locations:
                return None
            target = str(locations.expand(target))
        absolute = reader.absolute(os.path.join(dirname(source), target))
        path = os.path.relpath(absolute, reader.root.path)
        if not reader.inside(path) or not reader.cache.glance(absolute) or not os.path.isfile(absolute):
            return None
        reader.cache.glanced.discard(absolute)
        reported = len(reader.problems)
        self._add(path)
        if not path.lower().endswith(".md"):
            del reader.problems[reported:]  # an imported image or data file is no fault
        return self.get(path)
