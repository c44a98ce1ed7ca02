"""From findings to the lines of a nudge, which are what is throttled, delivered and answered."""

from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from fusty.checks.registry import CHECKS, Sentence, Tag, Topic, has_tag, line_id
from fusty.model import Finding, Level


class NudgeLine(Struct, frozen=True):
    """One finding about a whole file, or all of one check's findings about a root's entries."""

    id: str
    level: Level
    size: int  # what must grow for it to speak again: a file's measure, or the number of findings
    findings: tuple[Finding, ...]
    just_broken: tuple[str, ...] = ()  # the ids of those findings that are, which then come first

    @property
    def first(self) -> Finding:
        """The finding that stands for the line where only one can."""
        return self.findings[0]

    @property
    def check(self) -> str:
        """The name of its check."""
        return self.first.check

    @property
    def topic(self) -> Topic:
        """What it is about."""
        return CHECKS[self.check].topic

    @property
    def has_claims(self) -> bool:
        """Whether it tells of claims that a change to the repository broke."""
        return any(finding.broken_at is not None for finding in self.findings)

    @property
    def is_loss(self) -> bool:
        """Whether it is the loss alarm, which no snooze or pause quietens."""
        return self.topic is Topic.LOSS


def sentence_of(finding: Finding) -> Sentence | None:
    """Return the check's wording for a finding. There is none if another release stored it, and knew more."""
    check = CHECKS.get(finding.check)
    return check.wording.get(finding.wording_key or finding.check) if check else None


def answered_alone(findings: Sequence[Finding], answered_ids: Collection[str]) -> dict[str, str]:
    """Return, for each finding that an answer to a single finding covers, the id that the answer was given to.

    A check may report one thing on each line of a file that names it. An answer to any of those covers them all.
    """
    answered = [finding for finding in findings if finding.id in answered_ids]
    shared = {_subject_of(finding): finding.id for finding in answered if has_tag(finding.check, Tag.IGNORED_AS_ONE)}
    covered = {finding.id: shared[_subject_of(finding)] for finding in findings if _subject_of(finding) in shared}
    return covered | {finding.id: finding.id for finding in answered}


def _subject_of(finding: Finding) -> tuple[str, str, str, str]:
    return finding.root_name, finding.check, finding.path, finding.key


def size_of(finding: Finding) -> int:
    """Return a finding's value, unless that is an age, which would speak again whenever a quarter more had passed."""
    return 0 if has_tag(finding.check, Tag.VALUE_IS_AGE) else finding.value or 0


def lines_of(findings: Iterable[Finding], just_broken: Collection[str] = ()) -> list[NudgeLine]:
    """Return the lines that these findings make, worst first. Within a level, the ids in `just_broken` lead."""
    groups: dict[str, list[Finding]] = {}
    counted: dict[tuple[str, str, str], list[Finding]] = {}  # the same lists, found without working out an id
    for finding in findings:
        kind = (finding.root_name, finding.check, finding.wording_key)
        if kind in counted:
            counted[kind].append(finding)
        elif sentence_of(finding):
            group = [finding]
            groups[line_id(finding)] = group
            if has_tag(finding.check, Tag.PER_ENTRY):
                counted[kind] = group
    lines = [_line(group_id, group) for group_id, group in groups.items()]
    if just_broken:
        lines = [_led_by(just_broken, line) for line in lines]
    return sorted(lines, key=lambda line: (-line.level, not line.is_loss, not line.just_broken))


def _led_by(just_broken: Collection[str], line: NudgeLine) -> NudgeLine:
    """Return a line with the findings that were just broken in front, so that its words are about one of them."""
    findings = sorted(line.findings, key=lambda finding: finding.id not in just_broken)
    own_ids = tuple(finding.id for finding in findings if finding.id in just_broken)
    return replace(line, findings=tuple(findings), just_broken=own_ids)


def _line(group_id: str, group: list[Finding]) -> NudgeLine:
    first = group[0]
    level = max(finding.level for finding in group)
    if not has_tag(first.check, Tag.PER_ENTRY):
        return NudgeLine(group_id, level, size_of(first), (first,))
    # A line that nudges counts only those of its findings that would.
    counted = tuple(finding for finding in group if finding.level > Level.INFO or level == Level.INFO)
    if has_tag(first.check, Tag.NUDGES_AT_LIMIT) and 0 < (first.limit or 0) <= len(counted):
        level = max(level, Level.NOTICE)
    return NudgeLine(group_id, level, len(counted), counted)
