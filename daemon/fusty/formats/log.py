"""A single file of decisions or lessons, with an entry per heading or, failing headings, per bullet."""

import os
import re
from collections import Counter
from collections.abc import Iterator

from fusty.formats import common
from fusty.formats.agent import layout
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Entry, Root, Shape, lifecycle_from
from fusty.reading.reader import Reader
from fusty.reading.search_folder import SearchFolder
from fusty.text import frontmatter
from fusty.text.dates import date_or_none
from fusty.text.markdown import Heading, Outline, item_text, outline, unstyled
from fusty.text.patterns import lazy

NAMES = ("decisions.md", "learnings.md", "lessons.md")
_FOLDERS = ("", "docs", "tasks", ".claude")
_DATE = lazy(r"\d{4}[-/]\d\d[-/]\d\d")
_NUMBERED = lazy(r"\W{0,2}(?:[A-Za-z]{1,10}[-_ #]{0,2})?\d+\b")
_CALLED_AN_ENTRY = lazy(r"\W{0,2}(?:lesson|learning|decision)\b", re.IGNORECASE)
_NOT_AN_ENTRY = lazy(
    r"(?:table of contents|contents|index|overview|purpose|about|format|template|how to use|usage|topics|themes"
    r"|group: .*)(?: this (?:file|log|document))?$|.*\b(?:YYYY|XXX|NNN)\b",
    re.IGNORECASE,
)
_SUPERSEDED = lazy(r"\W{0,6}(?:status\W{0,6})?superseded(?: by\b\W*(.*))?[\s*~.]*$", re.IGNORECASE)


class LogDocument(Document, frozen=True, kw_only=True, gc=False):
    level: int = 0  # of its entries' headings; 0 for bullets


class LogRoot(ParsedRoot, frozen=True, kw_only=True):
    log: LogDocument | None
    mentioned: bool  # by an instruction file, so that an agent really reads it


def find(search: SearchFolder) -> Iterator[Root]:
    for folder in _FOLDERS:
        names = search.reader.names(folder) if search.reader.inside(folder) else []
        yield from (search.root(folder, "log", file=name) for name in names if name.lower() in NAMES)


def stem(root: Root) -> str:
    return os.path.splitext(root.file)[0].lower()


def read(reader: Reader) -> ParsedRoot:
    root = reader.root
    log = reader.document(root.file, parse)
    topics = reader.documents(reader.walk(topic_folder(root), deep=False), _topic)
    linked = {os.path.normpath(link.target) for link in log.links} if log else set()
    archives = [path for path in reader.walk("archive", deep=False) if path.startswith(f"archive/{stem(root)}-")]
    return LogRoot(
        root=root,
        documents=[
            *([log] if log else []),
            *(topic for topic in topics if topic.path in linked),
            *reader.documents(archives, _archive),
        ],
        counts={"entries": len(log.entries) if log else 0},
        log=log,
        mentioned=_mentioned(reader),
    )


def topic_folder(root: Root) -> str:
    return f"{stem(root)}-topics"


def _mentioned(reader: Reader) -> bool:
    root = reader.root
    project = Reader(Root(root.project, "agent", root.project, root.boundary), reader.cache, reader.surroundings)
    rules = (path for folder in layout.RULE_FOLDERS for path in project.walk(folder, (".md", ".mdc")))
    paths = (*layout.INSTRUCTION_NAMES, *layout.CLAUDE_FILES, *layout.SINGLE_FILES, *rules)
    return any(root.file.lower() in (project.parse(path, _file_names) or ()) for path in paths)


def _file_names(path: str, text: str) -> frozenset[str]:
    return frozenset(name.rstrip(".") for name in re.findall(r"[\w.-]++", text.lower()) if ".md" in name)


def parse(path: str, text: str) -> LogDocument:
    return _parse(path, text, archived=False, titled=False)


def _topic(path: str, text: str) -> LogDocument:
    return _parse(path, text, archived=False, titled=True)


def _archive(path: str, text: str) -> LogDocument:
    return _parse(path, text, archived=True, titled=True)


def _parse(path: str, text: str, *, archived: bool, titled: bool) -> LogDocument:
    front, lines = frontmatter.split(text), text.split("\n")
    found = outline(front.body, front.body_line)
    headings = [heading for heading in found.headings if not heading.underlined]
    candidates = [heading for heading in headings[titled:] if not _NOT_AN_ENTRY.match(unstyled(heading.title))]
    level = _entry_level(candidates)
    if level:
        heads = [heading for heading in candidates if heading.level == level]
        spans = list(common.sections(heads, [h.line for h in headings if h.level <= level], lines))
    else:
        spans = _bullets(found, headings, lines)
    groups = [heading for heading in headings if heading.title.startswith("Group: ")] if archived else []
    entries = []
    for head, end, key in spans:
        superseded = next(filter(None, (_SUPERSEDED.match(line[:300]) for line in lines[head.line : end])), None)
        group = next((group.title[7:] for group in reversed(groups) if group.line < head.line), "")
        dated = _DATE.search(head.title)
        entries.append(
            Entry(
                path=path,
                line=head.line,
                end=end,
                title=re.sub(r"^\[?\d{4}-\d\d-\d\d[\d-]*\]?[\s:—–-]*(?=\S)", "", unstyled(head.title)),
                type="decision" if "decision" in path.lower() else "learning",
                key=key,
                shape=Shape.SECTION if head.level else Shape.BULLET,
                created=date_or_none(dated[0]) if dated else None,
                lifecycle=lifecycle_from(superseded=bool(superseded or group), archived=archived),
                superseded_by=(superseded[1] or "").strip("*~. ") if superseded else group,
            )
        )
    return LogDocument(
        path=path,
        role="entries",
        entries=tuple(entries),
        links=() if archived else tuple(found.links),
        ignores=common.ignores(found),
        is_archive=archived,
        level=level,
    )


def _bullets(found: Outline, headings: list[Heading], lines: list[str]) -> list[tuple[Heading, int, str]]:
    seen: Counter[str] = Counter()
    pointers = next((heading.line for heading in headings if heading.title == "Topics"), len(lines) + 1)
    items = [span for span in found.items if span[0] < pointers or "-topics/" not in lines[span[0] - 1]]
    titles = ((item_text(lines[first - 1]), first, last) for first, last in items)
    return [(Heading(0, title, first), last, common.unique_key(title, seen)) for title, first, last in titles]


def _entry_level(headings: list[Heading]) -> int:
    """The level at which entries stand: below any title or categories, above any repeated field names."""
    by_level: dict[int, list[str]] = {}
    for heading in headings:
        by_level.setdefault(heading.level, []).append(heading.title.lower())
    if len(by_level.get(1, ())) == 1:
        del by_level[1]
    levels = sorted(by_level)
    for level in levels:
        titles = by_level[level]
        labelled = sum(bool(_DATE.search(title) or _NUMBERED.match(title)) for title in titles)
        only_dates = all(_DATE.fullmatch(title.strip("[]")) for title in titles)
        below = by_level.get(level + 1, [])
        if len(below) <= len(titles) or len(set(below)) < 0.7 * len(below):
            return level
        # A dated heading may be a working session, with its lessons below it.
        holds_entries = only_dates or sum(bool(_CALLED_AN_ENTRY.match(title)) for title in below) * 2 > len(below)
        if labelled * 2 > len(titles) and not holds_entries:
            return level
    return 0
