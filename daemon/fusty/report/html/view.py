"""What the report shows, as values. Every string here is plain text, which the templates escape."""

from datetime import date
from enum import StrEnum, auto

from msgspec import Struct

from fusty.model import Finding, Level
from fusty.report.html.charts import Bar, LineChart


class Outcome(StrEnum):
    """What has become of something that a nudge spoke of."""

    CLEARED = auto()
    SNOOZED = auto()
    ACCEPTED = auto()
    UNCHANGED = auto()
    RESIZED = auto()


class AttentionRow(Struct, frozen=True, kw_only=True):
    """One thing that is bad enough for a nudge."""

    level: Level
    text: str
    project_name: str
    anchor: str  # the id of the card that lists its findings
    answer: Outcome | None  # None until the person snoozes or accepts it


class FindingList(Struct, frozen=True, kw_only=True):
    """The findings on one card, worst first, and how many each choice of the filters would show."""

    findings: list[Finding]
    count_by_level: dict[Level, int]
    count_by_check: dict[str, int]
    has_filters: bool
    starts_open: bool


class AgeBand(Struct, frozen=True):
    """A range of ages, such as "1–3 months"."""

    label: str
    css_class: str


class AgesChart(Struct, frozen=True, kw_only=True):
    """How old a root's active entries are, with a bar for each type of entry."""

    bars: list[Bar]
    legend: list[AgeBand]


class LoadsChart(Struct, frozen=True, kw_only=True):
    """How much is loaded at every start, with a bar for each agent."""

    bars: list[Bar]
    token_limit: int | None


class RootCard(Struct, frozen=True, kw_only=True):
    """One root, with its charts and its findings."""

    anchor: str
    title: str
    format: str
    counts: str
    growth: list[LineChart]
    ages: AgesChart | None
    loads: LoadsChart | None
    findings: FindingList | None


class UnreadCard(Struct, frozen=True, kw_only=True):
    """The findings that belong to none of the roots that were read, such as those of a root that has vanished."""

    anchor: str
    findings: FindingList


class NudgeRow(Struct, frozen=True, kw_only=True):
    """One line of a past nudge, and what followed."""

    when: str  # empty for all but the first line of a nudge
    text: str
    outcome: Outcome
    size_now: int


class ChangeRow(Struct, frozen=True, kw_only=True):
    """One recent change to an entry."""

    id: str
    when: str
    kind: str
    file: str
    title: str
    former: str  # where it was, or what it was called
    rule_fate: str  # what it did to a firm rule, if anything


class ContextRow(Struct, frozen=True, kw_only=True):
    """What one agent makes of one file."""

    file: str
    verdict: str
    css_class: str
    why: str
    characters: int
    tokens: int
    percent: int  # of the largest file's size


class AgentContext(Struct, frozen=True, kw_only=True):
    """What one agent loads at the top of a project, and what it never sees."""

    headline: str
    notes: list[str]
    rows: list[ContextRow]
    starts_open: bool


class Project(Struct, frozen=True, kw_only=True):
    """The part of the page about one project or global root."""

    name: str
    path: str
    roots: list[RootCard]
    contexts: list[AgentContext]
    unread: UnreadCard | None
    changes: list[ChangeRow]
    changes_left_out: int
    nudges: list[NudgeRow]


class Page(Struct, frozen=True, kw_only=True):
    """The whole report."""

    today: date
    root_count: int
    attention: list[AttentionRow]
    projects: list[Project]
