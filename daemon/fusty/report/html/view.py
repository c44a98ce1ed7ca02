"""What the report shows, as values. Every string here is plain text, which the templates escape."""

from datetime import date

from msgspec import Struct

from fusty.model import Level
from fusty.report.html.charts import Bar, LineChart


class FindingRow(Struct, frozen=True, kw_only=True, gc=False):
    """One finding."""

    id: str
    place: str
    message: str
    evidence: str
    remedy: str  # empty if its group's next step says it


class FindingGroup(Struct, frozen=True, kw_only=True):
    """Findings that are dealt with together, as one line of a nudge tells of them."""

    anchor: str
    level: Level  # what it is called everywhere on the page, whatever the level of each finding by itself
    check: str
    headline: str
    next_step: str
    is_sum_of_minor_points: bool  # only their number makes it more than `info`
    answer: str  # "snoozed" or "accepted", or empty
    answer_until: date | None
    rows: list[FindingRow]
    starts_open: bool


class FindingList(Struct, frozen=True, kw_only=True):
    """A project's findings, worst first, and how many each choice of the filters would show."""

    groups: list[FindingGroup]
    total: int
    count_by_level: dict[Level, int]
    count_by_check: dict[str, int]
    count_by_standing: dict[str, int]  # by level, or by answer for those that have one
    has_filters: bool


class AgeBand(Struct, frozen=True):
    """A range of ages, such as "1–3 months"."""

    label: str
    css_class: str


class AgesChart(Struct, frozen=True, kw_only=True):
    """How old a root's active entries are, with a bar for each of the commonest types of entry."""

    bars: list[Bar]
    legend: list[AgeBand]
    retired: int  # entries that are left out for being archived or superseded
    of_rarer_types: int  # and those left out for their type


class RootPart(Struct, frozen=True, kw_only=True):
    """One root's size and age."""

    title: str
    details: list[str]
    growth: list[LineChart]
    ages: AgesChart | None


class LoadsChart(Struct, frozen=True, kw_only=True):
    """How much is loaded at every start, with a bar for each agent."""

    bars: list[Bar]
    token_limit: int | None


class ContextRow(Struct, frozen=True, kw_only=True):
    """What one agent makes of one file."""

    file: str
    verdict: str
    css_class: str
    why: str
    tokens: int


class AgentContext(Struct, frozen=True, kw_only=True):
    """What one agent loads at the top of a project, and what it never sees."""

    headline: str
    notes: list[str]
    rows: list[ContextRow]
    starts_open: bool


class ChangeRow(Struct, frozen=True, kw_only=True):
    """One recent change to an entry."""

    id: str
    when: str
    kind: str
    file: str
    title: str
    former: str  # where it was, or what it was called
    rule_fate: str  # what it did to a firm rule, if anything


class NudgeRow(Struct, frozen=True, kw_only=True):
    """One line of a past nudge, and what followed."""

    when: str  # empty for all but the first line of a nudge
    text: str
    outcome: str
    is_gone: bool


class Project(Struct, frozen=True, kw_only=True):
    """The part of the page about one project or global root."""

    anchor: str
    name: str  # no other on the page has it
    path: str
    is_global: bool
    findings: FindingList
    loads: LoadsChart | None
    contexts: list[AgentContext]
    roots: list[RootPart]
    changes: list[ChangeRow]
    changes_left_out: int
    nudges: list[NudgeRow]


class AttentionRow(Struct, frozen=True):
    """One thing that is bad enough for a nudge, and where it is."""

    project: Project
    group: FindingGroup


class Page(Struct, frozen=True, kw_only=True):
    """The whole report."""

    today: date
    attention: list[AttentionRow]
    answered: list[AttentionRow]
    projects: list[Project]
