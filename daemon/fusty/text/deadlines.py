"""Deadlines in English prose: a date after "until", "due", "expires" or the like."""

import re
from datetime import date

from msgspec import Struct

from fusty.text.dates import date_or_none
from fusty.text.markdown import outline
from fusty.text.patterns import lazy

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DEADLINE = lazy(
    r"(?<![a-z])(?:until|till|through|by|deadline|due(?:[ _]date)?|expires?(?:_at)?|ends)"
    r"(?:[ :*~\"']{1,5}(?:is|on|of|the|(?:mon|tues|wednes|thurs|fri|satur|sun)day,?))*[ :*~\"'(]{1,5}"
    rf"(?:(?P<iso>\d{{4}}-\d\d-\d\d)|(?P<day>{_MONTH} {_DAY}|{_DAY} {_MONTH})(?:,? (?P<year>\d{{4}}))?)(?![\w-])",
    re.IGNORECASE,
)
_SENTENCE_END = lazy(r"(?<=[.!?;])\s+(?!\d)")
_NOT_PROSE = lazy(r"`[^`]*`|~~.*?~~")
# A date that has been met, that is only quoted as an example, or that comes round again.
_NO_DEADLINE = lazy(
    r"\[x\]|✅|\b(?:was|were|had|used|e\.g|example|every|each|annual(?:ly)?|yearly|renews)\b", re.IGNORECASE
)
# A date with no year is taken to lie ahead only if it is this near. One further off more likely lay behind.
_NEAR_DAYS = 120


class Deadline(Struct, frozen=True, gc=False):
    """A date by which something ends or is due, as it was written."""

    line: int
    written: str
    has_year: bool

    def ahead_of(self, day: date) -> date | None:
        """Return its date, if that still lay ahead on the day when it was written."""
        if self.has_year:
            found = date_or_none(self.written)
            return found if found and found > day else None
        in_either_year = (date_or_none(f"{self.written} {year}") for year in (day.year, day.year + 1))
        return next((found for found in in_either_year if found and 0 < (found - day).days <= _NEAR_DAYS), None)


def deadlines_in(path: str, text: str) -> tuple[Deadline, ...]:
    """Return the deadlines of a file, leaving out code and comments."""
    if not _DEADLINE.search(text):
        return ()
    literal = outline(text).literal_lines()
    found = []
    for number, line in enumerate(text.split("\n"), 1):
        sentences = [] if number in literal else _SENTENCE_END.split(_NOT_PROSE.sub(" ", line))
        for sentence in sentences:
            if not _NO_DEADLINE.search(sentence):
                found += [_deadline(number, match) for match in _DEADLINE.finditer(sentence)]
    return tuple(found)


def _deadline(line: int, match: re.Match[str]) -> Deadline:
    written = match["iso"] or f"{match['day']} {match['year'] or ''}".strip()
    return Deadline(line, written, has_year=bool(match["iso"] or match["year"]))
