"""Which entries are about the same thing: TF-IDF cosine, joined by average link."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from fusty.model import Entry
from fusty.text.words import FOREIGN_STOP_WORDS, Stems, keywords

FEWEST_ENTRIES = 10
_LARGEST_GROUP = 8
_TITLE_WEIGHT = 3
_SAME_DAY_BONUS = 0.06
_CUT = 0.145
_SHARED_KEYWORDS = 2
# Only an entry's likeliest neighbours are compared, which keeps the work near linear.
_POSTINGS = 50
_NEIGHBOURS = 16

Vector = dict[str, float]


class EntryText(Struct, frozen=True):
    title: str
    body: str
    day: date | None = None


class Group(Struct, frozen=True):
    title: str
    entries: tuple[Entry, ...]
    score: float


def text_of(entry: Entry, lines: Sequence[str]) -> EntryText:
    return EntryText(entry.title, "\n".join(lines[entry.line : entry.end]), entry.created)


def overlapping(entries: Sequence[Entry], lines: Sequence[str]) -> list[Group]:
    """Groups among one file's entries, best first, each entry in at most one."""
    entries = [entry for entry in entries if entry.lifecycle == "active" and not entry.hidden]
    if len(entries) < FEWEST_ENTRIES:
        return []
    space = SimilarityIndex([text_of(entry, lines) for entry in entries])
    return [
        Group(space.topic(members), tuple(entries[at] for at in members), score)
        for members, score in space.clusters(_CUT, _LARGEST_GROUP)
    ]


class SimilarityIndex:
    def __init__(self, texts: Sequence[EntryText]) -> None:
        self._texts = texts
        self._stems = stems = Stems()
        counted = [Counter(stems.of(text.title) * _TITLE_WEIGHT + stems.of(text.body)) for text in texts]
        spread = Counter(term for counts in counted for term in counts)
        rarity = {term: 1 + math.log((1 + len(texts)) / (1 + found)) for term, found in spread.items()}
        self._commonplace = {term for term, found in spread.items() if found > max(len(texts) / 2, _LARGEST_GROUP)}
        self.vectors: list[Vector] = []
        for counts in counted:
            weights = {term: (1 + math.log(count)) * rarity[term] for term, count in counts.items()}
            length = math.hypot(*weights.values()) or 1
            self.vectors.append({term: weight / length for term, weight in weights.items() if spread[term] > 1})
        self._known: dict[tuple[int, int], float] = {}

    def similarity(self, first: int, second: int) -> float:
        key = (first, second) if first < second else (second, first)
        if (value := self._known.get(key)) is None:
            one, other = self.vectors[first], self.vectors[second]
            value = math.fsum(one[term] * other[term] for term in one.keys() & other.keys())
            if (day := self._texts[first].day) and day == self._texts[second].day:
                value += _SAME_DAY_BONUS
            self._known[key] = value
        return value

    def neighbours(self) -> list[list[int]]:
        postings: dict[str, list[tuple[float, int]]] = {}
        for at, vector in enumerate(self.vectors):
            for term, weight in vector.items():
                postings.setdefault(term, []).append((weight, at))
        for holders in postings.values():
            holders.sort(reverse=True)
            del holders[_POSTINGS:]
        result = []
        for at, vector in enumerate(self.vectors):
            sums: dict[int, float] = {}
            for term in heapq.nlargest(_POSTINGS, vector, key=vector.__getitem__):
                own = vector[term]
                for weight, other in postings[term]:
                    sums[other] = sums.get(other, 0.0) + weight * own
            sums.pop(at, None)
            result.append(heapq.nlargest(_NEIGHBOURS, sums, key=sums.__getitem__))
        return result

    def clusters(self, cut: float, largest: int) -> list[tuple[list[int], float]]:
        near: dict[int, set[int]] = {at: set() for at in range(len(self.vectors))}
        for at, others in enumerate(self.neighbours()):
            for other in others:
                if self.similarity(at, other) >= cut and self._shared(at, other) >= _SHARED_KEYWORDS:
                    near[at].add(other)
                    near[other].add(at)
        members = {at: [at] for at in near}
        heap = [(-self.similarity(at, other), at, other) for at in near for other in near[at] if at < other]
        heapq.heapify(heap)
        merged = len(members)
        while heap:
            _, first, second = heapq.heappop(heap)
            if first not in members or second not in members:
                continue
            group = members[merged] = members.pop(first) + members.pop(second)
            near[merged] = (near.pop(first) | near.pop(second)) & members.keys()
            for other in near[merged]:
                near[other].add(merged)
                if len(group) + len(members[other]) <= largest:
                    pairs = [self.similarity(one, two) for one in group for two in members[other]]
                    if (average := sum(pairs) / len(pairs)) >= cut:
                        heapq.heappush(heap, (-average, other, merged))
            merged += 1
        scored = [(sorted(group), self._cohesion(group)) for group in members.values() if len(group) > 1]
        return sorted(scored, key=lambda pair: (-pair[1], pair[0]))

    def _shared(self, first: int, second: int) -> int:
        return len(self.vectors[first].keys() & self.vectors[second].keys())

    def _cohesion(self, group: list[int]) -> float:
        pairs = [self.similarity(one, two) for one in group for two in group if one < two]
        return sum(pairs) / len(pairs)

    def topic(self, group: Sequence[int]) -> str:
        """The three words that most set the group apart, as its entries spell them."""
        text = " ".join([self._texts[at].title for at in group] + [self._texts[at].body for at in group])
        spelling = {self._stems[word]: word for word in reversed(keywords(text))}
        weights: dict[str, list[float]] = {}
        for at in group:
            for term, weight in self.vectors[at].items():
                if spelling[term] not in FOREIGN_STOP_WORDS:
                    weights.setdefault(term, []).append(weight)

        def rank(term: str) -> tuple[bool, float, str]:
            return term in self._commonplace, -sum(weights[term]) * len(weights[term]), term

        best = sorted(weights, key=rank)[:3]
        return ", ".join(spelling[term] for term in best).capitalize() or self._texts[group[0]].title
