"""When ARIA's audit logs say that there was an audit."""

import re
from datetime import date

from msgspec import Struct

from fusty.formats.common import malformed
from fusty.model import Problem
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
