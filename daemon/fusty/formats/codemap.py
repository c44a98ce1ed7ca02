"""CODEMAP.md and STITCH.md: maps of a code base that say when they were last brought up to date."""

import re
from collections.abc import Iterator
from posixpath import basename

from fusty.formats.base import FileNames, Format, Traits
from fusty.formats.parsed_root import ParsedRoot
from fusty.formats.shared.ignores import ignores_in_text
from fusty.model import Document, Entry, Root, Shape, malformed
from fusty.reading.reader import Reader
from fusty.reading.search_folder import SearchFolder
from fusty.text.dates import BadDateError, parse_date
from fusty.text.patterns import lazy
from fusty.text.source import count_lines

NAMES = ("CODEMAP.md", "STITCH.md")
_STAMP = lazy(r"last (?:updated|verified)\W{0,4}:\W{0,4}([^|]*)", re.IGNORECASE)
_ENVIRONMENT = ("env matrix", "env var table")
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


class CodeMap(Document, frozen=True, kw_only=True, gc=False):
    gaps: tuple[tuple[str, str], ...] = ()  # a stack, and a concern of it that the map never mentions


class CodeMapFormat(Format):
    """The code maps of a project, at any depth. Only an agent can bring one up to date, so fusty edits none."""

    name = "codemap"
    traits = Traits(shares_folder=True)

    def file_names(self) -> FileNames:
        return FileNames(well_known=NAMES, nested=NAMES)

    def find(self, search: SearchFolder) -> Iterator[Root]:
        if _map_paths(search.reader):
            yield search.root("", self.name)

    def read(self, reader: Reader) -> ParsedRoot:
        paths = [reader.root.file] if reader.root.file else _map_paths(reader)
        maps = reader.documents(paths, _parse)
        return ParsedRoot(root=reader.root, documents=list(maps), counts={"maps": len(maps)})


def _map_paths(reader: Reader) -> list[str]:
    at_top = [name for name in NAMES if reader.exists(name)]
    nested = reader.surroundings.nested(reader.root.path)
    return at_top + [path for path in nested if "/" in path and basename(path) in NAMES]


def _parse(path: str, text: str) -> CodeMap:
    lines = text.split("\n", 50)[:50]
    stamps = ((match[1], number) for number, line in enumerate(lines[:15], 1) if (match := _STAMP.search(line)))
    stamp, line = next(stamps, ("", 0))
    updated, problems = None, []
    try:
        updated = parse_date(stamp) if line else None
    except BadDateError as error:
        problems.append(malformed(path, line, f"its date {error}", "Write it as YYYY-MM-DD."))
    head, lowered = "\n".join(lines), text.lower()
    gaps = tuple(
        (stack, spellings[0])
        for stack, concerns in _CONCERNS.items()
        if basename(path) != "STITCH.md" and re.search(rf"\b{re.escape(stack)}\b", head)
        for spellings in concerns
        if not any(spelling in lowered for spelling in spellings)
    )
    entry = Entry(
        path=path, line=1, end=count_lines(text), title=path, type="codemap", shape=Shape.FILE, updated=updated
    )
    return CodeMap(
        path=path, role="other", entries=(entry,), problems=tuple(problems), ignores=ignores_in_text(text), gaps=gaps
    )
