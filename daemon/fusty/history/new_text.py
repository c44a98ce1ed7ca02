"""Newly written text, in which removed lines may turn up: as they were, reflowed, reworded or merged."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TypeVar

from fusty.history.file_text import characters_in, fingerprints_of
from fusty.text.words import Stems, keywords, words

T = TypeVar("T")
_Phrase = tuple[str, str, str]

_SHARE_OF_PHRASES = 0.6
_SHARE_OF_KEYWORDS = 0.5
# New text can stand for at most this many times its length, so that one new line explains no wipe.
_MOST_SHRINKING = 3
# What more of the removed lines have is their template, which any new entry would match.
_MOST_LINES_SHARING = 3
# A keyword that more of the new lines have says little about which of them a line became.
_MOST_NEW_LINES_SHARING = 50
_SHARE_OF_TITLES = 0.6
_MOST_TITLES_LEFT_OUT = 2


class NewText:
    """Lines that were written at about the time when others were removed."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self._allowance = _MOST_SHRINKING * sum(map(characters_in, lines))

    @cached_property
    def fingerprints(self) -> frozenset[int]:
        """The fingerprints of its lines."""
        return fingerprints_of(self.lines)

    @cached_property
    def _phrases(self) -> set[_Phrase]:
        return _phrases_in("\n".join(self.lines))

    @cached_property
    def _stems(self) -> Stems:
        return Stems()

    @cached_property
    def _lines_by_keyword(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, line in enumerate(self.lines):
            for keyword in set(self._stems.of(line)):
                found[keyword].append(index)
        return found

    @cached_property
    def _keywords_of_consolidation(self) -> set[str] | None:
        """Its keywords, or None unless it says that it has consolidated something."""
        text = "\n".join(self.lines)
        return set(keywords(text)) if "consolidated" in text.lower() else None

    def rewordings(self, removed: Mapping[int, str]) -> set[int]:
        """Return the numbers of those lines of one file that it says in another way."""
        if self._allowance <= 0:
            return set()
        phrases = _own_parts({number: _phrases_in(line) for number, line in removed.items()})
        stems = _own_parts({number: set(self._stems.of(line)) for number, line in removed.items()})
        reworded = set()
        for number, line in removed.items():
            size = characters_in(line)
            if size <= self._allowance and (self._has_phrases(phrases[number]) or self._has_keywords(stems[number])):
                self._allowance -= size
                reworded.add(number)
        return reworded

    def _has_phrases(self, phrases: set[_Phrase]) -> bool:
        """Whether most of a line's runs of three words are here, however the lines now break."""
        return bool(phrases) and len(phrases & self._phrases) >= _SHARE_OF_PHRASES * len(phrases)

    def _has_keywords(self, stems: set[str]) -> bool:
        """Whether half of a line's keywords stand together here, within two neighbouring lines."""
        shared: Counter[int] = Counter()
        for stem in stems:
            indexes = self._lines_by_keyword.get(stem, [])
            if len(indexes) <= _MOST_NEW_LINES_SHARING:
                shared.update({*indexes, *(index - 1 for index in indexes)})
        most = max(shared.values(), default=0)
        return most >= min(len(stems), 2) and most >= _SHARE_OF_KEYWORDS * len(stems) > 0

    def consolidates(self, titles: Sequence[str]) -> bool:
        """Whether another tool merged these entries and kept no archive: it says so, and speaks of nearly all."""
        spoken = self._keywords_of_consolidation if titles else None
        if spoken is None:
            return False
        subjects = _own_parts({index: set(keywords(title)) for index, title in enumerate(titles)})
        named = sum(len(subject & spoken) * 2 >= len(subject) > 0 for subject in subjects.values())
        return named >= _SHARE_OF_TITLES * len(titles) and len(titles) - named <= _MOST_TITLES_LEFT_OUT


def _phrases_in(text: str) -> set[_Phrase]:
    found = words(text)
    return set(zip(found, found[1:], found[2:], strict=False))


def _own_parts(parts: Mapping[int, set[T]]) -> dict[int, set[T]]:
    """Return each line's phrases or keywords, without those that many of the lines share."""
    everything: Iterable[T] = chain.from_iterable(parts.values())
    most = max(_MOST_LINES_SHARING, len(parts) // 10)
    common = {part for part, count in Counter(everything).items() if count > most}
    return {number: own - common for number, own in parts.items()}
