"""Gathering what the report shows from the scans, the stored state and git. There is no markup here."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from fusty.delivery.lines import NudgeLine, lines_of
from fusty.delivery.policy import Policy, in_force
from fusty.delivery.wording import Wording
from fusty.history.change_diff import rule_fate
from fusty.history.changes import Change
from fusty.model import Level, Scope, short_id
from fusty.operations.context import contexts_of
from fusty.operations.report import Subject
from fusty.operations.session import Session
from fusty.projects.scopes import throttle_key_of
from fusty.report.changes import former_text, when_text
from fusty.report.context import Namer
from fusty.report.html import view
from fusty.report.html.contexts import context_view, loads_chart
from fusty.report.html.findings import answer_to, answer_word, finding_list
from fusty.report.html.roots import root_part
from fusty.report.terminal import time_text
from fusty.scan import Scan
from fusty.store.state import NudgeRecord, SpokenLine, State

_MOST_NUDGES = 20
_MOST_CHANGES = 30
_GONE = "gone"


def gather_page(subjects: Sequence[Subject], state: State, session: Session) -> view.Page:
    """Return all that the report shows, with the worst project first."""
    gatherer = _Gatherer(state, session, [subject.scan.scope for subject in subjects])
    projects = sorted(map(gatherer.project, subjects), key=_worst_level, reverse=True)
    groups = ((project, group) for project in projects for group in project.findings.groups)
    rows = [view.AttentionRow(project, group) for project, group in groups if group.level > Level.INFO]
    rows.sort(key=lambda row: row.group.level, reverse=True)
    return view.Page(
        today=session.today,
        attention=[row for row in rows if not row.group.answer],
        answered=[row for row in rows if row.group.answer],
        projects=projects,
    )


def _worst_level(project: view.Project) -> int:
    """Return the level of its worst unanswered finding, or less than any level if it has none."""
    return max((group.level for group in project.findings.groups if not group.answer), default=Level.INFO - 1)


def _distinct_names(folders: Sequence[Path]) -> dict[Path, str]:
    """Return each folder's name, with as many of the folders above it as tell it from the others."""
    endings = {folder: [folder.parts[-depth:] for depth in range(1, len(folder.parts) + 1)] for folder in folders}
    uses = Counter(ending for of_folder in endings.values() for ending in of_folder)
    # The last ending is the whole path, which starts with "/" and so is the end of no other.
    shortest = {folder: next(ending for ending in endings[folder] if uses[ending] == 1) for folder in endings}
    return {folder: str(Path(*ending)) for folder, ending in shortest.items()}


class _Gatherer:
    """Gathers the parts of the page that need more than a scan holds."""

    def __init__(self, state: State, session: Session, scopes: Sequence[Scope]) -> None:
        self._state = state
        self._locations = session.locations
        self._today = session.today
        self._now = session.now
        self._wording = Wording(session.locations)
        self._project_names = _distinct_names([scope.path for scope in scopes if not scope.root])
        self._nudges: defaultdict[str, list[tuple[float, NudgeRecord]]] = defaultdict(list)
        for at, nudge in state.nudges():
            self._nudges[nudge.throttle_key].append((at, nudge))

    def project(self, subject: Subject) -> view.Project:
        """Return the part of the page about one project or global root."""
        scan = subject.scan
        scope = scan.scope
        name = partial(self._name_in, scope.path)
        path = self._locations.abbreviate(scope.root.location if scope.root else scope.path)
        throttle_key = throttle_key_of(scope)
        policy = self._policy(scan, throttle_key)
        roots = {snapshot.root.name for snapshot in scan.snapshots}
        changes = [change for change in subject.changes if change.place.root.name in roots]
        shown = sorted(changes, key=lambda change: not change.touches_firm_rule)[:_MOST_CHANGES]
        return view.Project(
            anchor=f"project-{short_id(scope.key)}",
            name=path if scope.root else self._project_names[scope.path],
            path=path,
            is_global=scope.root is not None,
            findings=finding_list(scan, policy, self._wording, name),
            loads=loads_chart(scan.snapshots, name),
            contexts=[context_view(context, name) for context in contexts_of(scan)],
            roots=[root_part(each, self._state.counts(each.root), self._today, name) for each in scan.snapshots],
            changes=[_change_row(change, name) for change in shown],
            changes_left_out=len(changes) - len(shown),
            # From a part of a project, there is no telling whether what a nudge spoke of has gone.
            nudges=list(self._nudge_rows(scan, policy, throttle_key)) if subject.is_whole else [],
        )

    def _policy(self, scan: Scan, throttle_key: str) -> Policy:
        """Return a scope's policy, without the snoozes that have run out since the daemon last looked."""
        throttle = self._state.throttle(throttle_key)
        throttle.answers = {name: answer for name, answer in throttle.answers.items() if in_force(answer, self._now)}
        return Policy(throttle, scan.settings.values, self._now)

    def _name_in(self, project: Path, file: Path) -> str:
        return str(file.relative_to(project)) if file.is_relative_to(project) else self._locations.abbreviate(file)

    def _nudge_rows(self, scan: Scan, policy: Policy, throttle_key: str) -> Iterator[view.NudgeRow]:
        """Yield each line of the project's latest nudges, newest first, with what has become of it."""
        current_lines = {line.id: line for line in lines_of(scan.findings)}
        for at, nudge in reversed(self._nudges[throttle_key][-_MOST_NUDGES:]):
            for position, spoken in enumerate(nudge.lines):
                outcome = _outcome(spoken, current_lines.get(spoken.id), policy)
                when = time_text(at) if position == 0 else ""
                yield view.NudgeRow(when=when, text=spoken.text, outcome=outcome, is_gone=outcome == _GONE)


def _outcome(spoken: SpokenLine, current: NudgeLine | None, policy: Policy) -> str:
    """Return in a word or two what has become of something that a nudge spoke of."""
    if current is None or current.level == Level.INFO:
        return _GONE
    if answer := answer_to(current, policy):
        return answer_word(answer)
    return "still there" if current.size == spoken.size else f"now {current.size:,}"


def _change_row(change: Change, name: Namer) -> view.ChangeRow:
    return view.ChangeRow(
        id=change.id,
        when=when_text(change.origin),
        kind=change.kind,
        file=name(change.place.file),
        title=change.place.title,
        former=former_text(change, name),
        rule_fate=rule_fate(change),
    )
