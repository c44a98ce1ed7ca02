"""`check --since`: what is new, worse or lost, compared with the same check of an earlier commit."""

from collections.abc import Iterator
from datetime import date

from fusty.checks.registry import Tag, has_tag
from fusty.history.sides import both_sides
from fusty.history.since_losses import lost_between
from fusty.model import Finding
from fusty.projects.scopes import Target
from fusty.scan import Scan, Scanner


def changes_since(revision: str, scanner: Scanner, target: Target, today: date) -> Scan:
    """Return a scan of the target's tracked files, with only the findings that a commit did not have as badly."""
    with both_sides(revision, scanner, target, today) as sides:
        if sides.commit is None:  # the first commit has nothing to be worse than
            return sides.in_work_tree([])
        lost = lost_between(sides.then, sides.now, sides.now_repository)
        worse = _new_or_worse(sides.now.findings, sides.then.findings)
        return sides.in_work_tree([*lost, *(finding for finding in worse if not sides.is_in_submodule(finding))])


def _new_or_worse(now: list[Finding], then: list[Finding]) -> Iterator[Finding]:
    before = {finding.id: finding for finding in then}
    ids = {finding.id for finding in now}
    # A file that was moved or renamed takes its old findings with it.
    moved = {(finding.check, finding.key, finding.message) for finding in then if finding.id not in ids}
    for finding in now:
        if has_tag(finding.check, Tag.MOVES_WITH_HISTORY):
            continue
        if old := before.get(finding.id):
            if _is_worse(finding, old):
                yield finding
        elif (finding.check, finding.key, finding.message) not in moved:
            yield finding


def _is_worse(finding: Finding, old: Finding) -> bool:
    """Whether a finding's level has risen, or its value has grown for a reason other than age."""
    grew = not has_tag(finding.check, Tag.VALUE_IS_AGE) and (finding.value or 0) > (old.value or 0)
    return grew or finding.level > old.level
