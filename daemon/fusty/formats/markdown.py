"""Folders with one Markdown file per entry: ADRs, solutions, memories and Obsidian vaults."""

import os
import re
from collections.abc import Iterator
from posixpath import basename, dirname

from msgspec.structs import replace

from fusty.formats import common, notes
from fusty.formats.common import FieldReader
from fusty.formats.reader import Reader, Reading, whole_text
from fusty.formats.site import Site
from fusty.model import Document, Link, Root
from fusty.text import frontmatter
from fusty.text.markdown import Outline, outline, unstyled
from fusty.text.patterns import lazy

_FIXED = {"docs/solutions": "", ".devt/memory": "devt", ".serena/memories": "serena", "memory-bank": "memory-bank"}
# These agents read every file in their folder whatever its front matter says, so archiving moves it out.
ARCHIVES = {"devt": "../memory-archive", "serena": "../memories-archive", "memory-bank": "../memory-bank-archive"}
_ADR_FOLDER = lazy(r"adrs?|(?:architectur(?:e|al)[-_])?decisions?(?:[-_](?:records|log))?", re.IGNORECASE)
_ADR_FILE = lazy(r"(?:[a-z]{2,5}[-_]?)?(\d{1,8})(?![\d.]\d)[-_ .]", re.IGNORECASE)
_DATED_FILE = lazy(r"\d{4}-\d\d-\d\d|(?:19|20)\d{6}")
_STATUS_LINE = lazy(r"[-*|>\s]{0,6}status[*\s]{0,4}[:|][*\s]{0,4}(.*)", re.IGNORECASE)
_STATUSES = lazy(r"supers?[cs]eded|deprecated|rejected|accepted|proposed|draft")
_PLACEHOLDER = lazy(r"(?:^|[-_.])template(?:\.md$|s/)|^index\.md$|^toc\.md$|^_", re.IGNORECASE)
_JOURNAL = lazy(r"20\d\d(?:[-_][01]\d|[01]\d[0-3]\d)|(?:session|completion)[-_]summary", re.IGNORECASE)
_RETIRED_KEYS = ("decay_days", "importance")


def find(site: Site) -> Iterator[Root]:
    reader = site.reader
    for folder, style in _FIXED.items():
        if reader.is_folder(folder):
            yield site.root(folder, "markdown", style=style)
        elif str(site.path).endswith(f"/{folder}"):
            yield site.root("", "markdown", style=style)
    candidates = [""] if _ADR_FOLDER.fullmatch(site.path.name) else []
    for folder, names in site.folders.items():
        if ".obsidian" in names:
            yield site.root(folder, "markdown", style="vault")
        candidates += sorted(os.path.join(folder, name) for name in names if _ADR_FOLDER.fullmatch(name))
    for folder in dict.fromkeys(map(os.path.normpath, [*_configured(reader), *candidates])):
        if reader.inside(folder) and any(_ADR_FILE.match(n) and n.endswith(".md") for n in reader.names(folder)):
            yield site.root(folder, "markdown", style="adr")


def _configured(reader: Reader) -> list[str]:
    """Where adr-tools and Log4brains were told to keep their records."""
    adr_tools = reader.parse(".adr-dir", whole_text) or ""
    log4brains = reader.parse(".log4brains.yml", whole_text) or ""
    named = [adr_tools.strip(), *map(frontmatter.unquote, re.findall(r"adrFolder:(.*)", log4brains))]
    return [folder for folder in named if folder and folder.isprintable()]


def style_of(root: Root) -> str:
    """The dialect of a root that was declared rather than found."""
    fixed = (style for folder, style in _FIXED.items() if str(root.path).endswith(f"/{folder}"))
    if os.path.isdir(root.path / ".obsidian"):
        return "vault"
    return next(fixed, "adr" if _ADR_FOLDER.fullmatch(root.path.name) else "")


def read(reader: Reader) -> Reading:
    style = reader.root.style
    paths = [reader.root.file] if reader.root.file else [path for path in reader.walk() if _is_entry(path, style)]
    documents = reader.documents(paths, _PARSERS.get(style, _plain))
    moved = style in ARCHIVES and reader.inside(ARCHIVES[style])
    archives = reader.documents(reader.walk(ARCHIVES[style]), archived) if moved else []
    return Reading(root=reader.root, documents=documents + archives, counts={"entries": len(documents)})


def _is_entry(path: str, style: str) -> bool:
    name = basename(path)
    if name.lower() in notes.NOT_ENTRIES or re.search(r"(?:^|/)_?templates/", path, re.IGNORECASE):
        return False
    if style == "devt":
        return path.count("/") == 1 and name[0] != "_" and not re.match(r"[A-Z]+-0+\b", name)
    return style != "adr" or not _PLACEHOLDER.search(name)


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
        kind=kind or ("journal" if _DATED_FILE.match(basename(path)) else ""),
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
    return Document(path=path, role="note", entries=(entry,), archive=True)


def _adr(path: str, text: str) -> Document:
    """As adr-tools (a Status section), MADR (front matter or a bullet) and Log4brains (a bullet) write them."""
    front = frontmatter.split(text)
    fields, found = front.fields, outline(front.body, front.body_line)
    said, line = (fields.text("status"), fields.lines.get("status", 1))
    if not said:
        said, line = _status_in_body(text.split("\n"), found)
    word = _STATUSES.search(unstyled(said).lower())
    status = "superseded" if word and word[0].startswith("super") else word[0] if word else ""
    document = notes.note(
        text, front, found, FieldReader(path, fields), name=_adr_name(path), kind="adr", status=status
    )
    (entry,) = document.entries
    if status != "superseded" or entry.superseded_by:
        return document
    links = [link for link in document.links if link.line == line]
    if not links and "](" in said:
        links = [notes.reference(said, line)]
    if not links and (number := re.search(r"\bADR[- ]?(\d{1,5})\b", said, re.IGNORECASE)):
        links = [Link("id", _adr_name(os.path.join(dirname(path), f"{number[1]}-.md")), line)]
    return replace(
        document,
        entries=(replace(entry, superseded_by=links[0].target if links else ""),),
        links=(
            *(link for link in document.links if link.line != line),
            *(replace(link, relation=notes.REPLACED_BY) for link in links),
        ),
    )


def _status_in_body(lines: list[str], found: Outline) -> tuple[str, int]:
    heading = next((h for h in found.headings if unstyled(h.title).lower().rstrip(":") == "status"), None)
    if heading is None:
        matches = ((_STATUS_LINE.match(line), number) for number, line in enumerate(lines[:40], 1))
        return next(((match[1], number) for match, number in matches if match), ("", 1))
    end = next((h.line for h in found.headings if h.line > heading.line), len(lines) + 1)
    said = [(lines[at - 1], at) for at in range(heading.line + 1, end) if lines[at - 1].strip(" -=")]
    # adr-tools leaves "Accepted" in place and adds "Superseded by" below it.
    superseded = (pair for pair in said if re.match(r"\W*supers?[cs]eded by", pair[0], re.IGNORECASE))
    return next(superseded, said[0] if said else ("", 1))


def _adr_name(path: str) -> str:
    """Records are numbered within their folder. Dated ones, and translations, have no number to clash."""
    name = basename(path)
    match = _ADR_FILE.match(name)
    if not match or _DATED_FILE.match(name) or re.search(r"[._][a-z]{2}(?:[-_][A-Za-z]{2,4})?\.md$", name):
        return ""
    prefix = name[: match.start(1)].rstrip("-_").upper() or "ADR"
    return os.path.join(dirname(path), f"{prefix}-{int(match[1]):04}")


_PARSERS = {"adr": _adr, "devt": _devt, "serena": _top_level_memory, "memory-bank": _top_level_memory}
