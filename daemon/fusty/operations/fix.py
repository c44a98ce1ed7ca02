"""Carrying out the checks' fixes. `fusty fix`, `review` and a plan's `fix` action all come through here."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.checks.registry import CHECKS, Fix, line_id
from fusty.checks.runner import run_check
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.evidence.snapshot import Snapshot
from fusty.model import Finding
from fusty.operations.changing import Changer
from fusty.scan import Scan
from fusty.settings.validation import unknown
from fusty.text.words import plural

_ID = re.compile(r"[0-9a-f]{8}")


class Repair(Struct, frozen=True):
    """One of a check's fixes, for one of its findings."""

    finding: Finding
    fix: Fix[Any]


class Selection(Struct, frozen=True):
    """What `fusty fix` will mend, and the findings that it leaves because their fix takes a decision."""

    repairs: list[Repair]
    undecided: list[Finding]


def read_findings(changer: Changer) -> Catalogue:
    """Scan this project and the global roots, with any root that the project left behind when it moved."""
    return changer.catalogue(with_left_behind=True)


def select(findings: Sequence[Finding], names: Sequence[str]) -> Selection:
    """Choose the safe fix of every finding, or of those with these ids or checks.

    Giving a finding's own id is a decision about it, so its fix is then taken even if it is not safe.
    """
    for name in names:
        _require_known(name, findings)
    repairs = []
    undecided = []
    for finding in findings:
        if finding.id in names:
            repairs.append(repair_of(finding))
        elif names and not _is_named(finding, names):
            continue
        elif safe := CHECKS[finding.check].safe_fix_of(finding):
            repairs.append(Repair(finding, safe))
        elif finding.fixes:
            undecided.append(finding)
    return Selection(repairs, undecided)


def _is_named(finding: Finding, names: Sequence[str]) -> bool:
    """Whether one of the names is a finding's id, its check, or the id of the line that a nudge gives it."""
    return finding.id in names or finding.check in names or line_id(finding) in names


def _require_known(name: str, findings: Sequence[Finding]) -> None:
    if name in CHECKS:
        if not CHECKS[name].fixes:
            raise UsageError(f"the check `{name}` has no fix", CHECKS[name].remedy)
    elif not any(_is_named(finding, [name]) for finding in findings):
        raise _no_such_finding(name) if _ID.fullmatch(name) else UsageError(unknown("check", name, CHECKS))


def _no_such_finding(name: str) -> UsageError:
    return UsageError(f"no finding here has the id {name}", "It may be fixed, or in another project; see `fusty why`.")


def finding_with_id(catalogue: Catalogue, finding_id: str) -> Finding:
    """Return the finding that an id stands for, or refuse the id."""
    if finding := catalogue.finding(finding_id):
        return finding
    raise _no_such_finding(finding_id)


def repair_of(finding: Finding, fix_name: str = "") -> Repair:
    """Return the named fix of a finding. With no name: its safe fix, or else its only one."""
    check = CHECKS[finding.check]
    fixes = check.fixes_of(finding)
    if not fixes:
        raise UsageError(f"the finding {finding.id} ({finding.check}) has no fix", finding.remedy)
    if fix_name:
        chosen = next((fix for fix in fixes if fix.name == fix_name), None)
    else:
        chosen = fixes[0] if len(fixes) == 1 else check.safe_fix_of(finding)
    if chosen is None:
        cause = f"has no fix called `{fix_name}`" if fix_name else "has several fixes"
        choices = ", ".join(f"`{fix.name}`" for fix in fixes)
        raise UsageError(
            f"the finding {finding.id} {cause}", f"Pick in `fusty review`, or as a plan's `name`: {choices}."
        )
    return Repair(finding, chosen)


def by_fix(findings: Sequence[Finding]) -> list[list[Repair]]:
    """Return, for each fix that some of one check's findings have, the repairs that it would make."""
    grouped: dict[str, list[Repair]] = {}
    for finding in findings:
        for fix in CHECKS[finding.check].fixes_of(finding):
            grouped.setdefault(fix.name, []).append(Repair(finding, fix))
    return list(grouped.values())


class Repairer:
    """Adds repairs to drafts. A finding keeps no object, so each check is asked once more for what it held."""

    def __init__(self, scans: Sequence[Scan], today: date) -> None:
        self._today = today
        self._snapshots = {
            (str(snapshot.root.path), snapshot.root.name): snapshot for scan in scans for snapshot in scan.snapshots
        }
        self._subjects: dict[tuple[Snapshot, str], dict[str, object]] = {}

    def draft(self, repairs: Sequence[Repair]) -> Draft:
        """Return one change that makes all of these repairs."""
        labels = {repair.fix.label for repair in repairs}
        title = labels.pop() if len(labels) == 1 else f"fix {plural(len(repairs), 'finding')}"
        draft = Draft(title[0].upper() + title[1:])
        # From the bottom up, so that entries which each move to the top of their file keep their order.
        for repair in reversed(repairs):
            self.add(draft, repair)
        return draft

    def add(self, draft: Draft, repair: Repair) -> None:
        """Add one repair to a draft."""
        finding = repair.finding
        snapshot = self._snapshots[finding.root, finding.root_name]
        key = (snapshot, finding.check)
        if key not in self._subjects:
            held = run_check(CHECKS[finding.check], snapshot, self._today)
            self._subjects[key] = {item.finding.id: item.subject for item in held}
        repair.fix.edit(draft, snapshot, self._subjects[key][finding.id])
