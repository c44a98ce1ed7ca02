"""Making one file of two copies, without losing a line that only one of them has."""

from itertools import accumulate, islice
from typing import NamedTuple

from fusty.text import frontmatter
from fusty.text.diffs import matcher
from fusty.text.markdown import Heading, outline
from fusty.text.source import Source
from fusty.text.words import words

_SHARE_OF_WORDS_IN_COMMON = 0.5  # in two versions of one line
_MOST_LINES_COMPARED = 500  # of each file, since each is compared with all of the other's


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


def rival_lines(copy: Source, original: Source) -> list[tuple[str, str]]:
    """Pair each line that only the copy has with the one in the original of which it seems to be another version."""
    candidates = _words_of_own_lines(original, copy)
    rivals = []
    for line, its_words in _words_of_own_lines(copy, original).items():
        shares = {other: 2 * len(its_words & ours) / (len(its_words) + len(ours)) for other, ours in candidates.items()}
        nearest = max(shares, key=shares.__getitem__, default="")
        if nearest and shares[nearest] >= _SHARE_OF_WORDS_IN_COMMON and words(line) != words(nearest):
            rivals.append((line, nearest))
    return rivals


def _words_of_own_lines(source: Source, other: Source) -> dict[str, set[str]]:
    """Return the words of each line that the other file does not have. Headings claim nothing, and are left out."""
    known = {line.strip() for line in other.lines}
    lines = (line.strip() for piece in _pieces(source) if not piece.heading for line in piece.lines)
    own = (line for line in lines if line not in known and words(line))
    return {line: set(words(line)) for line in islice(own, _MOST_LINES_COMPARED)}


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
