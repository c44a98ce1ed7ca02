"""The sentences of a file's prose, each whole even where it is wrapped over several lines."""

from bisect import bisect_left
from collections.abc import Iterator

from msgspec import Struct

from fusty.text import frontmatter
from fusty.text.firm_rules import has_negation
from fusty.text.markdown import item_text, outline
from fusty.text.patterns import lazy

_ITEM_START = lazy(r"\s*(?:[-*+]|\d+[.)])\s|\s*\*\*")
_NOT_PROSE = lazy(r"\s*+(?:[|<>@]|[-=*_\s]*+$)")  # a table, HTML, a quotation, an import, a rule or a blank
_SENTENCE = lazy(r"\S.*?(?:(?<!e\.g)(?<!i\.e)[.!?][*\"”]*(?=\s)|[。！]|$)")
_BAD_EXAMPLES = lazy(r"(?i)[❌✗🚫⛔]|\b(?:bad|wrong|incorrect|anti-?patterns?|mistakes?|pitfalls?|don'?ts|red flags)\b")
_LONGEST_PARAGRAPH = 4000


class Statement(Struct, frozen=True, kw_only=True):
    """One sentence."""

    text: str
    line: int
    section: int  # the line of the heading above it, or 0
    is_counterexample: bool  # it stands under "Don't", "Bad" or the like, so it may mean the opposite of its words


def statements_in(text: str) -> Iterator[Statement]:
    """Yield a file's sentences, leaving out its front matter, headings, code, comments, tables and quotations."""
    front = frontmatter.split(text)
    found = outline(front.body, front.body_line)
    lines = text.split("\n")
    headings = {heading.line: heading.title[:_LONGEST_PARAGRAPH] for heading in found.headings}
    skipped = found.literal_lines() | headings.keys() | set(range(front.body_line))
    sections = [0, *sorted(headings)]
    lead_in = ""
    for numbers in _paragraphs(lines, skipped):
        section = sections[bisect_left(sections, numbers[0]) - 1]
        pieces = [item_text(lines[number - 1]) for number in numbers]
        paragraph = " ".join(pieces)[:_LONGEST_PARAGRAPH]
        if paragraph.rstrip("*_ ").endswith(":") or not _ITEM_START.match(lines[numbers[0] - 1]):
            lead_in = paragraph if paragraph.rstrip("*_ ").endswith(":") else ""
        above = f"{headings.get(section, '')} {lead_in}"
        is_counterexample = has_negation(above) or bool(_BAD_EXAMPLES.search(f"{above} {paragraph}"))
        for sentence in _SENTENCE.finditer(paragraph):
            line = numbers[_piece_at(pieces, sentence.start())]
            yield Statement(text=sentence[0], line=line, section=section, is_counterexample=is_counterexample)


def _paragraphs(lines: list[str], skipped: set[int]) -> list[list[int]]:
    """Return the line numbers of each paragraph and list item."""
    paragraphs: list[list[int]] = []
    for number, line in enumerate(lines, 1):
        if number in skipped or _NOT_PROSE.match(line):
            continue
        if paragraphs and paragraphs[-1][-1] == number - 1 and not _ITEM_START.match(line):
            paragraphs[-1].append(number)
        else:
            paragraphs.append([number])
    return paragraphs


def _piece_at(pieces: list[str], offset: int) -> int:
    """Return which of some pieces, once they are joined by spaces, has the character at an offset."""
    position = 0
    while offset > len(pieces[position]):
        offset -= len(pieces[position]) + 1
        position += 1
    return position
