"""What every format reads the same way: ignore comments, sections, keys, dates and scores."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date

from fusty.model import Ignore, Problem, ProblemKind
from fusty.text.dates import BadDateError, parse_date
from fusty.text.frontmatter import Fields
from fusty.text.markdown import Heading, Outline, last_filled
from fusty.text.patterns import lazy

_IGNORE = lazy(r"fusty:\s*ignore(-file)?((?:[ \t,]+[a-z]+(?:-[a-z]+)*)*)")
_STATUS_WORDING = lazy(
    r"(?:[:(—–]|\s-|\bis|\bare|\bstill)[\s*]{0,4}(?:pending|in progress|blocked)\b"
    r"|\b(?:waiting (?:on|for)|awaiting) (?:review|approval|merge|a reply|feedback)|\bnot yet (?:merged|done)",
    re.IGNORECASE,
)


def ignores(outline: Outline) -> tuple[Ignore, ...]:
    return tuple(
        Ignore(tuple(match[2].replace(",", " ").split()), line, bool(match[1]))
        for remark, line in outline.comment_texts
        if (match := _IGNORE.search(remark))
    )


def status_lines(text: str, outline: Outline) -> tuple[int, ...]:
    if not _STATUS_WORDING.search(text):
        return ()
    literal = outline.literal_lines()
    lines = enumerate(text.split("\n"), 1)
    return tuple(number for number, line in lines if number not in literal and _STATUS_WORDING.search(line))


def sections(heads: Iterable[Heading], stops: Iterable[int], lines: list[str]) -> Iterator[tuple[Heading, int, str]]:
    """Each heading with its last line and its key. It runs up to the next heading or stop."""
    heads = sorted(heads, key=lambda heading: heading.line)
    ends = sorted({*(heading.line for heading in heads), *stops, len(lines) + 1})
    seen: Counter[str] = Counter()
    for heading in heads:
        end = last_filled(lines, heading.line, ends[bisect_right(ends, heading.line)] - 1)
        yield heading, end, unique_key(heading.title, seen)


def unique_key(title: str, seen: Counter[str]) -> str:
    seen[title] += 1
    return title if seen[title] == 1 else f"{title} #{seen[title]}"


def malformed(path: str, line: int | None, cause: str, remedy: str) -> Problem:
    return Problem(ProblemKind.MALFORMED, path, line, cause, remedy)


def unclosed_fence(path: str, lines: list[str], outline: Outline, header: re.Pattern[str]) -> list[Problem]:
    """A fence that is never closed turns every entry below it into code."""
    if not outline.code:
        return []
    first, last = outline.code[-1]
    fences = ("```", "~~~")
    if not lines[first - 1].startswith(fences) or (last > first and lines[last - 1].lstrip().startswith(fences)):
        return []
    if not any(header.match(line) for line in lines[first:last]):
        return []
    return [malformed(path, first, "a code fence is never closed, so it hides the entries below", "Close it.")]


class FieldReader:
    """Typed values from front matter. What cannot be read becomes None and a problem."""

    def __init__(self, path: str, fields: Fields) -> None:
        self.path = path
        self.fields = fields
        self.problems: list[Problem] = []

    def complain(self, key: str, cause: str, remedy: str) -> None:
        self.problems.append(malformed(self.path, self.fields.lines.get(key, 1), cause, remedy))

    def day(self, *keys: str) -> date | None:
        """The first of these keys that has a value."""
        values = self.fields.values
        for key in keys:
            if key in values and (text := self.fields.text(key)):
                if "YYYY" in text.upper() or text.startswith(("{", "<")):
                    continue  # a template's placeholder
                try:
                    return parse_date(text)
                except BadDateError as error:
                    self.complain(key, f"`{key}`: {error}", "Write it as YYYY-MM-DD.")
                    return None
        return None

    def number(self, key: str, low: float = -(10**9), high: float = 10**9) -> float | None:
        if key not in self.fields.values or not (text := self.fields.text(key)):
            return None
        digits = text.removesuffix("%").strip()
        grouped = re.fullmatch(r"[1-9]\d{0,2}([,_]\d{3})+", digits)
        try:
            value = float(re.sub("[,_]", "", digits) if grouped else digits.replace(",", "."))
        except ValueError:
            value = math.nan
        value /= 100 if text.endswith("%") else 1
        if low <= value <= high:
            return value
        wanted = f"a number from {low:g} to {high:g}" if high < 10**9 else "a number"
        self.complain(key, f'`{key}`: "{text[:40]}" is not {wanted}', f"Write {wanted}.")
        return None

    def limits(self, names: dict[str, str]) -> dict[str, int]:
        """The format's own limits under fusty's names for them."""
        return {ours: int(value) for theirs, ours in names.items() if (value := self.number(theirs)) is not None}
