"""When ARIA's audit logs say that there was an audit."""

import re
from datetime import date, timedelta

from msgspec import Struct

from fusty.model import Problem, malformed
from fusty.text.dates import BadDateError, parse_date
from fusty.text.markdown import outline
from fusty.text.patterns import lazy

NEVER_AUDITED = "no audits yet"  # what a new log has in place of a date
_DATE_LINE = lazy(r"\s*(?:[-*+]\s+)?\**date\**\s*:\**\s*(.*)", re.IGNORECASE)
_LONGEST_DATE_LINE = 300


class AuditDate(Struct, frozen=True):
    """A date that a log gives for an audit."""

    day: date
    line: int
    is_under_last_audit: bool

    def is_future(self, today: date) -> bool:
        """Whether it has not come yet. One day ahead is only another time zone."""
        return self.day > today + timedelta(days=1)


class AuditLog(Struct, frozen=True):
    """The dates in a log. The first is the one that counts: the newest under Last Audit, or else the newest of all."""

    dates: tuple[AuditDate, ...] = ()
    problems: tuple[Problem, ...] = ()

    @property
    def last(self) -> date | None:
        """The day of the last audit as the log gives it, for callers that do not know today's date."""
        return self.dates[0].day if self.dates else None

    def last_by(self, today: date) -> date | None:
        """Return the day of the last audit, passing over future dates, which would switch the trigger off."""
        return next((min(logged.day, today) for logged in self.dates if not logged.is_future(today)), None)


def date_text(line: str) -> str | None:
    """Return what follows the label of a `Date:` line, however that is marked up, or None for any other line."""
    match = _DATE_LINE.match(line[:_LONGEST_DATE_LINE])
    return match[1] if match else None


def parse_log(path: str, text: str) -> AuditLog:
    """Parse a log's dates, in any spelling. One that cannot be read is a problem only under Last Audit."""
    literal = outline(text).literal_lines()
    dates = []
    problems = []
    under_last_audit = False
    for number, line in enumerate(text.split("\n"), 1):
        if number in literal:
            continue
        if line.startswith("## "):
            under_last_audit = "last audit" in line.lower()
        written = date_text(line)
        if written is None or NEVER_AUDITED in line.lower():
            continue
        try:
            dates.append(AuditDate(parse_date(written), number, under_last_audit))
        except BadDateError as error:
            if under_last_audit:
                problems.append(malformed(path, number, f"the audit date {error}", "Write it as YYYY-MM-DD."))
    dates.sort(key=lambda logged: (logged.is_under_last_audit, logged.day, logged.line), reverse=True)
    return AuditLog(tuple(dates), tuple(problems))
