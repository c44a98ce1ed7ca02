"""`fusty review`: which findings are left to go through, and what the person has said about the others."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.checks.registry import CHECKS
from fusty.delivery.lines import NudgeLine
from fusty.model import Finding, Level, Tool
from fusty.operations import answers
from fusty.operations.changing import Changer
from fusty.operations.project_status import ProjectLine, ProjectStatus, line_alone, statuses_for
from fusty.operations.targets import existing
from fusty.scan import Scan
from fusty.text.credentials import masked

_EXCERPT_LINES = 12


class Offer(Struct, frozen=True):
    """Something that one key does about a line."""

    key: str
    label: str
    run: Callable[[], object]
    tool: Tool | None = None


class Remaining(Struct, frozen=True):
    """The lines that are left, worst first."""

    lines: list[ProjectLine]
    can_nudge: bool  # False once only minor points are left


class WaitingAudit(Struct, frozen=True):
    """A root that can be audited, and how many items wait in it."""

    root: Path
    waiting: int


class ExcerptLine(Struct, frozen=True):
    """A line of a knowledge file."""

    number: int
    text: str


class Review:
    """One walk through the findings under a path, or in the current folder."""

    def __init__(self, changer: Changer, path: Path | None) -> None:
        self._changer = changer
        changer.sitting = os.urandom(4).hex()
        self._session = changer.session
        self._path = path
        self._statuses: list[ProjectStatus] = []
        # Lines are remembered by their scope's key and their id.
        self._passed: set[tuple[str, str]] = set()
        self._one_by_one: set[tuple[str, str]] = set()
        self._audited_roots: set[str] = set()

    @property
    def passed_any(self) -> bool:
        """Whether the person has skipped or answered any line, instead of fixing it."""
        return bool(self._passed)

    def remaining(self) -> Remaining:
        """Scan afresh and return what is left. Call it after every step, since one fix often settles several lines."""
        self._statuses = statuses_for(self._session, self._path)
        self._changer.track(status.scan.scope for status in self._statuses)
        within = existing(self._path) if self._path else None
        lines = [ProjectLine(status, line) for status in self._statuses for line in status.lines]
        lines = [item for item in lines if self._is_open(item) and _is_within(item.line, within)]
        steps = []
        can_nudge = False
        for item in sorted(lines, key=lambda item: -item.line.level):
            for step in self._steps_of(item):
                steps.append(step)
                can_nudge |= item.line.level > Level.INFO
        return Remaining(steps, can_nudge)

    def _is_open(self, item: ProjectLine) -> bool:
        line = item.line
        answered = item.status.policy.throttle.answers
        if line.id in answered or line.check in answered or _name_of(item) in self._passed:
            return False
        asks_for_audit = Tool.AUDIT in CHECKS[line.check].tools
        return not (asks_for_audit and line.first.root in self._audited_roots)

    def _steps_of(self, item: ProjectLine) -> list[ProjectLine]:
        """Return the line or, if it is being taken one by one, each of its findings that is left."""
        if _name_of(item) not in self._one_by_one:
            return [item]
        steps = [ProjectLine(item.status, line_alone(finding)) for finding in item.line.findings]
        return [step for step in steps if _name_of(step) not in self._passed]

    def skip(self, item: ProjectLine) -> None:
        """Leave the line as it is, and do not show it again in this review."""
        self._passed.add(_name_of(item))

    def snooze(self, item: ProjectLine) -> None:
        """Keep the line quiet for as long as its project's settings say."""
        self.skip(item)
        until = self._session.now + item.status.policy.settings.snooze_days * answers.SECONDS_A_DAY
        answers.record(self._session.refresher, [item], until=until)

    def accept(self, item: ProjectLine) -> None:
        """Keep the line quiet until it gets worse."""
        self.skip(item)
        answers.record(self._session.refresher, [item], until=None)

    def take_one_by_one(self, item: ProjectLine) -> None:
        """Show each of the line's findings by itself from now on."""
        self._one_by_one.add(_name_of(item))

    def run_offer(self, item: ProjectLine, offer: Offer) -> None:
        """Do what was offered. After an audit, the root's other calls for one are settled too."""
        offer.run()
        if offer.tool is Tool.AUDIT:
            self._audited_roots.add(item.line.first.root)

    def audits_to_offer(self) -> Iterator[WaitingAudit]:
        """Yield each root's audit once, since one that is not due yet may still be wanted."""
        snapshots = [snapshot for status in self._statuses for snapshot in status.scan.snapshots]
        for snapshot in snapshots:
            root = snapshot.root.path
            waiting = snapshot.parsed.waiting_for_audit()
            if waiting is None or str(root) in self._audited_roots:
                continue
            if waiting or self._path:
                self._audited_roots.add(str(root))
                yield WaitingAudit(root, waiting)

    def excerpt(self, scan: Scan, finding: Finding) -> list[ExcerptLine]:
        """Return the start of the entry that a finding is about, or else its line with one on each side."""
        snapshot = scan.snapshot_of(finding)
        if not finding.line or not snapshot:
            return []
        item = Catalogue([scan], self._session.folder).at(finding)
        if item and item.entry.line == finding.line:
            first = finding.line
            last = min(item.entry.end, finding.line + _EXCERPT_LINES)
        else:
            first = max(finding.line - 1, 1)
            last = finding.line + 1
        lines = masked(snapshot.text_of(finding.path)).split("\n")
        return [ExcerptLine(number, text) for number, text in enumerate(lines[first - 1 : last], first)]


def _name_of(item: ProjectLine) -> tuple[str, str]:
    return item.status.record.scope.key, item.line.id


def _is_within(line: NudgeLine, path: Path | None) -> bool:
    """Whether any of the line's findings lies under the path. With no path, every line does."""
    return path is None or any(Path(finding.root, finding.path).is_relative_to(path) for finding in line.findings)
