"""Dates as people write them."""

from datetime import date, datetime, timedelta

from fusty.model import DateOrder
from fusty.text.patterns import lazy

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = _MONTH_NAMES.split()
_CHARACTERS_READ = 80
_CHARACTERS_QUOTED = 40
_DECORATION = "*_`\"'[]"

# 2026-03-04T23:30:00+01:00
_ZONED = lazy(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+ ?(?:Z|[+-]\d\d(?::?\d\d)?)")
# 2026-03-04, 2026/3/4 or 20260304
_YEAR_FIRST = lazy(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)|(\d{4})(\d\d)(\d\d)(?!\d)")
# 24.03.2026 or 3/24/2026
_YEAR_LAST = lazy(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})(?!\d)")
# wednesday, 4th march 2026
_DAY_MONTH = lazy(
    r"(?:[a-z]+,? )?(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?[ -](?P<month>[a-z]{3,9})\.?,?[ -](?P<year>\d{4})(?!\d)"
)
# wed, mar 4, 2026
_MONTH_DAY = lazy(r"(?:[a-z]+,? )??(?P<month>[a-z]{3,9})\.? (?P<day>\d{1,2})(?:st|nd|rd|th)?,? (?P<year>\d{4})(?!\d)")


class BadDateError(ValueError):
    """A text is no date. The message says why, in a form that follows the name of the field."""


class AmbiguousDateError(BadDateError):
    """Either of two numbers could be the month."""


def parse_date(text: str) -> date:
    """Return the date that the text starts with. A timestamp with a zone gives the local calendar day."""
    bare = text[:_CHARACTERS_READ].strip().strip(_DECORATION)
    try:
        if day := _leading_date(" ".join(bare.split())):
            return day
        fault = "is not a date"
    except AmbiguousDateError:
        raise AmbiguousDateError(f"{_quoted(text)} is ambiguous: the day or the month could come first") from None
    except (ValueError, OverflowError):
        fault = "is not a day in the calendar"
    raise BadDateError(f"{_quoted(text)} {fault}")


def _quoted(text: str) -> str:
    return f'"{text.strip()[:_CHARACTERS_QUOTED]}"'


def order_shown_by(text: str) -> DateOrder | None:
    """Return the order of the date that the text starts with, if its year comes last and only one order fits."""
    match = _YEAR_LAST.match(text)
    if not match or match[1].lstrip("0") == match[2].lstrip("0") or not date_or_none(text):
        return None
    return DateOrder.DAY_FIRST if int(match[1]) > len(_MONTHS) else DateOrder.MONTH_FIRST


def with_year_first(line: str, order: DateOrder) -> str:
    """Return a line with its first date that ends in a year rewritten as YYYY-MM-DD."""
    template = r"\3-\2-\1" if order is DateOrder.DAY_FIRST else r"\3-\1-\2"
    return _YEAR_LAST.sub(template, line, count=1)


def _leading_date(text: str) -> date | None:
    """Return None for a text in no known form, and raise ValueError for a day that does not exist."""
    if match := _ZONED.match(text):
        return datetime.fromisoformat(match[0]).astimezone().date()
    if match := _YEAR_FIRST.match(text):
        year, month, day = (int(number) for number in match.groups() if number)
        return date(year, month, day)
    if match := _YEAR_LAST.match(text):
        first, second, year = map(int, match.groups())
        month, day = sorted((first, second))
        if month != day and day <= len(_MONTHS):
            raise AmbiguousDateError
        return date(year, month, day)
    if match := _DAY_MONTH.match(text.lower()) or _MONTH_DAY.match(text.lower()):
        return date(int(match["year"]), _month_number(match["month"]), int(match["day"]))
    return None


def _month_number(name: str) -> int:
    """Return the number of the month whose name starts this way."""
    for number, month in enumerate(_MONTHS, 1):
        if month.startswith(name):
            return number
    raise ValueError(name)


def date_or_none(text: str) -> date | None:
    """Return the date that the text starts with, or None if it starts with none."""
    try:
        return parse_date(text)
    except BadDateError:
        return None


def months_before(day: date, months: int) -> date:
    """Return the same day so many calendar months earlier. The 31st becomes the last day of a shorter month."""
    year, months_into_year = divmod(day.year * 12 + day.month - 1 - months, 12)
    if year < date.min.year:
        return date.min
    first = date(year, months_into_year + 1, 1)
    same_day = first + timedelta(days=day.day - 1)
    if same_day.month == first.month:
        return same_day
    return same_day.replace(day=1) - timedelta(days=1)
