"""The scores and dates by which a lesson decays, where a memory or an entry of a log gives them as fields."""

import re
from datetime import date

from msgspec import Struct

from fusty.text.dates import date_or_none
from fusty.text.markdown import outline
from fusty.text.patterns import lazy

_FIELD = lazy(
    r"[\s>*_+-]{0,12}(?P<key>confidence|importance|decay[ _]days|created(?:[ _]at)?|date|renewed(?:[ _]at)?)"
    r"[*_]{0,2}:[*_]{0,2}\s+(?P<value>\S.*)",
    re.IGNORECASE,
)
_NUMBER = lazy(r"[\"']?(\d{1,6}(?:\.\d+)?)(%| ?/ ?10)?[\"']?\s*")
_HIGHEST_IMPORTANCE = 10

Field = tuple[int, str, str]  # its line, the first word of its key, and its value


class Scores(Struct, frozen=True, kw_only=True):
    """What one entry says of itself. What it leaves out, or gives in a form that cannot be read, is None."""

    confidence: float | None
    importance: float | None
    decay_days: float | None
    created: date | None
    renewed: date | None


def score_fields(path: str, text: str) -> tuple[Field, ...]:
    """Return a file's lines that give a score or a date, outside code. Without any confidence they mean nothing."""
    if "onfidence" not in text:
        return ()
    literal = outline(text).literal_lines()
    matches = ((number, _FIELD.fullmatch(line)) for number, line in enumerate(text.split("\n"), 1))
    return tuple(
        (number, re.split("[ _]", match["key"].lower())[0], match["value"])
        for number, match in matches
        if match and number not in literal
    )


def scores_between(fields: tuple[Field, ...], first: int, last: int) -> Scores | None:
    """Return the scores on some lines, or None if one of them is there and cannot be read."""
    values = {key: value for line, key, value in fields if first <= line <= last}
    numbers = {key: _number(key, values[key]) for key in ("confidence", "importance", "decay") if key in values}
    days = {key: date_or_none(values[key]) for key in ("created", "date", "renewed") if key in values}
    if None in numbers.values() or None in days.values():
        return None
    return Scores(
        confidence=numbers.get("confidence"),
        importance=numbers.get("importance"),
        decay_days=numbers.get("decay"),
        created=days.get("created") or days.get("date"),
        renewed=days.get("renewed"),
    )


def _number(key: str, text: str) -> float | None:
    """Return a confidence from 0 to 1, an importance from 0 to 10, or a number of days."""
    match = _NUMBER.fullmatch(text)
    if not match:
        return None
    value = float(match[1])
    if key == "decay":
        return value
    if match[2]:
        share = value / (100 if match[2] == "%" else 10)
    elif key == "confidence" or ("." in match[1] and value <= 1):
        share = value
    else:
        return value
    return share if key == "confidence" else share * _HIGHEST_IMPORTANCE
