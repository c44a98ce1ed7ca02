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
# What records how things once were, or is only an example, makes no claim to hold for good.
_RECORD = lazy(
    r"\d{4}-\d\d-\d\d|\b\d\d?,? (?:\w+ )?20\d\d\b"  # a date
    r"|\b(?=[a-f]*\d)[\da-f]{7,}\b"  # a hash
    r"|\d (?:\w+ )?(?:tests|passed)\b|\btests?\b.*\b(?:passing|passed|green|pass rate)"  # a test run
    r"|^[*\s]*\w+[*\s]*:[*`\s]*v?\d"  # a lone field, such as "Uptime: 43 s"
    r"|\be\.g\."
)
_BAN = lazy(r"(?:\b(?:never|do not|don't) use|\buse \w+,? \(?(?:not|never|instead of)) (\w+)(?:$|[.,;)/]| or\b)")
_COMMAND = lazy(r"\b(?:run|use|with) `(\w+)[ `]")
_MARKUP = lazy(r"[*`]")
_FEWEST_WORDS_AROUND_A_VALUE = 2
_FEWEST_WORDS_IN_COMMON = 3  # for two subjects to be one although either has a word more
_MOST_WORDS = 20
_LEAST_SHARE_FORBIDDEN = 0.6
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
    pairs = [Pair(first, second, "negation") for first, second in opposites(distinct) if _opposes(first, second, stems)]
    plain = [sentence for sentence in distinct if not has_negation(sentence)]
    pairs += _differing(plain, lambda sentence: _numbers(sentence, stems), "number")
    pairs += filter(_are_rivals, _differing(plain, lambda sentence: _tools(sentence, stems), "tool"))
    pairs += filter(_are_rivals, _differing(distinct, _choice, "tool"))
    pairs += _forbidden_tools(distinct)
    return list(dict.fromkeys(pairs))


def _opposes(forbidding: str, other: str, stems: Stems) -> bool:
    """Whether the other sentence is mainly about what is forbidden, and does not just mention it or rank it lower."""
    if not has_negation(forbidding) or has_negation(other) or "over" in words(other):
        return False
    own = set(stems.of(other))
    shared = own.intersection(stems.of(forbidding))
    is_a_name = len(words(other)) <= _FEWEST_WORDS_AROUND_A_VALUE
    return not is_a_name and len(shared) >= len(own) * _LEAST_SHARE_FORBIDDEN


class _Reading(NamedTuple):
    """What a sentence is about, and the values that it gives for that. No values means that it gives none."""

    subject: frozenset[str]
    values: frozenset[str]


_NOTHING = _Reading(frozenset(), frozenset())


def _differing(sentences: Iterable[str], read: Callable[[str], _Reading], differs_in: Difference) -> Iterator[Pair]:
    """Yield the pairs that have one subject, where each gives a value that the other does not."""
    by_subject = defaultdict(list)
    for sentence in sentences:
        reading = read(sentence)
        if reading.values:
            for key in _with_a_word_less(reading.subject):
                by_subject[key].append((sentence, reading))
    for alike in by_subject.values():
        for (first, one), (second, other) in combinations(islice(alike, _MOST_COMPARED), 2):
            # "The web server" and "the API server" are two subjects, while "the server" may be either.
            is_one_subject = one.subject <= other.subject or other.subject <= one.subject
            if is_one_subject and _has_more(one.values, other.values) and _has_more(other.values, one.values):
                yield Pair(first, second, differs_in)


def _has_more(values: frozenset[str], others: frozenset[str]) -> bool:
    """Whether any value is not among the others. Version 7 is, if 7.6 is there."""
    return any(not any(f"{other}.".startswith(f"{value}.") for other in others) for value in values)


def _with_a_word_less(subject: frozenset[str]) -> list[frozenset[str]]:
    """Return a subject, and what is left of it without each of its words if that is enough to know it by."""
    if len(subject) <= _FEWEST_WORDS_IN_COMMON or len(subject) > _MOST_WORDS:
        return [subject]
    return [subject, *(subject - {word} for word in sorted(subject))]


def _forbidden_tools(sentences: Sequence[str]) -> Iterator[Pair]:
    """Yield the first sentence that forbids each tool outright, with the first that says to use or run it."""
    forbidding: dict[str, str] = {}
    using: dict[str, str] = {}
    for sentence in sentences:
        text = sentence.lower()
        for tool in _TOOLS.intersection(_BAN.findall(_MARKUP.sub("", text))):
            forbidding.setdefault(tool, sentence)
        for tool in _TOOLS.intersection(_COMMAND.findall(text)):
            if not has_negation(sentence):
                using.setdefault(tool, sentence)
    for tool in sorted(forbidding.keys() & using.keys()):
        yield Pair(forbidding[tool], using[tool], "tool")


def _numbers(sentence: str, stems: Stems) -> _Reading:
    text = sentence.lower()
    numbers = frozenset(number.replace(",", "") for number in _NUMBER.findall(text))
    if not numbers or _RECORD.search(text):
        return _NOTHING
    subject = frozenset(stems.of(_NUMBER.sub(" ", text)))
    return _Reading(subject, numbers) if subject else _NOTHING


def _tools(sentence: str, stems: Stems) -> _Reading:
    said = words(sentence)
    tools = _TOOLS.intersection(said)
    if not tools:
        return _NOTHING
    subject = frozenset(stems.of(" ".join(word for word in said if word not in tools and word != "run")))
    return _Reading(subject, tools) if len(subject) >= _FEWEST_WORDS_AROUND_A_VALUE else _NOTHING


def _choice(sentence: str) -> _Reading:
    """Read "Use pnpm", which needs no other words to be at odds with "Always use yarn for installs"."""
    chosen = _TOOLS.intersection(_CHOICE.findall(_MARKUP.sub("", sentence.lower())))
    return _Reading(frozenset(), chosen)


def _are_rivals(pair: Pair) -> bool:
    """Whether the two sentences name different tools for one job."""
    first = _choice(pair.first).values or _TOOLS.intersection(words(pair.first))
    second = _choice(pair.second).values or _TOOLS.intersection(words(pair.second))
    return any(rivals & (first - second) and rivals & (second - first) for rivals in _RIVALS)
