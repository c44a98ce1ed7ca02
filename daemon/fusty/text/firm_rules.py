"""Firm rules, which are lines that order or forbid, in English and other common languages, and their reversal."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from fusty.text.patterns import lazy
from fusty.text.words import FOREIGN_STOP_WORDS, STOP_WORDS, UNSPACED, Stems, words


def _any_of(spaced: str, unspaced: str = "(?!)") -> str:
    """Return a pattern for whole words, in which `_` is a space, and for those of scripts that mark no word's end."""
    choices = "|".join(spaced.split()).replace("_", r"\s+")
    return rf"(?<![^\W_])(?<!\w-)(?:{choices})(?![^\W_]|-\w)|{'|'.join(unspaced.split())}"


# Each has English first, then German, French, Spanish, Portuguese, Italian, Dutch, Polish and Russian.
_FORBIDS = """
    mustn't shouldn't forbidden prohibited banned disallowed not_allowed under_no_circumstances
    nie niemals verboten vermeiden? keinesfalls jamais interdite?s? évite[rz]? ne_pas nunca jamás prohibid[oa]
    evit[ae]r? proibid[oa] mai vietato evitare nooit verboden vermijd nigdy unikaj никогда нельзя запрещено
    избегай(?:те)?
"""
_FORBIDS_UNSPACED = "不要 禁止 不得 切勿 严禁 避免 不准 しないで してはいけ 決して 금지 마세요"
_ORDERS = """
    must shall mandatory
    immer stets muss müssen wichtig unbedingt toujours doit doivent obligatoire siempre deben? importante obligatorio
    sempre devem? obrigatório obbligatorio altijd moet belangrijk zawsze musi всегда должен обязательно важно
"""
_ORDERS_UNSPACED = "必须 必須 务必 总是 始终 重要 必ず 常に 絶対 항상 반드시 절대"
_DENIES = """
    never avoid not no cannot dont \\w+n't nor stop refrain
    nicht kein(?:e[mnrs]?)? pas aucune? não non niet geen не
"""
_FIRM = lazy(_any_of(f"{_FORBIDS} {_ORDERS} should_not", f"{_FORBIDS_UNSPACED} {_ORDERS_UNSPACED}"))
# "The tests don't run" and "it is always in sync" only describe, so these count only where an order would begin.
_OPENERS = _any_of("never always avoid important do_not don'?t")
_FIRM_START = lazy(rf"(?:^[\W\d_]*|[.,:;!—–(*] ?|- |\b(?:you|we|user|please|should|and|but) )(?:{_OPENERS})")
# That a rule was reversed is evidence in itself, so there these count anywhere, apart from in "it never exits".
_FIRM_ANYWHERE = lazy(r"\b(?:never|always)\b(?! \w+[^\Ws]s\b)")
_NEGATION = lazy(_any_of(f"{_FORBIDS} {_DENIES}", f"{_FORBIDS_UNSPACED} 不能 不可 不用 ない ません"))
# "Never skip the tests" asks for the same as "Always run the tests".
_INVERSION = lazy(_any_of("without skip(?:ping)? forget omit ohne vergiss sans sin sem senza zonder bez без"))
# With one of these, a sentence may forbid without any negation.
_RESTRICTION = lazy(_any_of("only unless except instead rather out_of away off nur statt seulement solo sólo apenas"))
_PERMISSION = lazy(
    _any_of("fine ok okay allowed permitted acceptable feel_free longer anymore erlaubt permis", "可以 允许")
)
_SENTENCE_END = lazy(r"(?<=[.!?])\**\s+|(?<=[。！])")
_ITEM_START = lazy(r"\s*(?:[-*+#|]|\d+[.)])")
_CLAUSE_END = lazy(r"[,;:](?:\s|$)|[—–()，；：]|\s-+\s|\s(?:but|because|aber|mais|pero)\s")
_CODE = lazy(r"`[^`]*`")
_UNSPACED = lazy(f"[{UNSPACED}]")
_SHORT_FILLERS = "a an as at be by do ever i important in is it of on or please s so to we ne de la le el en um zu"
_FILLERS = (STOP_WORDS | FOREIGN_STOP_WORDS | set(_SHORT_FILLERS.split())) - {"before", "after", "until", "new"}
# Two subjects of at least this many words are still one if either has a word more.
_LEAST_WORDS_TO_DIFFER = 3
_MOST_WORDS = 40

_Subject = frozenset[str]


class Reversal(Struct, frozen=True):
    """A line, and the one that now says the opposite."""

    old: str
    new: str


class _Clause(Struct, frozen=True):
    line: str
    subject: _Subject
    is_negated: bool | None  # None if its words do not tell
    is_firm: bool


def is_firm(line: str) -> bool:
    """Whether a line orders or forbids."""
    prose = _CODE.sub(" ", _plain(line))
    return bool(_FIRM.search(prose) or _FIRM_START.search(prose))


def firm_sentences(line: str) -> str:
    """Return the sentences of a line that order or forbid, since one line may be a whole paragraph."""
    return " ".join(filter(is_firm, _SENTENCE_END.split(line))).strip()


def continues_negation(above: str, line: str) -> bool:
    """Whether a line carries on a negated sentence from the line above, and so cannot be judged by itself."""
    unfinished = _SENTENCE_END.split(f"{_CODE.sub(' ', _plain(above))} ")[-1]
    return not _ITEM_START.match(line) and not above.startswith("#") and bool(_NEGATION.search(unfinished))


def reversals(removed: Iterable[str], written: Iterable[str]) -> list[Reversal]:
    """Return each firm rule among the removed lines that a written line reverses, by gaining or losing a negation.

    A false alarm is worse than a missed one, so both must speak of the same thing in nearly the same words.
    """
    stems = Stems()
    olds = _ClauseIndex(clause for line in removed for clause in _clauses(line, stems))
    news = _ClauseIndex(clause for line in written for clause in _clauses(line, stems))
    found: dict[str, Reversal] = {}
    for old in olds.clauses:
        successors = news.like(old)
        if old.is_negated is None or set(successors) != {not old.is_negated} or len(olds.like(old)) > 1:
            continue
        new = successors[not old.is_negated]
        if old.line not in found and (old.is_firm or new.is_firm):
            found[old.line] = Reversal(old.line, new.line)
    return list(found.values())


def opposites(sentences: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each sentence that forbids something, with one that speaks of the same thing and has no negation."""
    stems = Stems()
    index = _ClauseIndex(clause for sentence in sentences for clause in _clauses(sentence, stems))
    for clause in index.clauses:
        if clause.is_negated and clause.is_firm and len(clause.subject) > 1 and is_firm(clause.line):
            other = index.like(clause).get(False)
            if other:
                yield clause.line, other.line


def has_negation(text: str) -> bool:
    """Whether a text forbids or denies anything, outside its code spans."""
    return bool(_NEGATION.search(_CODE.sub(" ", _plain(text))))


class _ClauseIndex:
    """Clauses, to be found by their subjects without comparing each with every other."""

    def __init__(self, clauses: Iterable[_Clause]) -> None:
        self.clauses = list(clauses)
        self._whole: dict[_Subject, dict[bool | None, _Clause]] = defaultdict(dict)
        self._less_a_word: dict[_Subject, dict[bool | None, _Clause]] = defaultdict(dict)
        for clause in self.clauses:
            self._whole[clause.subject][clause.is_negated] = clause
            for shorter in _less_a_word(clause.subject):
                self._less_a_word[shorter][clause.is_negated] = clause

    def like(self, clause: _Clause) -> dict[bool | None, _Clause]:
        """Return a clause about the same thing for each way in which that is spoken of: negated, or not."""
        found = dict(self._less_a_word.get(clause.subject, {}))
        for subject in (*_less_a_word(clause.subject), clause.subject):
            found |= self._whole.get(subject, {})
        return found


def _less_a_word(subject: _Subject) -> list[_Subject]:
    return [subject - {word} for word in sorted(subject)] if len(subject) > _LEAST_WORDS_TO_DIFFER else []


def _plain(line: str) -> str:
    return line.lower().replace("’", "'")


def _clauses(line: str, stems: Stems) -> Iterator[_Clause]:
    """Yield each clause by itself, since "Use pnpm, never yarn" does not forbid pnpm."""
    for sentence in _SENTENCE_END.split(_plain(line)):
        follows_negation = False
        for text in _CLAUSE_END.split(sentence):
            prose = _CODE.sub(" ", text)
            firm = is_firm(text) or bool(_FIRM_ANYWHERE.search(prose))
            # In "Never use npm, yarn" the negation carries on. A bare name says nothing either way.
            is_unclear = not words(prose) or (follows_negation and not firm)
            subject = _subject_of(text, stems)
            if 0 < len(subject) <= _MOST_WORDS:
                yield _Clause(line, subject, None if is_unclear else _is_negated(prose), firm)
            follows_negation |= bool(_NEGATION.search(prose))


def _is_negated(prose: str) -> bool | None:
    if _RESTRICTION.search(prose):
        return None
    return bool(_NEGATION.search(prose)) != bool(_INVERSION.search(prose))


def _subject_of(text: str, stems: Stems) -> _Subject:
    """Return what a clause is about. Numbers and short names stay, since "Python 2" is not "Python 3"."""
    for pattern in (_NEGATION, _FIRM, _INVERSION, _PERMISSION):
        text = pattern.sub(" ", text)
    parts = words(_UNSPACED.sub(_spaced_out, text))
    return frozenset(stems[word] for word in parts if word not in _FILLERS)


def _spaced_out(character: re.Match[str]) -> str:
    return f" {character[0]} "
