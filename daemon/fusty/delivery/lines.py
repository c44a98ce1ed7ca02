"""From findings to lines, the unit that is throttled, delivered and answered."""

from collections.abc import Iterable

from msgspec import Struct

from fusty.checks import CHECKS, LOSS
from fusty.model import Finding, Level, short_id


class NudgeLine(Struct, frozen=True):
    id: str
    level: Level
    size: int
    findings: tuple[Finding, ...]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def check(self) -> str:
        return self.first.check

    @property
    def is_loss(self) -> bool:
        return self.check == LOSS


def line_id(finding: Finding) -> str:
    if CHECKS[finding.check].rolled:
        return short_id(finding.root_name, finding.check, finding.wording_key)
    return finding.id


def size_of(finding: Finding) -> int:
    """An age is not a size: it would speak again every time a quarter more of it had passed."""
    return (finding.value or 0) if CHECKS[finding.check].sized else 0


def lines_of(findings: Iterable[Finding]) -> list[NudgeLine]:
    """Worst first."""
    groups: dict[str, list[Finding]] = {}
    rolled: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in findings:
        if (kind := (finding.root_name, finding.check, finding.wording_key)) in rolled:
            rolled[kind].append(finding)
        elif finding.check in CHECKS:  # otherwise another release stored it
            group = groups[line_id(finding)] = [finding]
            if CHECKS[finding.check].rolled:
                rolled[kind] = group
    lines = [_line(name, group) for name, group in groups.items()]
    return sorted(lines, key=lambda line: (-line.level, not line.is_loss))


def _line(name: str, group: list[Finding]) -> NudgeLine:
    first, level = group[0], max(finding.level for finding in group)
    if not CHECKS[first.check].rolled:
        return NudgeLine(name, level, size_of(first), (first,))
    counted = tuple(finding for finding in group if finding.level or not level)
    if first.check == "archive-candidate" and 0 < (first.limit or 0) <= len(counted):
        level = max(level, Level.NOTICE)
    return NudgeLine(name, level, len(counted), counted)
