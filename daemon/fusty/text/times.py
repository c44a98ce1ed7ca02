"""Reading a time that a person gives: a date, a date and a time of day, or a while ago."""

import contextlib
from datetime import date, datetime, time

from fusty.text.patterns import lazy

_WHILE_AGO = lazy(
    r"(?P<number>\d{1,4}(?:\.\d+)?) ?"
    r"(?P<unit>s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?|y|years?)(?: ago)?"
)
_DATE = lazy(r"\d{4}-\d\d-\d\d")
_SECONDS_BY_INITIAL = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}


def moment_of(text: str, now: float, *, time_of_day: time = time.min) -> float | None:
    """Return the timestamp that a text stands for, or None if it is no time. A bare date is taken at `time_of_day`."""
    text = text.strip()
    if ago := _WHILE_AGO.fullmatch(text.lower()):
        return max(now - float(ago["number"]) * _SECONDS_BY_INITIAL[ago["unit"][0]], 0)
    with contextlib.suppress(ValueError, OverflowError):
        if _DATE.fullmatch(text):
            return max(datetime.combine(date.fromisoformat(text), time_of_day).timestamp(), 0)
        if _DATE.match(text):
            return max(datetime.fromisoformat(text).timestamp(), 0)
    return None
