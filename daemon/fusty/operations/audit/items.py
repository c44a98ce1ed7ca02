"""What a worksheet is made of. These structs are its JSON, so their fields keep their names and their order."""

from datetime import date
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from fusty.formats.aria.layout import BacklogKind, CaptureKind
from fusty.operations.plans import Destination

SectionKey = Literal[
    BacklogKind,
    "ideas",
    CaptureKind,
    "memory",
    "plans",
    "structure",
    "integrity",
    "stale",
    "codemaps",
    "misfiled",
    "connections",
    "skill-drift",
    "shared-blocks",
    "cross-references",
    "themes",
    "promotions",
    "tags",
    "changes",
    "contradictions",
    "repeats",
]


class Facts(Struct, frozen=True, omit_defaults=True):
    """What is known about an item besides its place and its text. Each kind of item has a subclass."""


class BacklogFacts(Facts, frozen=True, kw_only=True):
    """An entry that waits in a backlog."""

    created: date | None = field(name="date")
    tags: tuple[str, ...]


class IdeaFacts(Facts, frozen=True, kw_only=True):
    """An idea that waits for a decision."""

    created: date | None = field(name="date")
    age_days: int | None
    stale: bool
    project: str
    type: str
    destinations: list[Literal[Destination, "bundle"]]
    bundle: list[str] | None = None  # the ids of the ideas in the bundle that it leads
    note: str | None = None  # why some destinations are missing
    hint: str | None = None


class CaptureFacts(Facts, frozen=True, kw_only=True):
    """A captured transcript or a clipping. All but its size is taken from its name."""

    size: int = field(name="bytes")
    captured: str | None = None
    session: str | None = None
    agent_type: str | None = None
    agent: str | None = None
    image: bool = False


class MemoryFacts(Facts, frozen=True):
    """An entry of an agent's memory."""

    lines: int  # of its whole file
    day: date | None = field(name="date")
    age_days: int | None
    age_from: str


class ChangeFacts(Facts, frozen=True):
    """A change that nobody has reviewed. The item's id is the change's, and its text is the diff."""

    kind: str
    day: date = field(name="date")
    firm_rule: str = ""  # "removed" or "reversed", if the change did that to one


class PlacesFacts(Facts, frozen=True):
    """Things that were said in several places. The item's text has a line for each place, in the same order."""

    places: list[str]  # each as FILE:LINE, by which a plan can name the entry there
    differs_in: str = ""  # "negation", "number" or "tool", for two that may contradict each other


class FindingFacts(Facts, frozen=True):
    """A finding that the audit should deal with."""

    check: str


class CrossReferenceFacts(Facts, frozen=True):
    """A backlog entry that may update or overturn a note."""

    note: str


class UnlinkedFacts(Facts, frozen=True):
    """Two notes that share tags and have no link."""

    notes: list[str]


class ThemeFacts(Facts, frozen=True):
    """Backlog entries that seem to be about one thing."""

    entries: list[str]


class CrossProjectFacts(Facts, frozen=True):
    """Notes of several projects that describe the same pattern."""

    notes: list[str]


class SpellingFacts(Facts, frozen=True):
    """A tag, and the rarer ways in which it is spelt."""

    tag: str
    spellings: list[str]


class FrequentTagFacts(Facts, frozen=True):
    """A tag that is used often enough to be listed among the index's known tags."""

    tag: str = field(name="promote")


class Item(Struct, frozen=True, omit_defaults=True):
    """One thing for the auditor to judge."""

    summary: str
    id: str = ""  # by which a plan names it
    path: str = ""
    line: int | None = None
    text: str = ""
    facts: Facts | None = None


class Section(Struct, frozen=True, kw_only=True):
    """The items of one kind."""

    key: SectionKey
    title: str
    count: int
    items: list[Item]


class BlankPlan(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A plan with no items, to be filled in and given to `apply`."""

    version: int
    root: Path | None = None
    files: dict[str, str] | None = None  # the digest of each backlog and idea
    audit: bool  # so that applying it finishes the audit, whatever its items are
    items: list[object]


class Worksheet(Struct, frozen=True, kw_only=True):
    """All that an audit goes through."""

    today: date
    root: Path | None  # the ARIA folder, if there is one
    last_audit: date | None
    backlog: int
    watched: bool  # whether there is a history, without which no changes are known
    last_review: date | None
    sections: list[Section]
    plan: BlankPlan
