"""Instruction files, rules and memory indexes, measured the way agents measure them."""

import re
from collections import Counter
from posixpath import basename
from zlib import crc32

from msgspec.structs import replace

from fusty.agents.base import MEMORY_INDEX
from fusty.agents.loading import InstructionFile, RunningSize, Statement
from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.mentions import mentions
from fusty.formats.shared.sections import sections
from fusty.formats.shared.status_lines import status_lines
from fusty.model import Document, Entry, Link
from fusty.text import frontmatter
from fusty.text.markdown import Heading, Outline, item_text, outline
from fusty.text.patterns import lazy
from fusty.text.words import words

_STATEMENT_CHARACTERS = 40
_STATEMENT_WORDS = 7
_IMPORT = lazy(r"(?:^|(?<=\s))@((?:[\w~./-]|\\ )++)")


def instructions(path: str, text: str) -> InstructionFile:
    """Parse an instruction file, a rule or a memory index."""
    front = frontmatter.split(text)
    lines = text.split("\n")
    found = outline(front.body, front.body_line)
    sizes = _running_sizes(lines, front.body_line, found)
    is_index = basename(path) == MEMORY_INDEX
    return InstructionFile(
        path=path,
        role="memory" if is_index else "instructions",
        entries=_sections(path, lines, found, front.body_line, bullets=is_index),
        links=(*(link for link in found.links if link.kind == "path"), *_imports(lines, found)),
        mentions=() if is_index else mentions(text, found),
        ignores=ignores(found),
        status_lines=status_lines(text, found),
        describes_present=not is_index,
        characters=sizes[-1].characters if sizes else 0,
        front_matter=front.fields,
        statements=_statements(lines, front.body_line, found),
        running_sizes=sizes if is_index else (),
    )


def _running_sizes(lines: list[str], body_line: int, found: Outline) -> tuple[RunningSize, ...]:
    """Measure the lines that an agent loads: not the front matter, the comments, or blank lines at either end."""
    comments = {line for first, last in found.comments for line in range(first, last + 1)}
    kept = [number for number in range(body_line, len(lines) + 1) if number not in comments]
    filled = [at for at, number in enumerate(kept) if lines[number - 1].strip()]
    if not filled:
        return ()
    sizes = []
    total = -1  # the last line has no line end
    for number in kept[filled[0] : filled[-1] + 1]:
        total += _length(lines[number - 1]) + 1
        sizes.append(RunningSize(number, total))
    return tuple(sizes)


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


def imported(path: str, text: str) -> InstructionFile:
    """Something other than Markdown that an instruction file pulls in: it has weight, but no meaning here."""
    return InstructionFile(path=path, role="other", characters=_length(text))


def archived(path: str, text: str) -> Document:
    lines, found = text.split("\n"), outline(text)
    parts = _sections(path, lines, found, 2, bullets=MEMORY_INDEX in path)
    entries = tuple(replace(entry, lifecycle="archived") for entry in parts)
    return Document(path=path, role="entries", entries=entries, is_archive=True)


def _length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def _sections(path: str, lines: list[str], found: Outline, start: int, *, bullets: bool) -> tuple[Entry, ...]:
    """Second-level sections, and what comes before the first. A memory index without any has an entry per bullet."""
    headings = [heading for heading in found.headings if not heading.underlined and heading.line >= start]
    levels = Counter(heading.level for heading in headings)
    level = next((level for level, least in ((2, 1), (1, 2)) if levels[level] >= least), 3)
    heads = [heading for heading in headings if heading.level == level]
    stops = [heading.line for heading in headings if heading.level < level and heads and heading.line > heads[0].line]
    if bullets and not heads:
        heads = [Heading(0, item_text(lines[first - 1]), first) for first, _ in found.items]
        stops = [last + 1 for _, last in found.items]
    filled = next((number for number in range(start, len(lines) + 1) if lines[number - 1].strip()), 0)
    intro = filled if filled and (not heads or filled < heads[0].line) else 0
    titles = {heading.line: heading.title for heading in headings}
    heads += [
        Heading(1, titles.get(line, basename(path)), line)
        for line in (intro, *stops)
        if line == intro > 0 or line in titles
    ]
    return tuple(
        Entry(
            path=path,
            line=section.line,
            end=section.end,
            title=section.title,
            type="introduction"
            if section.line == intro or (section.line in stops and section.level)
            else "instruction",
            key=section.key,
            shape=section.shape,
        )
        for section in sections(heads, lines, stops=stops)
    )


def _imports(lines: list[str], found: Outline) -> list[Link]:
    """Read from the raw line, since the parser cuts text at underscores; code spans are blanked first."""
    numbers = sorted({line for prose, line in found.prose if "@" in prose})
    return [
        Link("import", target, number)
        for number in numbers
        for raw in _IMPORT.findall(re.sub(r"`[^`]*`|<!--.*?-->", " ", lines[number - 1][:5000]))
        if (target := raw.replace("\\ ", " ").rstrip("."))
    ]
