"""The subjects that several entries share, each named by a phrase from their titles.

A subject starts from one word, so that its name is true of every member. Entries that have the word and are otherwise
unlike the rest use it in another sense, and are left out. Dates play no part.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from msgspec import Struct

from fusty.evidence.similarity import EntryText, SimilarityIndex
from fusty.text.patterns import lazy
from fusty.text.words import FOREIGN_STOP_WORDS, UNSPACED, Stems, keywords

FEWEST_MEMBERS = 3
_FEWEST_TITLES = 2
_TELLING_TERMS_OF_A_TEXT = 5
# Long texts are more alike by chance than short ones, so similarity is measured in units of the file's own average.
_SMALLEST_UNIT = 0.005
_LARGEST_UNIT = 0.028
_LEAST_LIKENESS_OF_A_MEMBER = 1.8
_LEAST_COHESION = 2.5
# A few entries may share one word by accident, so each must also have this much else in common with the others.
_FEW = 5
_LEAST_ELSE_IN_COMMON = 5.5
_SHARE_THAT_USES_A_NAME = 0.7
_SHARE_THAT_USES_A_HOUSE_WORD = 0.35
_LONGEST_PHRASE = 3
_WORD = lazy(r"[^\W_]+")
_UNSPACED = lazy(f"[{UNSPACED}]")
_PUNCTUATION = lazy(r"[^\w ./-]|[./-] | [./-]")
# Entries on any subject use these.
_VAGUE = """
    accept actual add allow already apply avoid bad behavior better break broken bug call case cause change check class
    code common complete consolidated correct create data decision default detail different directly drop easy empty
    entry error exist explicit fail failure false feedback field file find first fix flag follow found full function
    gotcha good handle hard high important include info issue item keep key large last learning lesson level line list
    live local long lose low main match mean miss mistake mode move multiple name non note number old open order output
    part pass pattern phase pre prefer problem project put read real reference remove replace require result return
    right rule run separate set shared show side silent silently simple single small source specific stale start state
    stay step stop support system take thing three time tool top true try type update user value work write wrong
    alle beim bevor durch kann keine muss müssen nie ohne schon sein still über vom weil werden zwei
"""


class Subject(Struct, frozen=True):
    """Some texts, by position, that are about one thing."""

    name: str
    members: list[int]


def subjects(texts: Sequence[EntryText]) -> list[Subject]:
    """Return the subjects of these texts, surest first. A text is in one of them or in none."""
    return list(_Finder(texts).subjects()) if len(texts) >= FEWEST_MEMBERS else []


class _Finder:
    def __init__(self, texts: Sequence[EntryText]) -> None:
        self._index = SimilarityIndex(texts)
        self._stems = Stems()
        self._vague = set(self._stems.of(_VAGUE)) | {self._stems[word] for word in FOREIGN_STOP_WORDS}
        self._titles = [text.title for text in texts]
        self._title_terms = [set(self._stems.of(text.title)) for text in texts]
        average = fmean(self._likeness_to_the_rest(range(len(texts))).values())
        self._unit = min(max(average, _SMALLEST_UNIT), _LARGEST_UNIT)

    def subjects(self) -> Iterator[Subject]:
        """Yield the best subject, then the best of what is left, and so on."""
        users = self._users()
        taken: set[int] = set()
        queue = [(-math.inf, term) for term in sorted(users)]  # negated scores, which may be out of date
        while queue:
            _, term = heapq.heappop(queue)
            members, score = self._core(term, [user for user in users[term] if user not in taken])
            if not members:
                continue
            if queue and score < -queue[0][0]:
                heapq.heappush(queue, (-score, term))
                continue
            taken.update(members)
            yield Subject(self._name(term, members), members)

    def _users(self) -> dict[str, list[int]]:
        """Return, for each term that could be a subject, the texts that have it in their title or dwell on it."""
        users = defaultdict(list)
        for position, in_title in enumerate(self._title_terms):
            vector = self._index.vector(position)
            telling = heapq.nlargest(_TELLING_TERMS_OF_A_TEXT, vector, key=vector.__getitem__)
            for term in in_title.union(telling) - self._vague:
                users[term].append(position)
        count = len(self._titles)
        mentions = Counter(term for position in range(count) for term in self._index.vector(position))

        def is_of_the_whole_file(term: str) -> bool:
            # Such as the product's name, which many entries mention in passing.
            is_house_word = mentions[term] > max(_SHARE_THAT_USES_A_HOUSE_WORD * count, 2 * len(users[term]))
            return is_house_word or len(users[term]) > count / 2

        return {term: found for term, found in users.items() if not is_of_the_whole_file(term)}

    def _core(self, term: str, users: list[int]) -> tuple[list[int], float]:
        """Return those of a term's users that belong together and a score for them, or none if it is no subject."""
        if len(users) < FEWEST_MEMBERS:
            return [], 0
        likeness = self._likeness_to_the_rest(users)
        members = [user for user in users if likeness[user] >= _LEAST_LIKENESS_OF_A_MEMBER * self._unit]
        titles = sum(term in self._title_terms[member] for member in members)
        if len(members) < FEWEST_MEMBERS or titles < max(_FEWEST_TITLES, len(members) / 2):
            return [], 0
        cohesion = fmean(self._likeness_to_the_rest(members).values()) / self._unit
        by_the_term = fmean(self._index.vector(member)[term] for member in members) ** 2 / self._unit
        else_in_common = (cohesion - by_the_term) * (len(members) - 1)
        is_accident = len(members) <= _FEW and else_in_common < _LEAST_ELSE_IN_COMMON
        if is_accident or cohesion < _LEAST_COHESION:
            return [], 0
        return members, cohesion * titles

    def _likeness_to_the_rest(self, group: Sequence[int]) -> dict[int, float]:
        """Return each text's average cosine with the others, from their sum, so that no pairs are compared."""
        vectors = {member: self._index.vector(member) for member in group}
        total: dict[str, float] = defaultdict(float)
        for vector in vectors.values():
            for term, weight in vector.items():
                total[term] += weight
        return {
            member: sum(weight * (total[term] - weight) for term, weight in vector.items()) / (len(group) - 1)
            for member, vector in vectors.items()
        }

    def _name(self, term: str, members: list[int]) -> str:
        """Return the longest phrase with this term that most of the titles share, as they spell it."""
        spellings: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for member in members:
            phrases = {tuple(self._stems.of(phrase)): phrase for phrase in _phrases_of(self._titles[member])}
            for terms, phrase in phrases.items():
                if term in terms and self._vague.isdisjoint(terms):
                    spellings[terms].append(phrase)
        enough = _SHARE_THAT_USES_A_NAME * len(members)
        shared = [terms for terms, found in spellings.items() if len(found) >= enough]
        best = max(shared, key=len, default=(term,))
        return _usual_spelling(spellings[best] or [term])


def _usual_spelling(spellings: list[str]) -> str:
    """Return the plural if it is used twice and else the commonest form, with capitals only where they belong."""
    uses = Counter(spelling.lower() for spelling in spellings)
    usual = max(uses, key=lambda form: (form.endswith("s") and uses[form] > 1, uses[form], -len(form)))
    written = [spelling for spelling in spellings if spelling.lower() == usual]
    return max(written, key=lambda form: (form not in (usual, usual.title(), usual.capitalize()), form == usual))


def _phrases_of(title: str) -> Iterator[str]:
    """Yield each word, and each run of up to three that has no punctuation or stop word in it."""
    yield from filter(_UNSPACED.match, keywords(title))
    for clause in _PUNCTUATION.split(title):
        found = list(_WORD.finditer(clause))
        for at, first in enumerate(found):
            for last in found[at : at + _LONGEST_PHRASE]:
                if not keywords(last[0]):
                    break
                yield clause[first.start() : last.end()]
