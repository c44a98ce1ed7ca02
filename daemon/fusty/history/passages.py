"""Cutting a version into the passages of which changes are told, and finding each again in another version."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property

from fusty.history.blocks import Block, blocks_of
from fusty.history.file_text import FileText, characters_in
from fusty.model import Entry
from fusty.text.words import keywords, shorten

_TITLE_WIDTH = 120
_RULES = ("---", "***", "___")
_SHARE_OF_LINES = 0.5
_SHARE_OF_KEYWORDS = 0.5
# A keyword that more of the new passages have says little about which of them an old one became.
_MOST_PASSAGES_SHARING = 20


class Passage:
    """An entry, some text between entries, or a whole file."""

    def __init__(self, text: FileText, block: Block, entry: Entry | None, *, is_file: bool = False) -> None:
        self.text = text
        self.block = block
        self.entry = entry
        self.is_file = is_file

    @cached_property
    def lines(self) -> list[str]:
        """Its lines, without the blank ones and the rules that only part it from its neighbours."""
        lines = [self.text.line(number).rstrip() for number in self.block.numbers]
        while lines and (not lines[-1] or lines[-1] in _RULES):
            lines.pop()
        return lines

    @cached_property
    def content(self) -> tuple[str, ...]:
        """What it says. Two passages with the same differ only in blank lines."""
        return tuple(filter(None, self.lines))

    @cached_property
    def body(self) -> dict[str, int]:
        """The size of each line that tells it from others: no heading, no front matter, and nothing that repeats."""
        text = self.text
        numbers = [number for number in self.block.numbers if number >= text.body_line and not text.is_heading(number)]
        lines = (text.line(number).strip() for number in numbers)
        return {line: size for line in lines if text.repeats[line] == 1 and (size := characters_in(line))}

    @cached_property
    def title(self) -> str:
        """Its entry's title, or else its first words."""
        if self.entry and self.entry.title:
            return shorten(self.entry.title, _TITLE_WIDTH)
        if self.is_file:
            return "the whole file"
        if self.block.first < self.text.body_line:
            return "front matter"
        first = next((line for line in self.content if characters_in(line)), self.content[0])
        return shorten(first.lstrip("#-*+> ") or first, _TITLE_WIDTH)


Pairs = dict[Passage, Passage]  # the new passage, by the old


def whole_file(text: FileText) -> Passage:
    """Return all of a version as one passage."""
    entry = next((entry for entry in text.entries if entry.is_file), None)
    return Passage(text, Block(1, _length(text), is_entry=True), entry, is_file=True)


def passages_of(text: FileText) -> list[Passage]:
    """Return the passages that together hold all that a version says."""
    if not text.text.strip():
        return []
    if text.entries and all(entry.is_file for entry in text.entries):
        return [whole_file(text)]
    entries = {entry.line: entry for entry in text.entries if not entry.is_file}
    passages = (Passage(text, block, entries.get(block.first)) for block in blocks_of(text, _length(text)))
    return [passage for passage in passages if passage.content]


def _length(text: FileText) -> int:
    return len(text.lines) if text.lines[-1] else len(text.lines) - 1


class Pairing:
    """Old passages and new ones, to be paired one to one. Each step considers only those that are still single."""

    def __init__(self, olds: Iterable[Passage], news: Iterable[Passage]) -> None:
        self.olds = list(olds)
        self.news = list(news)
        self.pairs: Pairs = {}

    def by_text(self) -> "Pairing":
        """Pair those that say the same, and then those that share most of their lines, whatever their headings."""
        self._by_key(lambda passage: passage.content)
        owners = {line: new for new in self.news for line in new.body}
        scored = []
        for old in self.olds:
            shared: Counter[Passage] = Counter()
            for line in old.body.keys() & owners.keys():
                shared[owners[line]] += old.body[line]
            least = _SHARE_OF_LINES * sum(old.body.values())
            scored += [(float(size), old, new) for new, size in shared.items() if size >= least]
        self._take_best(scored)
        return self

    def by_likeness(self) -> "Pairing":
        """Pair those that begin alike, and then those that have most of their keywords in common."""
        self._by_key(lambda passage: passage.is_file or passage.content[0])
        subjects = {passage: set(keywords("\n".join(passage.content))) for passage in (*self.olds, *self.news)}
        having = defaultdict(list)
        for new in self.news:
            for keyword in subjects[new]:
                having[keyword].append(new)
        scored = []
        for old in self.olds:
            telling = (having[word] for word in subjects[old] if len(having[word]) <= _MOST_PASSAGES_SHARING)
            for new, shared in Counter(new for news in telling for new in news).items():
                share = shared / max(len(subjects[old]), len(subjects[new]))
                if share >= _SHARE_OF_KEYWORDS:
                    scored.append((share, old, new))
        self._take_best(scored)
        return self

    def _by_key(self, key: Callable[[Passage], Hashable]) -> None:
        waiting = defaultdict(list)
        for new in reversed(self.news):
            waiting[key(new)].append(new)
        self._take([(old, waiting[key(old)].pop()) for old in self.olds if waiting[key(old)]])

    def _take_best(self, scored: Sequence[tuple[float, Passage, Passage]]) -> None:
        """Take the best pairs first. Places break a tie, so that every run gives the same changes and ids."""
        ranked = sorted(
            scored, key=lambda item: (-item[0], item[1].block.first, item[2].block.first, item[2].text.path)
        )
        self._take((old, new) for _, old, new in ranked)

    def _take(self, candidates: Iterable[tuple[Passage, Passage]]) -> None:
        taken: set[Passage] = set()
        for old, new in candidates:
            if old not in taken and new not in taken:
                self.pairs[old] = new
                taken.update((old, new))
        self.leave_out(taken)

    def leave_out(self, passages: set[Passage]) -> None:
        """Stop considering these passages."""
        self.olds = [old for old in self.olds if old not in passages]
        self.news = [new for new in self.news if new not in passages]
