"""Which entries are about the same thing: TF-IDF cosine, joined by average link."""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from itertools import count
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from fusty.model import Entry, Shape
from fusty.text.templates import without_labels
from fusty.text.words import FOREIGN_STOP_WORDS, Stems, keywords

FEWEST_ENTRIES = 10
_LARGEST_GROUP = 8
# Among a handful of texts, a word that three share would seem too common to mean anything.
_FEWEST_TEXTS_FOR_RARITY = 30
_FEWEST_SHARED_TERMS = 2
_WORDS_IN_A_TOPIC = 3
# Only an entry's likeliest neighbours are compared, which keeps the work near linear.
_MOST_TERMS_OF_A_TEXT = 50
_MOST_TEXTS_OF_A_TERM = 50
_MOST_CANDIDATES = 250
_MOST_NEIGHBOURS = 16

Vector = dict[str, float]  # the weight of each term, which is the stem of a keyword


class Tuning(Struct, frozen=True, kw_only=True):
    """The settings that `benchmarks/grouping.py` chooses among. The defaults are its choice for precision."""

    title_weight: int = 3
    same_day_bonus: float = 0.06
    least_similarity_in_a_group: float = 0.14


_TUNED = Tuning()


class EntryText(Struct, frozen=True):
    """What is compared of an entry."""

    title: str
    body: str
    day: date | None = None


class Group(Struct, frozen=True):
    """Entries that are about the same thing. The score is their average similarity."""

    title: str
    entries: tuple[Entry, ...]
    score: float


class Cluster(NamedTuple):
    """The positions of some texts that are alike, and their average similarity."""

    members: list[int]
    score: float


def text_of(entry: Entry, lines: Sequence[str]) -> EntryText:
    """Return an entry's text, given the lines of its file. Its first line is left out, since that is its title."""
    return EntryText(title=entry.title, body="\n".join(lines[entry.line : entry.end]), day=entry.created)


def overlapping(entries: Sequence[Entry], lines: Sequence[str], tuning: Tuning = _TUNED) -> list[Group]:
    """Return the groups among one file's entries, best first, with each entry in at most one."""
    mergeable = (entry for entry in entries if entry.shape is not Shape.ROW)
    live = [entry for entry in mergeable if entry.lifecycle == "active" and not entry.hidden]
    if len(live) < FEWEST_ENTRIES:
        return []
    index = SimilarityIndex([text_of(entry, lines) for entry in live], tuning)
    # An entry that is already a merge touches so much that it resembles too many others.
    apart = {position for position, entry in enumerate(live) if "(consolidated)" in entry.title}
    return [
        Group(title=index.topic(members), entries=tuple(live[member] for member in members), score=score)
        for members, score in index.clusters(tuning.least_similarity_in_a_group, _LARGEST_GROUP, apart)
    ]


class SimilarityIndex:
    """Compares some texts with each other. Its methods name a text by its position in the list."""

    def __init__(self, texts: Sequence[EntryText], tuning: Tuning = _TUNED) -> None:
        bodies = without_labels([text.body for text in texts])
        self._texts = [replace(text, body=body) for text, body in zip(texts, bodies, strict=True)]
        self._tuning = tuning
        self._stems = Stems()
        term_counts = [self._count_terms(text) for text in self._texts]
        texts_with = Counter(term for counts in term_counts for term in counts)
        among = 1 + max(len(texts), _FEWEST_TEXTS_FOR_RARITY)
        rarity = {term: math.log(among / number) for term, number in texts_with.items()}
        self._vectors = [_vector(counts, rarity, texts_with) for counts in term_counts]
        common_above = max(len(texts) / 2, _LARGEST_GROUP)
        self._common_terms = {term for term, number in texts_with.items() if number > common_above}
        self._similarities: dict[tuple[int, int], float] = {}

    def similarity(self, first: int, second: int) -> float:
        """Return the cosine of two texts, plus a little if they were written on the same day."""
        pair = (first, second) if first < second else (second, first)
        value = self._similarities.get(pair)
        if value is None:
            one = self._vectors[first]
            other = self._vectors[second]
            # A set's order differs from run to run, and `fsum` gives the same sum in any order.
            value = math.fsum(one[term] * other[term] for term in one.keys() & other.keys())
            day = self._texts[first].day
            if day and day == self._texts[second].day:
                value += self._tuning.same_day_bonus
            self._similarities[pair] = value
        return value

    def vector(self, position: int) -> Vector:
        """Return the weights of the terms that a text shares with any other."""
        return self._vectors[position]

    def clusters(self, cut: float, largest: int, apart: Collection[int] = ()) -> list[Cluster]:
        """Return the clusters of two to `largest` texts, best first. The texts that are `apart` join none.

        Each text starts alone. The two clusters that are most alike on average are then merged, again and again, for
        as long as that average is at least `cut`.
        """
        # A cluster of one has its text's position as its id, and each merge makes a new id.
        links = self._links(cut, apart)
        members = {position: [position] for position in links}
        new_ids = count(len(members))
        # Similarities are negated, since a heap gives its least item first.
        merges = [(-self.similarity(one, other), one, other) for one in links for other in links[one] if one < other]
        heapq.heapify(merges)
        while merges:
            _, first, second = heapq.heappop(merges)
            if first not in members or second not in members:
                continue  # one of them has been merged since
            merged = next(new_ids)
            members[merged] = members.pop(first) + members.pop(second)
            links[merged] = (links.pop(first) | links.pop(second)) & members.keys()
            for other in links[merged]:
                links[other].add(merged)
                if len(members[merged]) + len(members[other]) > largest:
                    continue
                average = self._average_between(members[merged], members[other])
                if average >= cut:
                    heapq.heappush(merges, (-average, other, merged))
        return self._best_first(members.values())

    def topic(self, group: Sequence[int]) -> str:
        """Return the three words that most set the group apart, as its entries spell them, or else its first title."""
        spellings = self._first_spellings(group)
        weights: dict[str, list[float]] = {}
        for member in group:
            for term, weight in self._vectors[member].items():
                if spellings[term] not in FOREIGN_STOP_WORDS:
                    weights.setdefault(term, []).append(weight)

        def rank(term: str) -> tuple[bool, float, str]:
            # A term counts for more when more of the members use it.
            strength = sum(weights[term]) * len(weights[term])
            return term in self._common_terms, -strength, term

        best = sorted(weights, key=rank)[:_WORDS_IN_A_TOPIC]
        if not best:
            return self._texts[group[0]].title
        return ", ".join(spellings[term] for term in best).capitalize()

    def _count_terms(self, text: EntryText) -> Counter[str]:
        return Counter(self._stems.of(text.title) * self._tuning.title_weight + self._stems.of(text.body))

    def _first_spellings(self, group: Sequence[int]) -> dict[str, str]:
        """Return the first word that the group uses for each term, looking in its titles before its bodies."""
        titles = [self._texts[member].title for member in group]
        bodies = [self._texts[member].body for member in group]
        words = keywords(" ".join(titles + bodies))
        return {self._stems[word]: word for word in reversed(words)}

    def _links(self, cut: float, apart: Collection[int]) -> dict[int, set[int]]:
        """Return, for each text, the others that are enough like it for the two to be a cluster."""
        heaviest_users = self._heaviest_users()
        links: dict[int, set[int]] = {position: set() for position in range(len(self._vectors))}
        for one in links:
            for other in self._likely_neighbours(one, heaviest_users):
                if one in apart or other in apart:
                    continue
                if self.similarity(one, other) >= cut and self._shared_terms(one, other) >= _FEWEST_SHARED_TERMS:
                    links[one].add(other)
                    links[other].add(one)
        return links

    def _heaviest_users(self) -> dict[str, list[tuple[float, int]]]:
        """Return, for each term, its weight and the text's position for the texts in which it weighs most."""
        users: dict[str, list[tuple[float, int]]] = {}
        for position, vector in enumerate(self._vectors):
            for term, weight in vector.items():
                users.setdefault(term, []).append((weight, position))
        for of_term in users.values():
            of_term.sort(reverse=True)
            del of_term[_MOST_TEXTS_OF_A_TERM:]
        return users

    def _likely_neighbours(self, position: int, heaviest_users: dict[str, list[tuple[float, int]]]) -> list[int]:
        """Return the texts that seem most like this one, going only by its heaviest terms."""
        vector = self._vectors[position]
        estimates: dict[int, float] = {}
        for term in heapq.nlargest(_MOST_TERMS_OF_A_TEXT, vector, key=vector.__getitem__):
            if len(estimates) >= _MOST_CANDIDATES:
                break
            own_weight = vector[term]
            for weight, other in heaviest_users[term]:
                estimates[other] = estimates.get(other, 0.0) + weight * own_weight
        estimates.pop(position, None)
        return heapq.nlargest(_MOST_NEIGHBOURS, estimates, key=estimates.__getitem__)

    def _shared_terms(self, first: int, second: int) -> int:
        return len(self._vectors[first].keys() & self._vectors[second].keys())

    def _best_first(self, groups: Iterable[list[int]]) -> list[Cluster]:
        """Return the groups of more than one text as clusters, with the most alike first."""
        clusters = [Cluster(sorted(group), self._average_within(group)) for group in groups if len(group) > 1]
        return sorted(clusters, key=lambda cluster: (-cluster.score, cluster.members))

    def _average_between(self, first: list[int], second: list[int]) -> float:
        similarities = [self.similarity(one, other) for one in first for other in second]
        return sum(similarities) / len(similarities)

    def _average_within(self, group: list[int]) -> float:
        similarities = [self.similarity(one, other) for one in group for other in group if one < other]
        return sum(similarities) / len(similarities)


def _vector(counts: Counter[str], rarity: dict[str, float], texts_with: Counter[str]) -> Vector:
    """Return a text's weights, scaled to a length of one. A term that no other text has is then dropped as useless."""
    weights = {term: (1 + math.log(times)) * rarity[term] for term, times in counts.items()}
    length = math.hypot(*weights.values()) or 1
    return {term: weight / length for term, weight in weights.items() if texts_with[term] > 1}
