"""Dates as people write them."""

from datetime import date, datetime

from fusty.text.patterns import lazy

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = _MONTH_NAMES.split()
_YEAR_FIRST = lazy(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)|(\d{4})(\d\d)(\d\d)(?!\d)")
_YEAR_LAST = lazy(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})(?!\d)")
_DAY_MONTH = lazy(r"(?:[a-z]+,? )?(\d{1,2})(?:st|nd|rd|th|\.)?[ -]([a-z]{3,9})\.?,?[ -](\d{4})(?!\d)")
_MONTH_DAY = lazy(r"(?:[a-z]+,? )??([a-z]{3,9})\.? (\d{1,2})(?:st|nd|rd|th)?,? (\d{4})(?!\d)")
_ZONED = lazy(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+ ?(?:Z|[+-]\d\d(?::?\d\d)?)")


class BadDateError(ValueError):
    """Its text says why, in a form that follows the name of the field."""


def parse_date(text: str) -> date:
    """The date that the text starts with. A timestamp with a zone gives the local calendar day."""
    shown = text.strip()[:40]
    text = " ".join(text[:80].strip().strip("*_`\"'[]").split())
    try:
        if zoned := _ZONED.match(text):
            return datetime.fromisoformat(zoned[0]).astimezone().date()
        if match := _YEAR_FIRST.match(text):
            return date(*(int(part) for part in match.groups() if part))
        if match := _YEAR_LAST.match(text):
            first, second, year = map(int, match.groups())
            if first != second and max(first, second) <= 12:
                raise BadDateError(f'"{shown}" is ambiguous: the day or the month could come first')
            return date(year, min(first, second), max(first, second))
        if match := _DAY_MONTH.match(text.lower()):
            return date(int(match[3]), _month(match[2]), int(match[1]))
        if match := _MONTH_DAY.match(text.lower()):
            return date(int(match[3]), _month(match[1]), int(match[2]))
    except BadDateError:
        raise
    except (ValueError, OverflowError):
        raise BadDateError(f'"{shown}" is not a day in the calendar') from None
    raise BadDateError(f'"{shown}" is not a date')


def _month(name: str) -> int:
    return next((number for number, month in enumerate(_MONTHS, 1) if month.startswith(name)), 0)


def date_or_none(text: str) -> date | None:
    try:
        return parse_date(text)
    except BadDateError:
        return None


def months_before(day: date, months: int) -> date:
    """Calendar months; the 31st becomes the last day of a shorter month."""
    year, month = divmod(day.year * 12 + day.month - 1 - months, 12)
    if year < 1:
        return date.min
    for number in range(day.day, 28, -1):
        try:
            return date(year, month + 1, number)
        except ValueError:
            continue
    return date(year, month + 1, min(day.day, 28))
