"""Folders with one Markdown file per entry: ADRs, solutions, memories and Obsidian vaults."""

import os
import re
from collections.abc import Iterator
from posixpath import basename

from msgspec.structs import replace

from fusty.formats import adr, common, notes
from fusty.formats.common import FieldReader
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Root
from fusty.reading.reader import Reader
from fusty.reading.search_folder import SearchFolder
from fusty.text import frontmatter
from fusty.text.markdown import outline
from fusty.text.patterns import lazy

_FIXED = {"docs/solutions": "", ".devt/memory": "devt", ".serena/memories": "serena", "memory-bank": "memory-bank"}
# These agents read every file in their folder whatever its front matter says, so archiving moves it out.
ARCHIVES = {"devt": "../memory-archive", "serena": "../memories-archive", "memory-bank": "../memory-bank-archive"}
_JOURNAL = lazy(r"20\d\d(?:[-_][01]\d|[01]\d[0-3]\d)|(?:session|completion)[-_]summary", re.IGNORECASE)
_RETIRED_KEYS = ("decay_days", "importance")


def find(search: SearchFolder) -> Iterator[Root]:
    reader = search.reader
    for folder, style in _FIXED.items():
        if reader.is_folder(folder):
            yield search.root(folder, "markdown", variant=style)
        elif str(search.path).endswith(f"/{folder}"):
            yield search.root("", "markdown", variant=style)
    candidates = [""] if adr.FOLDER.fullmatch(search.path.name) else []
    for folder, names in search.folders.items():
        if ".obsidian" in names:
            yield search.root(folder, "markdown", variant="vault")
        candidates += sorted(os.path.join(folder, name) for name in names if adr.FOLDER.fullmatch(name))
    for folder in dict.fromkeys(map(os.path.normpath, [*adr.configured_folders(reader), *candidates])):
        if reader.inside(folder) and any(adr.FILE.match(n) and n.endswith(".md") for n in reader.names(folder)):
            yield search.root(folder, "markdown", variant="adr")


def style_of(root: Root) -> str:
    """The dialect of a root that was declared rather than found."""
    fixed = (style for folder, style in _FIXED.items() if str(root.path).endswith(f"/{folder}"))
    if os.path.isdir(root.path / ".obsidian"):
        return "vault"
    return next(fixed, "adr" if adr.FOLDER.fullmatch(root.path.name) else "")


def read(reader: Reader) -> ParsedRoot:
    style = reader.root.variant
    paths = [reader.root.file] if reader.root.file else [path for path in reader.walk() if _is_entry(path, style)]
    documents = reader.documents(paths, _PARSERS.get(style, _plain))
    moved = style in ARCHIVES and reader.inside(ARCHIVES[style])
    archives = reader.documents(reader.walk(ARCHIVES[style]), archived) if moved else []
    return ParsedRoot(root=reader.root, documents=documents + archives, counts={"entries": len(documents)})


def _is_entry(path: str, style: str) -> bool:
    name = basename(path)
    if name.lower() in notes.NOT_ENTRIES or re.search(r"(?:^|/)_?templates/", path, re.IGNORECASE):
        return False
    if style == "devt":
        return path.count("/") == 1 and name[0] != "_" and not re.match(r"[A-Z]+-0+\b", name)
    return style != "adr" or not adr.PLACEHOLDER.search(name)


def _general(path: str, text: str, kind: str = "", *, strict: bool = True, current: bool = False) -> Document:
    front = frontmatter.split(text)
    fields, found = front.fields, outline(front.body, front.body_line, brief=True)
    kind = fields.word("type") or fields.word("doc_type") or kind
    typed = FieldReader(path, fields)
    document = notes.note(
        text,
        front,
        found,
        typed,
        name=fields.text("id"),
        kind=kind or ("journal" if notes.DATED_FILE.match(basename(path)) else ""),
        status=notes.status_of(fields),
        strict=strict,
        current=current,
    )
    return document if strict else replace(document, status_lines=common.status_lines(text, found))


def _plain(path: str, text: str) -> Document:
    # A template engine's tags are not YAML, and not the person's mistake.
    return _general(path, text, strict="<%" not in text[:2000] and "{{" not in text[:2000])


def memory(path: str, text: str) -> Document:
    """A file that an agent wrote for itself. No tool parses its front matter strictly."""
    return replace(_general(path, text, strict=False), role="memory")


def page(path: str, text: str) -> Document:
    """A section that was split from an instruction file. Its links were written for where it stood."""
    return replace(_general(path, text, strict=False, current=True), links=())


def _top_level_memory(path: str, text: str) -> Document:
    document = _general(path, text, strict=False, current="/" not in path and not _JOURNAL.search(path))
    if path.lower() == "progress.md":  # it tells of past work, in the paths of the time
        document = replace(document, mentions=())
    return replace(document, role="scratch" if path.lower() == "activecontext.md" else "memory")


def _devt(path: str, text: str) -> Document:
    """devt reads a subset of YAML of its own, and real files depend on its leniency."""
    document, fields = _general(path, text, strict=False), frontmatter.split(text).fields
    retired = tuple(
        common.malformed(path, fields.lines[key], f"devt no longer reads `{key}`, so it does nothing", "Remove it.")
        for key in _RETIRED_KEYS
        if key in fields.values
    )
    return replace(document, problems=retired + document.problems)


def archived(path: str, text: str) -> Document:
    document = _general(path, text, strict=False)
    (entry,) = document.entries
    entry = replace(entry, lifecycle="superseded" if entry.superseded_by else "archived")
    return Document(path=path, role="note", entries=(entry,), is_archive=True)


_PARSERS = {"adr": adr.parse, "devt": _devt, "serena": _top_level_memory, "memory-bank": _top_level_memory}
