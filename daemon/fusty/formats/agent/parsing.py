"""Parsing instruction files, rules and memory indexes."""

from posixpath import basename
from zlib import crc32

from msgspec.structs import replace

from fusty.agents.base import MEMORY_INDEX
from fusty.agents.loading import InstructionFile, Statement
from fusty.agents.measuring import imports_on
from fusty.formats.agent.index_entries import with_bullets
from fusty.formats.shared.former_entries import with_former_entries
from fusty.formats.shared.headings import hash_headings, intended_headings
from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.items import ITEMS_MARK, is_marked
from fusty.formats.shared.mentions import mentions
from fusty.formats.shared.sections import Parents, bullet_heading, sections
from fusty.formats.shared.status_lines import status_lines
from fusty.model import Document, Entry, Link
from fusty.text import frontmatter
from fusty.text.markdown import Heading, Outline, outline
from fusty.text.words import words

_STATEMENT_CHARACTERS = 40
_STATEMENT_WORDS = 7


def parse_instructions(path: str, text: str) -> InstructionFile:
    """Parse an instruction file, a rule or a memory index."""
    front = frontmatter.split(text)
    lines = text.split("\n")
    found = outline(front.body, front.body_line)
    is_index = basename(path) == MEMORY_INDEX
    with_hash = hash_headings(found)
    headings = intended_headings(found, lines)
    plain = _entries(path, lines, found, with_hash, start=front.body_line, is_index=is_index)
    entries = plain
    if headings != with_hash:
        entries = _entries(path, lines, found, headings, start=front.body_line, is_index=is_index)
    if is_index:
        entries = with_bullets(path, entries, lines, found, headings)
    document = InstructionFile(
        path=path,
        role="memory" if is_index else "instructions",
        entries=entries,
        links=(*(link for link in found.links if link.kind == "path"), *_imports(lines, found)),
        mentions=() if is_index else mentions(text, found),
        ignores=ignores(found),
        status_lines=status_lines(text, found),
        describes_present=not is_index,
        statements=_statements(lines, front.body_line, found),
    )
    return document if entries is plain else with_former_entries(document, plain)


def index_entries(path: str, text: str) -> tuple[Entry, ...]:
    """Return the entries of a file that was split from a memory index, as that index would have them."""
    front = frontmatter.split(text)
    lines = text.split("\n")
    found = outline(front.body, front.body_line)
    headings = intended_headings(found, lines)
    start = _first_line_of_entries(found, front.body_line)
    return with_bullets(
        path, _entries(path, lines, found, headings, start=start, is_index=True), lines, found, headings
    )


def _first_line_of_entries(found: Outline, usual: int) -> int:
    """Return the line below the mark of a file of items, or the usual one in any other file."""
    return next((line + 1 for comment, line in found.comment_texts if comment == ITEMS_MARK), usual)


def parse_imported(path: str, text: str) -> InstructionFile:
    """Parse something other than Markdown that an instruction file pulls in: it has weight, but no meaning here."""
    return InstructionFile(path=path, role="other")


def parse_archived_sections(path: str, text: str) -> Document:
    """Parse an archive of sections or index lines. Its first line only says where they came from."""
    lines = text.split("\n")
    found = outline(text)
    former: tuple[Entry, ...] = ()
    if is_marked(found):
        entries = index_entries(path, text)
    else:
        is_index = MEMORY_INDEX in path
        entries = _entries(path, lines, found, intended_headings(found, lines), start=2, is_index=is_index)
        former = _entries(path, lines, found, hash_headings(found), start=2, is_index=is_index)
    document = Document(path=path, role="entries", entries=_archived(entries), is_archive=True)
    return with_former_entries(document, _archived(former))


def _archived(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    return tuple(replace(entry, lifecycle="archived") for entry in entries)


def _imports(lines: list[str], found: Outline) -> list[Link]:
    """Return what any agent might take for an import, which is checked as a link."""
    numbers = sorted({line for prose, line in found.prose if "@" in prose})
    return [Link("import", written.target, written.line) for written in imports_on(lines, numbers)]


def _statements(lines: list[str], body_line: int, found: Outline) -> tuple[Statement, ...]:
    """Return the lines of the body that say enough for a repeat to matter, leaving out code and comments."""
    literal = found.literal_lines()
    statements = []
    for number, line in enumerate(lines, 1):
        if len(line) < _STATEMENT_CHARACTERS or number < body_line or number in literal:
            continue
        said = words(line)
        if len(said) >= _STATEMENT_WORDS:
            statements.append(Statement(crc32(" ".join(said).encode()), number))
    return tuple(statements)


def _entries(
    path: str, lines: list[str], found: Outline, headings: list[Heading], *, start: int, is_index: bool
) -> tuple[Entry, ...]:
    """Return the sections from line `start` on, with an introduction for the text that is outside them.

    A memory index without any sections has an entry per bullet.
    """
    headings = [heading for heading in headings if heading.line >= start]
    starts, stops = _section_bounds(headings)
    if is_index and not starts:
        starts = [bullet_heading(lines, first) for first, _ in found.items]
        stops = [last + 1 for _, last in found.items]
    heading_at = {heading.line: heading for heading in headings}
    introductions = {line: heading_at[line] for line in stops if line in heading_at}
    if line := _first_line_above(starts, lines, start):
        introductions[line] = heading_at.get(line) or Heading(level=1, title=basename(path), line=line)
    return tuple(
        Entry(
            path=path,
            line=section.line,
            end=section.end,
            title=section.title,
            type="introduction" if section.line in introductions else "instruction",
            shape=section.shape,
            key=section.key,
            parent=section.parent,
        )
        for section in sections([*starts, *introductions.values()], lines, stops=stops, parents=Parents(headings))
    )


def _section_bounds(headings: list[Heading]) -> tuple[list[Heading], list[int]]:
    """Return the headings that start sections, and the lines of the higher ones that interrupt them."""
    level = _section_level(headings)
    starts = [heading for heading in headings if heading.level == level]
    if not starts:
        return [], []
    return starts, [heading.line for heading in headings if heading.level < level and heading.line > starts[0].line]


def _section_level(headings: list[Heading]) -> int:
    """Return the level of a file's sections: the second, or else the first if that is more than a title."""
    levels = [heading.level for heading in headings]
    if 2 in levels:
        return 2
    return 1 if levels.count(1) > 1 else 3


def _first_line_above(starts: list[Heading], lines: list[str], start: int) -> int | None:
    """Return the first line from `start` on that is not blank, if it comes before every section."""
    end = starts[0].line if starts else len(lines) + 1
    return next((number for number in range(start, end) if lines[number - 1].strip()), None)
