"""When ARIA's audit logs say that there was an audit."""

import re
from datetime import date, timedelta

from msgspec import Struct

from fusty.model import Problem, malformed
from fusty.text.dates import BadDateError, parse_date
from fusty.text.markdown import outline
from fusty.text.patterns import lazy

DATE_LINE = lazy(r"\s*(?:[-*+]\s+)?\**date\**\s*:\**\s*(.*)", re.IGNORECASE)
NEVER_AUDITED = "no audits yet"


class AuditLog(Struct, frozen=True):
    dates: tuple[tuple[date, int], ...] = ()  # each with its line, the one that counts first
    problems: tuple[Problem, ...] = ()

    @property
    def last(self) -> date | None:
        return self.dates[0][0] if self.dates else None

    def last_by(self, today: date) -> date | None:
        """Return the day of the last audit, passing over future dates, which would switch the trigger off."""
        return next((min(day, today) for day, _ in self.dates if not _is_future(day, today)), None)

    def future_dates(self, today: date) -> list[tuple[date, int]]:
        """Return the dates that have not come yet, each with its line."""
        return [(day, line) for day, line in self.dates if _is_future(day, today)]


def _is_future(day: date, today: date) -> bool:
    # One day ahead is only another time zone.
    return day > today + timedelta(days=1)


def parse_log(path: str, text: str) -> AuditLog:
    """The newest date under Last Audit, in any spelling; failing that, the newest anywhere."""
    literal = outline(text).literal_lines()
    dates, problems, in_last = [], [], False
    for number, line in enumerate(text.split("\n"), 1):
        if number in literal:
            continue
        if line.startswith("## "):
            in_last = "last audit" in line.lower()
        elif (match := DATE_LINE.match(line[:300])) and NEVER_AUDITED not in line.lower():
            try:
                dates.append((in_last, parse_date(match[1]), number))
            except BadDateError as error:
                if in_last:
                    problems.append(malformed(path, number, f"the audit date {error}", "Write it as YYYY-MM-DD."))
    return AuditLog(tuple((day, line) for _, day, line in sorted(dates, reverse=True)), tuple(problems))
