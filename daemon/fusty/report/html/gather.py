"""Gathering what the report shows from the scans, the stored state and git. There is no markup here."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.delivery.lines import NudgeLine, lines_of
from fusty.delivery.wording import Wording
from fusty.evidence.snapshot import Snapshot
from fusty.history.change_diff import rule_fate
from fusty.history.changes import Change
from fusty.model import Finding, Level, short_id
from fusty.operations.context import contexts_of
from fusty.projects.scopes import throttle_key_of
from fusty.report.changes import former_text, when_text
from fusty.report.context import Namer
from fusty.report.growth import series_of
from fusty.report.html import view
from fusty.report.html.charts import Amount, Stack, bar_chart, line_chart
from fusty.report.html.contexts import context_view
from fusty.report.terminal import counts_text, finding_text, time_text
from fusty.scan import Scan
from fusty.store.state import Answer, SpokenLine, State
from fusty.system.locations import Locations

_AGE_BANDS = (
    view.AgeBand("under a month", "age0"),
    view.AgeBand("1–3 months", "age1"),
    view.AgeBand("3–6 months", "age2"),
    view.AgeBand("6–12 months", "age3"),
    view.AgeBand("over a year", "age4"),
    view.AgeBand("unknown", "age5"),
)
_UNKNOWN_AGE = _AGE_BANDS[-1]
_DAYS_BETWEEN_BANDS = (30, 90, 182, 365)
_MOST_TYPES = 10
_MOST_NUDGES = 20
_MOST_CHANGES = 30
_FEWEST_FINDINGS_TO_FILTER = 4
_CHARACTERS_PER_TOKEN = 4


class _ScanStatus(Struct, frozen=True, kw_only=True):
    """A scan, with the lines that its findings make and the person's answers to them."""

    scan: Scan
    throttle_key: str
    lines: list[NudgeLine]
    answers: dict[str, Answer]

    def worst_level(self) -> int:
        """Return the level of its worst line, or less than any level if it has none."""
        return max((line.level for line in self.lines), default=Level.INFO - 1)

    def answer_to(self, line: NudgeLine | SpokenLine) -> view.Outcome | None:
        """Return how the person answered this line or its whole check, if they did."""
        answer = self.answers.get(line.id) or self.answers.get(line.check)
        if answer is None:
            return None
        return view.Outcome.SNOOZED if answer.kind == "snooze" else view.Outcome.ACCEPTED


def gather_page(
    scans: Sequence[Scan], changes: Mapping[str, list[Change]], state: State, locations: Locations, today: date
) -> view.Page:
    """Return all that the report shows about these scans, with the worst project first. `changes` are by scope."""
    gatherer = _Gatherer(state, locations, today)
    statuses = [gatherer.status_of(scan) for scan in scans if scan.snapshots or scan.findings]
    attention = [row for status in statuses for row in gatherer.attention_rows(status)]
    attention.sort(key=lambda row: (row.answer is not None, -row.level))
    statuses.sort(key=_ScanStatus.worst_level, reverse=True)
    return view.Page(
        today=today,
        root_count=sum(len(scan.snapshots) for scan in scans),
        attention=attention,
        projects=[gatherer.project(status, changes[status.scan.scope.key]) for status in statuses],
    )


class _Gatherer:
    """Gathers the parts of the page that need more than a scan holds."""

    def __init__(self, state: State, locations: Locations, today: date) -> None:
        self._state = state
        self._locations = locations
        self._today = today
        self._wording = Wording(locations)
        self._nudges = state.nudges()

    def status_of(self, scan: Scan) -> _ScanStatus:
        """Return the scan with its lines and their answers."""
        throttle_key = throttle_key_of(scan.scope)
        answers = self._state.throttle(throttle_key).answers
        return _ScanStatus(scan=scan, throttle_key=throttle_key, lines=lines_of(scan.findings), answers=answers)

    def attention_rows(self, status: _ScanStatus) -> Iterator[view.AttentionRow]:
        """Yield a row for each line that could be a nudge."""
        for line in status.lines:
            if line.level == Level.INFO:
                continue
            yield view.AttentionRow(
                level=line.level,
                text=self._wording.text(line) if len(line.findings) > 1 else finding_text(line.first),
                project_name=status.scan.scope.path.name,
                anchor=_anchor(line.first.root, line.first.root_name),
                answer=status.answer_to(line),
            )

    def project(self, status: _ScanStatus, changes: list[Change]) -> view.Project:
        """Return the part of the page about one scan."""
        scan = status.scan
        name = partial(self._name_in, scan.scope.path)
        roots = {snapshot.root.name for snapshot in scan.snapshots}
        changes = [change for change in changes if change.place.root.name in roots]
        shown = sorted(changes, key=lambda change: not change.touches_firm_rule)[:_MOST_CHANGES]
        return view.Project(
            name=scan.scope.path.name,
            path=self._locations.abbreviate(scan.scope.path),
            roots=[self._root_card(scan, snapshot) for snapshot in scan.snapshots],
            contexts=[context_view(context, name) for context in contexts_of(scan)],
            unread=_unread_card(scan),
            changes=[self._change_row(change, name) for change in shown],
            changes_left_out=len(changes) - len(shown),
            nudges=list(self._nudge_rows(status)),
        )

    def _name_in(self, project: Path, file: Path) -> str:
        return str(file.relative_to(project)) if file.is_relative_to(project) else self._locations.abbreviate(file)

    def _change_row(self, change: Change, name: Namer) -> view.ChangeRow:
        return view.ChangeRow(
            id=change.id,
            when=when_text(change.origin),
            kind=change.kind,
            file=name(change.place.file),
            title=change.place.title,
            former=former_text(change, name),
            rule_fate=rule_fate(change),
        )

    def _root_card(self, scan: Scan, snapshot: Snapshot) -> view.RootCard:
        root = snapshot.root
        growth = series_of(snapshot, self._state.counts(root), self._today)
        root_name = root.name
        findings = [finding for finding in scan.findings if finding.root_name == root_name]
        return view.RootCard(
            anchor=_anchor(str(root.path), root_name),
            title=_root_title(snapshot, self._locations),
            format=root.format,
            counts=counts_text(snapshot.parsed.counts),
            growth=[line_chart(series) for series in growth],
            ages=_ages_chart(snapshot, self._today),
            loads=_loads_chart(snapshot),
            findings=_finding_list(findings) if findings else None,
        )

    def _nudge_rows(self, status: _ScanStatus) -> Iterator[view.NudgeRow]:
        """Yield each line of the project's latest nudges, newest first, with what has become of it."""
        nudges = [(at, nudge) for at, nudge in self._nudges if nudge.throttle_key == status.throttle_key]
        current_lines = {line.id: line for line in status.lines}
        for at, nudge in reversed(nudges[-_MOST_NUDGES:]):
            for position, spoken in enumerate(nudge.lines):
                current = current_lines.get(spoken.id)
                yield view.NudgeRow(
                    when=time_text(at) if position == 0 else "",
                    text=spoken.text,
                    outcome=_outcome(spoken, current, status.answer_to(spoken)),
                    size_now=current.size if current else 0,
                )


def _root_title(snapshot: Snapshot, locations: Locations) -> str:
    """Return what a root's card is called: its place in the project, or its name if it is the project's own folder."""
    root = snapshot.root
    place = root.name.partition(":")[2]
    if place != ".":
        return locations.abbreviate(place)
    return snapshot.format.title_of(root) or root.location.name


def _agent_loads(snapshot: Snapshot) -> dict[str, int]:
    """Return how many characters each agent in use loads at every start, by the name that people know it by."""
    return {AGENTS[load.agent].title: load.total for load in snapshot.loads}


def _anchor(root_folder: str, root_name: str) -> str:
    """Return the id of a root's card."""
    return f"root-{short_id(root_folder, root_name)}"


def _outcome(spoken: SpokenLine, current: NudgeLine | None, answer: view.Outcome | None) -> view.Outcome:
    if current is None or current.level == Level.INFO:
        return view.Outcome.CLEARED
    if answer:
        return answer
    return view.Outcome.UNCHANGED if current.size == spoken.size else view.Outcome.RESIZED


def _unread_card(scan: Scan) -> view.UnreadCard | None:
    roots_read = {snapshot.root.name for snapshot in scan.snapshots}
    findings = [finding for finding in scan.findings if finding.root_name not in roots_read]
    if not findings:
        return None
    first = findings[0]
    return view.UnreadCard(anchor=_anchor(first.root, first.root_name), findings=_finding_list(findings))


def _finding_list(findings: Sequence[Finding]) -> view.FindingList:
    worst_first = sorted(findings, key=lambda finding: (-finding.level, finding.check))
    return view.FindingList(
        findings=worst_first,
        count_by_level=Counter(finding.level for finding in worst_first),
        count_by_check=Counter(finding.check for finding in worst_first),
        has_filters=len(findings) >= _FEWEST_FINDINGS_TO_FILTER,
        starts_open=worst_first[0].level > Level.INFO,
    )


def _ages_chart(snapshot: Snapshot, today: date) -> view.AgesChart | None:
    """Return the chart of the commonest types of entry, or None if the root has no active entries."""
    by_type: defaultdict[str, Counter[view.AgeBand]] = defaultdict(Counter)
    for document in snapshot.parsed.documents:
        for entry in document.entries:
            if entry.lifecycle == "active":
                type_name = entry.type.replace("_", " ") or "note"
                age = snapshot.ages.of_entry(document, entry)
                by_type[type_name][_age_band(age.day, today)] += 1
    if not by_type:
        return None
    commonest = sorted(by_type, key=lambda type_name: -by_type[type_name].total())[:_MOST_TYPES]
    bands_in_use = {band for type_name in commonest for band in by_type[type_name]}
    return view.AgesChart(
        bars=bar_chart([_ages_stack(type_name, by_type[type_name]) for type_name in commonest]),
        legend=[band for band in _AGE_BANDS if band in bands_in_use],
    )


def _age_band(day: date | None, today: date) -> view.AgeBand:
    if day is None:
        return _UNKNOWN_AGE
    return _AGE_BANDS[bisect_right(_DAYS_BETWEEN_BANDS, (today - day).days)]


def _ages_stack(type_name: str, counts: Counter[view.AgeBand]) -> Stack:
    amounts = [Amount(size=counts[band], label=band.label, css_class=band.css_class) for band in _AGE_BANDS]
    return Stack(label=type_name, amounts=amounts, total=f"{counts.total():,}")


def _loads_chart(snapshot: Snapshot) -> view.LoadsChart | None:
    """Return the chart of what agents load from this root, or None if none does."""
    loads = _agent_loads(snapshot)
    if not loads:
        return None
    limit = snapshot.settings.values.limits.context_characters
    stacks = [_load_stack(agent_name, characters, limit) for agent_name, characters in loads.items()]
    token_limit = limit // _CHARACTERS_PER_TOKEN if limit > 0 else None
    return view.LoadsChart(bars=bar_chart(stacks, limit=limit), token_limit=token_limit)


def _load_stack(agent_name: str, characters: int, limit: int) -> Stack:
    is_over_limit = 0 < limit < characters
    amount = Amount(size=characters, label="characters", css_class="heavy" if is_over_limit else "light")
    tokens = round(characters / _CHARACTERS_PER_TOKEN, -1)  # to the nearest ten, since it is an estimate
    return Stack(label=agent_name, amounts=[amount], total=f"≈{tokens:,.0f}")
