"""Instruction files, rules and memory indexes, measured the way agents measure them."""

import re
from collections import Counter
from posixpath import basename
from zlib import crc32

from msgspec.structs import replace

from fusty.formats import common
from fusty.formats.agent.layout import MEMORY_INDEX
from fusty.formats.mentions import mentions
from fusty.model import Document, Entry, Link, Shape
from fusty.text import frontmatter
from fusty.text.frontmatter import Fields
from fusty.text.markdown import Heading, Outline, item_text, outline
from fusty.text.patterns import lazy
from fusty.text.words import words

MEMORY_LINES = 200
MEMORY_CHARACTERS = 25_000
_IMPORT = lazy(r"(?:^|(?<=\s))@((?:[\w~./-]|\\ )++)")


class Instructions(Document, frozen=True, kw_only=True, gc=False):
    characters: int = 0  # as loaded: without front matter and comments, in UTF-16 units
    loaded_lines: int = 0
    first_lost: int = 0  # the line at which Claude would cut it, were it a memory index
    always: bool = True  # False for a rule that waits for a matching path or a request
    statements: tuple[tuple[int, int], ...] = ()  # a hash of each substantial line, and its number


def instructions(path: str, text: str) -> Instructions:
    front, lines = frontmatter.split(text), text.split("\n")
    found = outline(front.body, front.body_line)
    characters, loaded_lines, first_lost = _measure(lines, front.body_line, found)
    is_index = basename(path) == MEMORY_INDEX
    literal = found.literal_lines()
    said = ((words(line), number) for number, line in enumerate(lines, 1) if len(line) >= 40)
    return Instructions(
        path=path,
        role="memory" if is_index else "instructions",
        entries=_sections(path, lines, found, front.body_line, bullets=is_index),
        links=(*(link for link in found.links if link.kind == "path"), *_imports(lines, found)),
        mentions=() if is_index else mentions(text, found),
        ignores=common.ignores(found),
        status_lines=common.status_lines(text, found),
        describes_present=not is_index,
        characters=characters,
        loaded_lines=loaded_lines,
        first_lost=first_lost,
        always=_always(path, front.fields),
        statements=tuple(
            (crc32(" ".join(parts).encode()), number)
            for parts, number in said
            if len(parts) >= 7 and number >= front.body_line and number not in literal
        ),
    )


def imported(path: str, text: str) -> Instructions:
    """Something other than Markdown that an instruction file pulls in: it has weight, but no meaning here."""
    return Instructions(path=path, role="other", characters=_length(text))


def archived(path: str, text: str) -> Document:
    lines, found = text.split("\n"), outline(text)
    sections = _sections(path, lines, found, 2, bullets=MEMORY_INDEX in path)
    entries = tuple(replace(entry, lifecycle="archived") for entry in sections)
    return Document(path=path, role="entries", entries=entries, is_archive=True)


def _length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def _measure(lines: list[str], body_line: int, found: Outline) -> tuple[int, int, int]:
    comments = {line for first, last in found.comments for line in range(first, last + 1)}
    kept = [number for number in range(body_line, len(lines) + 1) if number not in comments]
    filled = [at for at, number in enumerate(kept) if lines[number - 1].strip()]
    kept = kept[filled[0] : filled[-1] + 1] if filled else []
    total, first_lost = -1, 0
    for count, number in enumerate(kept, 1):
        total += _length(lines[number - 1]) + 1
        if not first_lost and (count > MEMORY_LINES or total > MEMORY_CHARACTERS):
            first_lost = number
    return max(total, 0), len(kept), first_lost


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
            line=head.line,
            end=end,
            title=head.title,
            type="introduction" if head.line == intro or (head.line in stops and head.level) else "instruction",
            key=key,
            shape=Shape.SECTION if head.level else Shape.BULLET,
        )
        for head, end, key in common.sections(heads, stops, lines)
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


def _always(path: str, fields: Fields) -> bool:
    if path.startswith(".cursor/rules/"):
        return fields.word("alwaysapply") == "true"
    if path.startswith(".kiro/steering/"):
        return fields.word("inclusion") in ("", "always")
    if path.startswith(".github/instructions/"):
        return fields.text("applyto") in ("**", "**/*")
    if path.startswith((".clinerules/workflows/", ".clinerules/hooks/")):
        return False
    return "rules/" not in path or not fields.many("paths")
