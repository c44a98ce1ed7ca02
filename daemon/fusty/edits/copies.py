"""Making one file of two copies, without losing a line that only one of them has."""

from itertools import accumulate
from typing import NamedTuple

from fusty.text import frontmatter
from fusty.text.diffs import matcher
from fusty.text.markdown import Heading, outline
from fusty.text.source import Source


class _Piece(NamedTuple):
    """Lines that stand or go together: a code block, a comment, a table, front matter, or one other line."""

    lines: tuple[str, ...]
    heading: Heading | None

    @property
    def text(self) -> str:
        """What it is compared by."""
        return "\n".join(line.strip() for line in self.lines)


def _pieces(source: Source) -> list[_Piece]:
    text = source.text
    body_line = frontmatter.body_line(text)
    found = outline("\n".join(text.split("\n")[body_line - 1 :]), body_line)
    headings = {heading.line: heading for heading in found.headings if not heading.underlined}
    ends = dict([*found.code, *found.comments])
    ends.setdefault(1, body_line - 1)
    pieces = []
    first = 1
    while first <= len(source.lines):
        last = max(ends.get(first, first), first)
        while last < len(source.lines) and source.lines[first - 1][:1] == source.lines[last][:1] == "|":
            last += 1
        pieces.append(_Piece(source.between(first, last), headings.get(first)))
        first = last + 1
    return pieces


def own_lines(copy: Source, original: Source) -> list[str]:
    """Return what only the copy has, below the headings that it stood under. A title alone does not count."""
    known = {piece.text for piece in _pieces(original)}
    kept: list[str] = []
    unwritten: list[_Piece] = []  # the headings above this place that have nothing below them yet
    is_after_gap = False
    for position, piece in enumerate(_pieces(copy)):
        if heading := piece.heading:
            unwritten = [above for above in unwritten if above.heading and above.heading.level < heading.level]
        is_title = position == 0 and heading is not None and heading.level == 1
        if not piece.text or is_title:
            is_after_gap = True
        elif piece.text not in known:
            for above in unwritten:
                kept += [copy.newline, *above.lines]
            if is_after_gap or unwritten:
                kept.append(copy.newline)
            kept += piece.lines
            unwritten = []
            is_after_gap = False
        elif heading:
            unwritten.append(piece)
    return kept[1:] if kept and not kept[0].strip() else kept


def merged(original: Source, copy: Source) -> Source:
    """Return the original with each line that only the copy has, in its place. The original's title stays alone."""
    ours = _pieces(original)
    theirs = _pieces(copy)
    known = {piece.text for piece in ours}
    if ours and theirs and all(first.heading and first.heading.level == 1 for first in (ours[0], theirs[0])):
        theirs[0] = ours[0]
    differences = matcher([piece.text for piece in ours], [piece.text for piece in theirs], autojunk=False)
    lines_above = [0, *accumulate(len(piece.lines) for piece in ours)]
    insertions = []
    for _, _, our_end, start, end in differences.get_opcodes():
        if any(piece.text and piece.text not in known for piece in theirs[start:end]):
            added = [piece for piece in theirs[start:end] if not piece.text or piece.text not in known]
            lines = [line.rstrip("\r\n") + original.newline for piece in added for line in piece.lines]
            insertions.append((lines_above[our_end] + 1, lines_above[our_end], lines))
    return original.spliced(insertions)
