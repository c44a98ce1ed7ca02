"""Pairs of sentences on one subject that may contradict each other: by a negation, a number or a tool."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice
from typing import Literal, NamedTuple

from fusty.text.firm_rules import has_negation, opposites
from fusty.text.patterns import lazy
from fusty.text.words import Stems, words

Difference = Literal["negation", "number", "tool"]

# A project takes one from each group.
_RIVALS = (
    {"npm", "pnpm", "yarn", "bun"},
    {"pip", "uv", "poetry", "pipenv"},
    {"jest", "vitest", "mocha"},
    {"cypress", "playwright"},
    {"eslint", "biome", "oxlint"},
    {"prettier", "biome", "oxfmt"},
    {"flake8", "ruff"},
    {"mypy", "pyright"},
    {"tabs", "spaces"},
)
_TOOLS = frozenset().union(*_RIVALS)
_CHOICE = lazy(r"(?:^|[:.] |\b(?:always|we|only) )(?:use|prefer) (\w+)(?:$|[.,;]| (?:for|not|instead|over|only|as)\b)")
# Not a part of a name, a date, a range, a reference or a count of steps.
_NUMBER = lazy(r"(?<![\w#./+-])(?<!step )(?<!phase )v?(\d+(?:[.,]\d+)*)(?![\d/]|[.,-]\d|-)")
_DATE = lazy(r"\d{4}-\d\d-\d\d")  # what is dated was true then, whatever is true now
_MARKUP = lazy(r"[*`]")
_FEWEST_WORDS_AROUND_A_NUMBER = 2
_FEWEST_WORDS_AROUND_A_TOOL = 2
_MOST_COMPARED = 30  # of the sentences on one subject


class Pair(NamedTuple):
    """Two sentences, and how they differ."""

    first: str
    second: str
    differs_in: Difference


def contradictions(sentences: Sequence[str]) -> list[Pair]:
    """Return the pairs that are worth a look. Both must use nearly the same words, so that there are few."""
    distinct = list(dict.fromkeys(sentences))
    stems = Stems()
    pairs = [Pair(first, second, "negation") for first, second in opposites(distinct)]
    plain = [sentence for sentence in distinct if not has_negation(sentence)]
    pairs += _differing(plain, lambda sentence: _numbers(sentence, stems), "number")
    pairs += filter(_are_rivals, _differing(plain, lambda sentence: _tools(sentence, stems), "tool"))
    pairs += filter(_are_rivals, _differing(distinct, _choice, "tool"))
    return pairs


class _Reading(NamedTuple):
    """What a sentence is about, and the values that it gives for that. No values means that it gives none."""

    subject: frozenset[str]
    values: frozenset[str]


_NOTHING = _Reading(frozenset(), frozenset())


def _differing(sentences: Iterable[str], read: Callable[[str], _Reading], differs_in: Difference) -> Iterator[Pair]:
    """Yield the pairs that have one subject, where each gives a value that the other does not."""
    by_subject = defaultdict(list)
    for sentence in sentences:
        subject, values = read(sentence)
        if values:
            by_subject[subject].append((sentence, values))
    for alike in by_subject.values():
        for (first, its_values), (second, other_values) in combinations(islice(alike, _MOST_COMPARED), 2):
            if its_values - other_values and other_values - its_values:
                yield Pair(first, second, differs_in)


def _numbers(sentence: str, stems: Stems) -> _Reading:
    text = sentence.lower()
    numbers = frozenset(number.replace(",", "") for number in _NUMBER.findall(text))
    if not numbers or _DATE.search(text):
        return _NOTHING
    subject = frozenset(stems.of(_NUMBER.sub(" ", text)))
    return _Reading(subject, numbers) if len(subject) >= _FEWEST_WORDS_AROUND_A_NUMBER else _NOTHING


def _tools(sentence: str, stems: Stems) -> _Reading:
    said = words(sentence)
    tools = _TOOLS.intersection(said)
    if not tools:
        return _NOTHING
    subject = frozenset(stems.of(" ".join(word for word in said if word not in tools and word != "run")))
    return _Reading(subject, tools) if len(subject) >= _FEWEST_WORDS_AROUND_A_TOOL else _NOTHING


def _choice(sentence: str) -> _Reading:
    """Read "Use pnpm", which needs no other words to be at odds with "Always use yarn for installs"."""
    chosen = _TOOLS.intersection(_CHOICE.findall(_MARKUP.sub("", sentence.lower())))
    return _Reading(frozenset(), chosen)


def _are_rivals(pair: Pair) -> bool:
    """Whether the two sentences name different tools for one job."""
    first = _choice(pair.first).values or _TOOLS.intersection(words(pair.first))
    second = _choice(pair.second).values or _TOOLS.intersection(words(pair.second))
    return any(rivals & (first - second) and rivals & (second - first) for rivals in _RIVALS)
