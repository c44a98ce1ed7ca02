"""What a memory tells an agent to do, and whether two memories tell it the same.

Sharing words only shows that two memories have one subject. They hold one lesson when every word of an order in the
one stands in the other too, and both forbid the same thing.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from posixpath import basename

from msgspec import Struct

from fusty.text import frontmatter
from fusty.text.firm_rules import is_firm
from fusty.text.patterns import lazy
from fusty.text.words import FOREIGN_STOP_WORDS, STOP_WORDS, UNSPACED, Stems, keywords, words

_LESSON_TYPES = ("feedback", "user", "")
_LONGEST_STATEMENT = 400  # characters
_FEWEST_WORDS = 3
_FEWEST_WORDS_OF_A_BAN = 2
# An order must be this much of what another memory says, or else it is only mentioned there.
_LEAST_SHARE = 0.4

_SENTENCE_END = lazy(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！])")
_REASON = lazy(r";\s|\s*[—–]\s|\s-+\s|\s\(|,? (?:because|since|so that)\s")
_CLAUSE_END = lazy(r"[,;:.](?:\s|$)|[—–()]|\s-+\s|\bbut\b")
_DENIAL = lazy(
    r"\b(?:never|not|no|dont|cannot|\w+n't|avoid|stop|instead of|rather than"
    r"|nie|niemals|nicht|kein\w*|jamais|pas|nunca|não)\b|不要|禁止"
)
_IMPERATIVE = lazy(
    r"(?:use|run|keep|write|prefer|ask|add|put|check|read|name|indent|answer|reply|respond|wait|verify|include|only"
    r"|create|make|open|show|update|format|squash|rebase|sign|start) "
)
_MARKUP = lazy(r"^\s*(?:[-*+>]|\d+[.)])\s+|\*\*|\[\[[^\]]*\]\]")
_NAME_PREFIX = lazy(r"^(?:feedback|user)[-_]")
_FILLER_WORDS = """
a an as at avoid be by do dont ever i important in is it no of on or please prefer prefers s so stop t to user wants we
add append include put project repo repository
"""
# The words that place one thing before another, or make it a condition, are what such a rule is about.
_FILLERS = (STOP_WORDS | FOREIGN_STOP_WORDS | set(_FILLER_WORDS.split())) - {"before", "after", "without", "only"}


class Statement(Struct, frozen=True, gc=False):
    """One way in which a memory puts its lesson."""

    sentence: str  # the whole sentence that it is a part of; empty if it comes from a file's name
    terms: frozenset[str]
    forbidden: frozenset[str]  # those of the terms that follow a denial
    is_order: bool  # it tells the agent what to do, and says enough to be recognised by

    def is_said_by(self, other: "Statement") -> bool:
        """Whether another statement says all that this one does, and not much besides."""
        if not self.terms <= other.terms or len(self.terms) < _LEAST_SHARE * len(other.terms):
            return False
        if self.forbidden:
            return bool(self.forbidden & other.forbidden)
        return not self.terms & other.forbidden


@cache
def _stems() -> Stems:
    return Stems()


def terms_of(text: str) -> frozenset[str]:
    """Return the stems of the words that carry a text's meaning. Numbers stay, since Node 18 is not Node 20."""
    stems = _stems()
    found = words(text)
    if not text.isascii() and re.search(f"[{UNSPACED}]", text):
        found = keywords(text)
    return frozenset(stems[word] for word in found if word not in _FILLERS)


def statements_of_memory(path: str, text: str) -> tuple[Statement, ...]:
    """Return the lesson of a memory file as its description, first sentence and name put it. A fact has none."""
    front = frontmatter.split(text)
    metadata = front.fields.values.get("metadata")
    nested_type = metadata.get("type", "") if isinstance(metadata, dict) else ""
    statements = [*statements_in(front.fields.text("description")), *statements_in(_first_paragraph(front.body))]
    if (front.fields.word("type") or nested_type) not in _LESSON_TYPES:
        return tuple(statement for statement in statements if is_firm(statement.sentence))
    name = _NAME_PREFIX.sub("", basename(path).removesuffix(".md"))
    by_name = _statement(" ".join(words(name)), sentence="")
    return tuple(dict.fromkeys([*statements, by_name] if by_name.forbidden else statements))


def statements_in(text: str) -> Iterator[Statement]:
    """Yield the first sentence of a text, and that again without its reason."""
    plain = " ".join(_MARKUP.sub("", text[: _LONGEST_STATEMENT * 2]).split())
    sentence = _SENTENCE_END.split(plain)[0]
    if sentence and len(sentence) <= _LONGEST_STATEMENT:
        for part in dict.fromkeys((sentence, _REASON.split(sentence)[0])):
            yield _statement(part, sentence=sentence)


def best_sentence(statements: Iterable[Statement]) -> str:
    """Return the sentence that would best serve as a rule: a firm order, and the fullest of those."""

    def rank(statement: Statement) -> tuple[bool, bool, bool, int]:
        return bool(statement.sentence), statement.is_order, is_firm(statement.sentence), len(statement.terms)

    best = max(statements, key=rank, default=None)
    return best.sentence if best else ""


def _first_paragraph(body: str) -> str:
    """Return the first lines of prose, or the first item if the body starts with a list."""
    lines: list[str] = []
    for line in body.split("\n"):
        is_prose = bool(line.strip()) and not line.startswith(("#", "```", "|", "<!--"))
        if lines and (not is_prose or line.startswith(("- ", "* ", "**"))):
            break
        if is_prose:
            lines.append(line)
    return " ".join(lines)


def _statement(text: str, *, sentence: str) -> Statement:
    lower = text.lower().replace("’", "'")
    forbidden: set[str] = set()
    for clause in _CLAUSE_END.split(lower):
        if denial := _DENIAL.search(clause):
            forbidden |= terms_of(clause[denial.end() :])
    terms = terms_of(_DENIAL.sub(" ", lower))
    is_ban = bool(_DENIAL.match(lower))
    says_enough = len(terms) >= (_FEWEST_WORDS_OF_A_BAN if is_ban or forbidden else _FEWEST_WORDS)
    is_order = says_enough and (is_ban or is_firm(text) or bool(_IMPERATIVE.match(lower)))
    return Statement(sentence, terms, terms & forbidden, is_order)
