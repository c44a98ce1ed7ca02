"""Dates and numbers from front matter, with a problem for each that cannot be read."""

import math
import re
from datetime import date

from msgspec.structs import replace

from fusty.model import DateOrder, Problem, malformed
from fusty.text.credentials import masked
from fusty.text.dates import AmbiguousDateError, BadDateError, order_shown_by, parse_date
from fusty.text.fields import Fields

_LARGEST_NUMBER = 10**9
_QUOTED_CHARACTERS = 40
_DATE_REMEDY = "Write it as YYYY-MM-DD."


class FieldReader:
    """Typed values from front matter. What cannot be read becomes None and a problem."""

    def __init__(self, path: str, fields: Fields) -> None:
        self.path = path
        self.fields = fields
        self.problems: list[Problem] = []

    def complain(self, key: str, cause: str, remedy: str) -> None:
        """Record a problem at a key's line, or at the first line if the key is absent."""
        self.problems.append(malformed(self.path, self.fields.lines.get(key, 1), cause, remedy))

    def day(self, *keys: str) -> date | None:
        """Return the date under the first of these keys that has a value."""
        for key in keys:
            if key not in self.fields.values:
                continue
            text = self.fields.text(key)
            if not text or _is_placeholder(text):
                continue
            try:
                return parse_date(text)
            except BadDateError as error:
                problem = malformed(self.path, self.fields.lines.get(key, 1), f"`{key}`: {error}", _DATE_REMEDY)
                self.problems.append(replace(problem, is_ambiguous_date=isinstance(error, AmbiguousDateError)))
                return None
        return None

    def date_orders(self) -> tuple[DateOrder, ...]:
        """Return the orders of day and month that the dates under any key show."""
        orders = []
        for value in self.fields.values.values():
            if type(value) is str and value[:1].isdigit() and (order := order_shown_by(value)):
                orders.append(order)
        return tuple(orders)

    def number(self, key: str, low: float = -_LARGEST_NUMBER, high: float = _LARGEST_NUMBER) -> float | None:
        """Return the number under a key, if it has one from `low` to `high`."""
        if key not in self.fields.values:
            return None
        text = self.fields.text(key)
        if not text:
            return None
        value = _parse_number(text)
        if low <= value <= high:
            return value
        wanted = f"a number from {low:g} to {high:g}" if high < _LARGEST_NUMBER else "a number"
        self.complain(key, f'`{key}`: "{masked(text)[:_QUOTED_CHARACTERS]}" is not {wanted}', f"Write {wanted}.")
        return None

    def limits(self, names: dict[str, str]) -> dict[str, int]:
        """Return the format's own limits under fusty's names. `names` leads from its names to fusty's."""
        return {ours: int(value) for theirs, ours in names.items() if (value := self.number(theirs)) is not None}


def _is_placeholder(text: str) -> bool:
    """Whether a value is what a template has in place of a date."""
    return "YYYY" in text.upper() or text.startswith(("{", "<"))


def _parse_number(text: str) -> float:
    """Return the number in `0.5`, `0,5`, `50%` or `1,000`. Anything else gives NaN, which lies in no range."""
    digits = text.removesuffix("%").strip()
    has_thousands = re.fullmatch(r"[1-9]\d{0,2}([,_]\d{3})+", digits)
    digits = re.sub("[,_]", "", digits) if has_thousands else digits.replace(",", ".")
    try:
        value = float(digits)
    except ValueError:
        return math.nan
    return value / 100 if text.endswith("%") else value
