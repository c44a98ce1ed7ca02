"""Telling an entry's title from the date, number or tag that its file puts around every title."""

from collections.abc import Sequence

from msgspec import Struct

from fusty.text.patterns import lazy

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"(?:\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?(?:-\d{6}|[ T]\d\d:\d\d(?::\d\d)?)?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    rf"|(?i:(?:\d\d? )?{_MONTH} (?:\d\d?, )?\d{{4}}))"
)
_NUMBER = r"(?:#?\d+(?:\.\d+)*|[A-Z]{1,5}-?\d+|[A-Z][a-z]+ #?\d+)(?=[.):\]]|\s[—–-])|[A-Z]{1,5}-?0\d+"
_KIND = r"(?:Lesson|Learning|Decision|Rule|Gotcha)(?=:)"
_MARK = lazy(rf"[\[(*]*(?:{_DATE}|(?P<number>{_NUMBER})|{_KIND})[\])*]*(?:[.:]\**|\s+[—–|·-])?\s+")
_SYMBOL = lazy(r"[☀-➿\U0001f300-\U0001faff]\ufe0f?\s+")
_DATE_AFTER = lazy(rf"\s+(?:[(\[]{_DATE}[)\]]|[—–|-] {_DATE})$")
_DATE_ALONE = lazy(rf"\[?{_DATE}\]?")


class Frame(Struct, frozen=True, kw_only=True):
    """A heading's text in its parts."""

    before: str
    title: str
    after: str
    number: str  # such as "12" or "ADR-007", if `before` has one

    def around(self, title: str) -> str:
        """Return the heading's text with another title."""
        return f"{self.before}{title}{self.after}"


def are_numbered(titles: Sequence[str]) -> bool:
    """Whether most of these titles start with a number. In only a few, "S3:" is part of what they say."""
    return sum(bool(frame_of(title, numbered=True).number) for title in titles) * 2 > len(titles)


def frame_of(heading: str, *, numbered: bool) -> Frame:
    """Divide a heading's text, or a bullet's, into its title and what stands around that."""
    heading = heading.strip()
    if _DATE_ALONE.fullmatch(heading):
        return Frame(before=f"{heading} ", title="", after="", number="")
    symbol = _SYMBOL.match(heading)
    start = symbol.end() if symbol else 0
    number = ""
    while mark := _MARK.match(heading, start):
        if mark["number"] and not numbered:
            break
        start = mark.end()
        number = number or mark["number"] or ""
    dated = _DATE_AFTER.search(heading, start)
    end = dated.start() if dated else len(heading)
    return Frame(before=heading[:start], title=heading[start:end], after=heading[end:], number=number)
