"""CODEMAP.md and STITCH.md: maps of a code base that say when they were last brought up to date."""

import re
from collections.abc import Iterator
from datetime import date
from posixpath import basename
from typing import NamedTuple

from fusty.formats.base import FileNames, Format, Traits
from fusty.formats.parsed_root import ParsedRoot
from fusty.formats.shared.ignores import ignores_in_text
from fusty.model import Document, Entry, Problem, Root, Shape, malformed
from fusty.reading.reader import Parser, Reader
from fusty.reading.search_folder import FOREIGN, SearchFolder
from fusty.text.dates import BadDateError, parse_date
from fusty.text.patterns import lazy
from fusty.text.source import count_lines

NAMES = ("CODEMAP.md", "STITCH.md")
_STAMP = lazy(r"last (?:updated|verified)\W{0,4}:\W{0,4}([^|]*)", re.IGNORECASE)
_STAMP_WITHIN = 15  # lines
_STACK_WITHIN = 50  # lines
_ENVIRONMENT = ("env matrix", "env var table")
# What a map of each stack should cover. Each concern has its spellings, and is called by the first.
_CONCERNS = {
    "Django": (
        ("urlconf tree",),
        ("signal registry", "post_save", "pre_save"),
        ("migration state", "latest migration"),
        _ENVIRONMENT,
    ),
    "Next.js": (("route tree", "route overview"), ("api client", "interceptor"), _ENVIRONMENT),
    "Laravel": (("route file", "routes/web.php"), ("job registry", "queue"), ("service provider",), _ENVIRONMENT),
    "Expo": (("screen tree", "navigation config"), ("api client",), _ENVIRONMENT),
}


class Gap(NamedTuple):
    """A concern of a stack that a map of that stack never mentions."""

    stack: str
    concern: str


class CodeMap(Document, frozen=True, kw_only=True, gc=False):
    """One map, which is a single entry."""

    gaps: tuple[Gap, ...] = ()


class CodeMapFormat(Format):
    """The code maps of a project, at any depth. Only an agent can bring one up to date, so fusty edits none."""

    name = "codemap"
    traits = Traits(shares_folder=True)

    def file_names(self) -> FileNames:
        return FileNames(well_known=NAMES, nested=NAMES)

    def find(self, search: SearchFolder) -> Iterator[Root]:
        if _map_paths(search.reader):
            yield search.root("", self.name)

    def parser_for(self, root: Root, path: str) -> Parser[Document]:
        return _parse_map

    def read(self, reader: Reader) -> ParsedRoot:
        paths = [reader.root.file] if reader.root.file else _map_paths(reader)
        maps = self.read_files(reader, paths, Document)
        return ParsedRoot(root=reader.root, documents=maps, counts={"maps": len(maps)})


def _map_paths(reader: Reader) -> list[str]:
    """Return the paths of the maps in a project, those at its top first."""
    at_top = [name for name in NAMES if reader.exists(name)]
    nested = reader.surroundings.nested(reader.root.path)
    below = [path for path in nested if "/" in path and basename(path) in NAMES]
    return at_top + [path for path in below if FOREIGN.isdisjoint(path.split("/"))]


def _parse_map(path: str, text: str) -> CodeMap:
    top = text.split("\n", _STACK_WITHIN)[:_STACK_WITHIN]
    updated, problems = _last_updated(path, top[:_STAMP_WITHIN])
    entry = Entry(
        path=path, line=1, end=count_lines(text), title=path, type="codemap", shape=Shape.FILE, updated=updated
    )
    return CodeMap(
        path=path,
        role="other",
        entries=(entry,),
        problems=problems,
        ignores=ignores_in_text(text),
        gaps=() if basename(path) == "STITCH.md" else tuple(_gaps(text, top="\n".join(top))),
    )


def _last_updated(path: str, lines: list[str]) -> tuple[date | None, tuple[Problem, ...]]:
    """Return the date of the first stamp in these lines, or else the problem with it."""
    for number, line in enumerate(lines, 1):
        if stamp := _STAMP.search(line):
            try:
                return parse_date(stamp[1]), ()
            except BadDateError as error:
                return None, (malformed(path, number, f"its date {error}", "Write it as YYYY-MM-DD."),)
    return None, ()


def _gaps(text: str, top: str) -> Iterator[Gap]:
    """Yield the concerns that a map leaves out, for each stack that it names at its top."""
    lowered = text.lower()
    for stack, concerns in _CONCERNS.items():
        if not re.search(rf"\b{re.escape(stack)}\b", top):
            continue
        for spellings in concerns:
            if not any(spelling in lowered for spelling in spellings):
                yield Gap(stack, concern=spellings[0])
