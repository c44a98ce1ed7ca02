"""How a check is declared: its rule, the hits that the rule yields, its wording, its tags and its fixes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from enum import Flag, StrEnum, auto
from typing import Any, Generic, TypeVar

from msgspec import Struct

from fusty.edits.draft import Draft
from fusty.evidence.snapshot import Snapshot
from fusty.model import Finding, Level, Tool, short_id
from fusty.settings.schema import Settings

T = TypeVar("T")


class Hit(Struct, Generic[T], frozen=True, kw_only=True):
    """One place where a rule is broken, as the rule itself tells it. The runner makes a finding of it."""

    path: str
    line: int | None = None
    message: str
    value: int | None = None
    limit: int | None = None
    key: str = ""  # tells apart one check's hits in one file. Ids are made from it, so it must stay the same
    evidence: str = ""
    setting: str = ""  # the setting behind the limit
    level: Level | None = None  # where it differs from the check's, as do the next three
    remedy: str = ""
    wording_key: str = ""
    tools: tuple[Tool, ...] = ()
    wait_seconds: int = 0  # how long it must last before it may nudge
    reset_key: str = ""  # a new value starts its back-off afresh
    agent: str = ""  # the title of the agent that it is about. A model reads this and the unit
    unit: str = ""  # of the value and the limit
    brief: str = ""  # what is wrong, to follow the file and line. Only the person sees it, so it may quote the file
    broken_at: int | None = None  # for a claim: the time of the commit that broke it, or 0 if none is known
    is_placeholder: bool = False  # no finding, but it once was, and the later hits with its key keep their ids
    may_be_meant: bool = False  # its text may be an example, a record or borrowed, so none of its fixes is safe
    subject: T | None = None  # what the rule held when it found this, for a fix to work on


Hits = Iterator[Hit[None]]  # what a rule returns if it has no fix
Rule = Callable[[Snapshot, Settings, date], Iterable[Hit[T]]]


def _always(snapshot: Snapshot, subject: object) -> bool:
    return True


class Fix(Struct, Generic[T], frozen=True):
    """An edit that mends a finding. `review`, `fusty fix` and a plan's `fix` action all carry it out."""

    name: str  # for plans and JSON
    label: str  # an order in lower case, such as "use the new name"
    edit: Callable[[Draft, Snapshot, T], None]
    safe: bool  # there is one right edit, so `fusty fix` may make it without being told which. See `Hit.may_be_meant`
    applies: Callable[[Snapshot, T], bool] = _always


class Sentence(Struct, frozen=True):
    """A nudge's line about a check. It may use the placeholders in `nudges/wording.toml`, and nothing else."""

    text: str
    plural: str = ""  # for when $size is not 1, if that reads differently
    fixed: bool = False  # the person's wording.toml may not change it
    advice: str = ""  # the key of the advice below it, if that is not its topic's


class Topic(StrEnum):
    """What a nudge is about. It picks the title and the advice in `nudges/wording.toml`."""

    GROWTH = auto()
    AUDIT = auto()
    HEALTH = auto()
    TRUTH = auto()
    LOSS = auto()


class Tag(Flag):
    """What the rest of fusty needs to know about a check, so that it never has to ask for its name."""

    NONE = 0
    PER_ENTRY = auto()  # about single entries, so a nudge gives one line with their count
    VALUE_IS_AGE = auto()  # its value grows by itself, so that growth is no reason to speak again
    FILE_SIZE = auto()  # says that a file is too big
    VALUE_SPANS_FILES = auto()  # its value counts more than the file that it names
    NUDGES_AT_LIMIT = auto()  # listed one by one, but worth a nudge once there are `limit` of them
    MOVES_WITH_HISTORY = auto()  # other people's commits and passing days move it, so `--since` leaves it out
    NEEDS_STATE = auto()  # only a scan with the daemon's records can find it
    ABOUT_A_CHANGE = auto()  # its key is a change's id. It is said once, and accepting it reviews that change
    LEFT_BEHIND = auto()  # runs on roots that a moved project left behind, where no other check does
    HIDES_FINDINGS = auto()  # while it stands, the absence of another finding proves nothing
    IGNORED_AS_ONE = auto()  # in a file, the hits with one key are ignored with the first, and answered with any
    FINDS_SPENT = auto()  # its subjects are `SpentEntry`s, which `compact` offers
    # Where the audit worksheet lists it.
    AUDIT_STRUCTURE = auto()
    AUDIT_INTEGRITY = auto()
    AUDIT_STALE = auto()
    AUDIT_MAPS = auto()
    AUDIT_REPEATS = auto()


class Check(Struct, frozen=True, kw_only=True):
    """A rule with all that belongs to it. `check` explains the fields."""

    name: str
    level: Level
    rule: Rule[Any]
    remedy: str
    topic: Topic
    wording: Mapping[str, Sentence]  # by wording key
    tags: Tag
    fixes: tuple[Fix[Any], ...]
    tools: tuple[Tool, ...]

    @property
    def description(self) -> str:
        """Its rule's docstring."""
        return " ".join((self.rule.__doc__ or "").split())

    def fixes_of(self, finding: Finding) -> list[Fix[Any]]:
        """Return those of its fixes that can mend one of its findings."""
        names = {offered.name for offered in finding.fixes}
        return [fix for fix in self.fixes if fix.name in names]

    def safe_fix_of(self, finding: Finding) -> Fix[Any] | None:
        """Return the fix that `fusty fix` would make for one of its findings, if there is one."""
        names = {offered.name for offered in finding.fixes if offered.safe}
        return next((fix for fix in self.fixes if fix.name in names), None)


CHECKS: dict[str, Check] = {}


def check(
    name: str,
    level: Level,
    *,
    remedy: str,
    nudge: Sentence | None = None,
    other_nudges: Mapping[str, Sentence] | None = None,
    topic: Topic = Topic.HEALTH,
    tags: Tag = Tag.NONE,
    fixes: Sequence[Fix[Any]] = (),
    tools: Sequence[Tool] = (),
) -> Callable[[Rule[Any]], Rule[Any]]:
    """Register the decorated function as a check's rule.

    `nudge` is its line in a nudge, and `other_nudges` are those that a hit may pick by its `wording_key`. `fixes` mend
    a finding outright, while `tools` are the commands that `review` offers for what takes judgement.
    """
    wording = {name: nudge} if nudge else {}
    wording.update(other_nudges or {})

    def register(rule: Rule[Any]) -> Rule[Any]:
        CHECKS[name] = Check(
            name=name,
            level=level,
            rule=rule,
            remedy=remedy,
            topic=topic,
            wording=wording,
            tags=tags,
            fixes=tuple(fixes),
            tools=tuple(tools),
        )
        return rule

    return register


def is_loss_alarm(name: str | None) -> bool:
    """Whether this is the name of the check that says that knowledge was lost."""
    return name in CHECKS and CHECKS[name].topic is Topic.LOSS


def has_tag(name: str, tag: Tag) -> bool:
    """Whether the check of this name has a tag. A stored finding may name a check that only another release has."""
    return name in CHECKS and tag in CHECKS[name].tags


def line_id(finding: Finding) -> str:
    """Return the id of the line that a finding is part of, in a nudge and in `fusty why`."""
    if has_tag(finding.check, Tag.PER_ENTRY):
        return short_id(finding.root_name, finding.check, finding.wording_key)
    return finding.id
