"""Cutting a version into blocks, and finding each of an old version's blocks in the present file by its text."""

from collections import Counter, defaultdict

from msgspec import Struct

from fusty.history.file_text import FileText, characters_in


class Block(Struct, frozen=True):
    """An entry, the front matter, or some of the text between entries, with the blank lines and rules below it."""

    first: int
    last: int
    is_entry: bool

    @property
    def numbers(self) -> range:
        """The numbers of its lines."""
        return range(self.first, self.last + 1)


def blocks_of(text: FileText, length: int) -> list[Block]:
    """Return the blocks that together are the `length` lines of a version. Each heading between entries starts one."""
    parts = [entry for entry in text.entries if not entry.is_file and entry.line <= length]
    starts = dict.fromkeys([1, text.body_line], False)
    in_entries = {number for entry in parts for number in range(entry.line, entry.end + 1)}
    follows_entry = False
    for number in range(text.body_line, length + 1):
        if number in in_entries:
            follows_entry = True
        elif characters_in(text.line(number)) and (follows_entry or (parts and text.is_heading(number))):
            starts[number] = False
            follows_entry = False
    starts |= {entry.line: True for entry in parts}
    firsts = sorted(number for number in starts if number <= length)
    lasts = [*(first - 1 for first in firsts[1:]), length]
    return [Block(first, last, starts[first]) for first, last in zip(firsts, lasts, strict=False)]


def match_blocks(old: FileText, olds: list[Block], new: FileText, news: list[Block]) -> dict[Block, Block]:
    """Return, for each old block that is still there, the new block that it has become.

    Text decides before headings do, since headings get renumbered and repeated.
    """
    matches = _by_body(old, olds, new, news)
    taken = set(matches.values())
    free: dict[str, list[Block]] = defaultdict(list)
    for block in reversed(news):
        if block not in taken:
            free[new.line(block.first).strip()].append(block)
    for block in olds:
        candidates = free.get(old.line(block.first).strip())
        if block not in matches and candidates and _could_be_remains(old, block, new, candidates[-1]):
            matches[block] = candidates.pop()
    return matches


def _by_body(old: FileText, olds: list[Block], new: FileText, news: list[Block]) -> dict[Block, Block]:
    """Match each old block with the new one that has most of the lines which are its own."""
    owners = {new.line(number).strip(): block for block in news for number in _own_lines(new, block)}
    matches = {}
    for block in olds:
        votes: Counter[Block] = Counter()
        for number in _own_lines(old, block):
            if owner := owners.get(old.line(number).strip()):
                votes[owner] += characters_in(old.line(number))
        if votes:
            matches[block] = votes.most_common(1)[0][0]
    return matches


def _own_lines(text: FileText, block: Block) -> list[int]:
    """Return the lines of a block that stand nowhere else in the file, apart from an entry's heading."""
    numbers = block.numbers[1:] if block.is_entry and text.is_heading(block.first) else block.numbers
    return [n for n in numbers if characters_in(text.line(n)) and text.repeats[text.line(n).strip()] == 1]


def _could_be_remains(old: FileText, block: Block, new: FileText, candidate: Block) -> bool:
    """Whether a block that starts alike is what is left of an old one, as opposed to a new entry by the same name."""
    written = new.characters_on(n for n in candidate.numbers if new.line(n).strip() not in old.repeats)
    if not written or not block.is_entry:
        return True
    is_only_one = old.repeats[old.line(block.first).strip()] == 1
    return is_only_one and written * 2 < old.characters_on(block.numbers)
