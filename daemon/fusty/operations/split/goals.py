"""The limits that an instruction file must come under, each in its own unit."""

from collections.abc import Collection, Sequence
from posixpath import dirname

from msgspec import Struct
from msgspec.structs import replace

from fusty.agents import AGENTS
from fusty.agents.context import NEAR_LIMIT
from fusty.checks.registry import Tag, has_tag
from fusty.evidence.snapshot import Snapshot
from fusty.formats.parsed_root import Unit
from fusty.model import Finding, Level
from fusty.operations.split.page import Page

# Far enough under the limit that the next few lines do not bring the nudge back.
AIM = 0.8
CHARACTERS = "characters"
# About what the heading and the pointer take that are left in a part's place.
_POINTER_CHARACTERS = 250
_POINTER_LINES = 4


class Goal(Struct, frozen=True, kw_only=True):
    """One limit, and how far a file is from it."""

    unit: str
    value: int
    limit: int
    quiet_at: int  # the highest value with no finding, which is under the limit where being near it is one
    finding: Finding | None = None
    sharers: dict[str, int] = {}  # the sizes of the files in subfolders that get only what this one leaves of the limit

    @property
    def can_nudge(self) -> bool:
        """Whether the file's finding about this limit is more than an `info`."""
        return self.finding is not None and self.finding.level > Level.INFO

    def weight(self, page: Page, numbers: Collection[int]) -> int:
        """Return what some lines count for in this unit."""
        if self.unit == Unit.LINES:
            return len(numbers)
        if self.unit == Unit.SECTIONS:
            sections = (section for section in page.sections_with(numbers) if section.level == 2)
            return sum(all(number in numbers for number in section.lines) for section in sections)
        if self.unit == Unit.BYTES:
            return sum(len(page.line(number).encode()) + 1 for number in numbers)
        return page.size(numbers)

    def saving(self, page: Page, numbers: Collection[int]) -> int:
        """Return about how much lower the value is once some lines have given way to a pointer."""
        return self.weight(page, numbers) - self.pointer_weight()

    def pointer_weight(self) -> int:
        """Return about what a pointer adds in this unit."""
        if self.unit == Unit.SECTIONS:
            return 0
        return _POINTER_LINES if self.unit == Unit.LINES else _POINTER_CHARACTERS


def goals_of(snapshot: Snapshot, path: str, findings: Sequence[Finding]) -> list[Goal]:
    """Return the limits that a file's findings are about, and those that it would be over once it is split."""
    goals = []
    for finding in findings:
        if finding.unit and finding.value and finding.limit:
            spans_files = has_tag(finding.check, Tag.VALUE_SPANS_FILES)
            quiet_at = finding.limit if spans_files else int(NEAR_LIMIT * finding.limit) - 1
            goal = Goal(unit=finding.unit, value=finding.value, limit=finding.limit, quiet_at=quiet_at, finding=finding)
            goals.append(goal if spans_files else replace(goal, sharers=_sharers(snapshot, finding)))
    can_nudge = any(finding.level > Level.INFO for finding in findings)
    once_split = snapshot.format.editor().once_split(snapshot.parsed)
    for measure in once_split.measures(snapshot.settings.values.limits):
        limit = measure.limit.value
        if measure.path == path and 0 < limit < measure.value and not (measure.minor and can_nudge):
            same = (finding for finding in findings if (finding.value, finding.limit) == (measure.value, limit))
            goal = Goal(unit=measure.unit, value=measure.value, limit=limit, quiet_at=limit, finding=next(same, None))
            goals.append(goal)
    return goals


def _sharers(snapshot: Snapshot, finding: Finding) -> dict[str, int]:
    """Return the size of each file further down that the finding's agent loads within the same limit."""
    if not snapshot.reader.surroundings.git_top(snapshot.root.path):
        return {}  # an agent that is started further down would not know that it is in this project
    agents = [agent for agent in AGENTS.values() if agent.title == finding.agent and agent.limit_spans_folders]
    own_folder = snapshot.root.absolute(dirname(finding.path))
    folders = {snapshot.root.absolute(dirname(path)) for path in snapshot.parsed.loading.paths.values()}
    below = sorted(folder for folder in folders if own_folder in folder.parents)
    files = (folder / name for folder in below for agent in agents for name in agent.instruction_names)
    return {str(file.relative_to(snapshot.root.path)): file.stat().st_size for file in files if file.is_file()}
