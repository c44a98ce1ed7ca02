"""Choosing what leaves an instruction file: reference material first, and no more than is needed."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from fusty.formats.editor import Part
from fusty.formats.entry_ref import EntryRef
from fusty.operations.entry_edits import editor_of
from fusty.operations.split import referrers, staying, subjects
from fusty.operations.split.goals import AIM, CHARACTERS, Goal
from fusty.operations.split.page import Kind, Page, Section, plain_title
from fusty.operations.split.subjects import Need
from fusty.text.patterns import lazy

# Scores. Text that tells nothing about itself has 0.
_PLAINLY_REFERENCE = 1.0
_HARMLESS = -0.3  # may move to make room
_LAST_RESORT = -1.0  # may move only to get under the limit

_SMALLEST_SIDE_FILE = 1000
_SMALLEST_CRUMB = 300
_CRUMBS_IN_A_FILE = 6
_LONGEST_NAME = 55
_LONGEST_OPENING = 1500  # a first section up to this size says what the project is, which every task needs
_MOST_LEFT_BEHIND = 0.35  # of a section's text. With more, the rest only explains the rules that stay
_LEEWAY = 0.08  # of the limit: how far past the aim a whole section may take the file
_NEAR_ENOUGH = 0.03
_WORTH_DOING = 1 / 3  # of the way to a limit that cannot be reached
_LEAST_UNASKED = 0.08  # of a file that no limit presses on
_POINTS_AHEAD = lazy(r"(?i)\b(?:(?:use|follow|run) these|below|the following)\b")
_PLAIN_PATH = lazy(r"\.?\w[\w.-]*(?:/\.?\w[\w.-]*)+/?")
_HOW_TO_TEST = lazy(
    r"(?m)(?:^|`)(?:(?:npm|pnpm|yarn|bun|make|just|cargo|go|mix|dotnet|mvn|\S*gradlew?)(?: run)? (?:test|build|check)"
    r"|(?:uv run |python -m )?pytest)(?![\w:-])"
)


class Candidate(Struct, frozen=True):
    """The lines of a section, with those of its subsections, that could move."""

    section: Section
    lines: frozenset[int]
    score: float


class Chooser:
    """Chooses the lines to move out of one file. `item` is any of its entries."""

    def __init__(self, item: EntryRef, goals: Sequence[Goal]) -> None:
        self.item = item
        self.goals = sorted(goals, key=lambda goal: goal.limit / goal.value)  # the hardest first
        self.page = page = Page("\n".join(item.file_lines()))
        self._is_all_rules = editor_of(item).limits_sections
        self.staying = staying.lines_that_stay(page, item) | referrers.quoted_by_tests(page, item)
        self.staying |= self._list_of_side_files() | self._everyday_commands()
        self._referred_to = {found.section for found in referrers.references(page, item)}
        self._smallest = min(_SMALLEST_SIDE_FILE, len(page.text) // 8)
        self._bodies = {section: self._body(section) for section in page.sections}

    def proposed(self, *, is_named: bool) -> list[Part]:
        """Return the parts that bring the file to about 80% of its limits or, if none can nudge, its reference.

        A split that would come nowhere near a limit is proposed only for a file that the person named.
        """
        if not any(goal.can_nudge for goal in self.goals):
            size = len(self.page.text)
            goals = self.goals or [Goal(unit=CHARACTERS, value=size, limit=int(size / 2 / AIM), quiet_at=size)]
            chosen = self._take(set(), goals, _aim, _PLAINLY_REFERENCE)
            if self.goals or not chosen:
                chosen = self._take(chosen, goals, _aim, 0)
            is_worth_doing = self.page.size(chosen) >= _LEAST_UNASKED * size
            return self._parts_of(self._rounded(chosen, goals)) if is_worth_doing else []
        chosen = self._take(set(), self.goals, _aim, _HARMLESS)
        chosen = self._take(chosen, self.goals, _quiet, _LAST_RESORT)
        missed = [goal for goal in self.goals if self._value(goal, chosen) > goal.limit]
        if any(goal.finding is None for goal in missed):
            return []  # the split itself would raise that finding
        if len(missed) == len(self.goals):
            chosen = self._take(set(), self.goals, _aim, 0)
            progress = ((goal.value - self._value(goal, chosen)) / (goal.value - goal.limit) for goal in missed)
            if max(progress) < _WORTH_DOING and not is_named:
                return []
        return self._parts_of(self._rounded(chosen, self.goals))

    def picked(self, sections: Iterable[Section]) -> list[Part]:
        """Return a part for each section that the person picked, without the lines that always stay."""
        always = staying.lines_that_stay(self.page, self.item) | self._list_of_side_files()
        wanted = set(sections)
        parts = []
        for section in self.page.sections:
            if section in wanted and wanted.isdisjoint(section.ancestors()):
                passages = (passage for inner in section.with_descendants() for passage in inner.passages)
                lines = {number for passage in passages if always.isdisjoint(passage) for number in passage}
                parts += [self._part(self._with_headings(lines))] if lines else []
        return parts

    def need_of(self, section: Section) -> Need:
        """Return how often a section is needed. Among conventions, a heading that says "rules" tells nothing."""
        need = subjects.need_of(self.page, section)
        return Need.ONE_SUBJECT if self._is_all_rules and need is Need.EVERY_TASK else need

    def _list_of_side_files(self) -> set[int]:
        lists = (section for section in self.page.sections if section.title.lower() in ("themes", "topics"))
        return {number for section in lists for number in section.lines}

    def _everyday_commands(self) -> set[int]:
        """Return the first passage that says how to build or test, unless a section that stays anyway says so."""
        found = [
            (section, passage)
            for section in self.page.sections
            for passage in section.passages
            if _HOW_TO_TEST.search(self.page.text_of(passage))
        ]
        if not found or any(self.need_of(section) is Need.EVERY_TASK for section, _ in found):
            return set()
        return set(found[0][1])

    def _body(self, section: Section) -> Candidate:
        """Return what could move of a section's own text, and how fit that is to be read only on demand."""
        page = self.page
        need = self.need_of(section)
        free = [passage for passage in section.passages if self.staying.isdisjoint(passage)]
        whole = sum(map(page.size, section.passages))
        left_behind = 1 - sum(map(page.size, free)) / whole if whole else 0
        is_too_little_to_part = left_behind > 0 and sum(map(page.size, free)) < self._smallest
        if self._is_opening(section) or (is_too_little_to_part and not self._is_all_rules):
            free = []
        elif need is Need.EVERY_TASK or left_behind > _MOST_LEFT_BEHIND:
            free = [passage for passage in free if self._is_long_example(passage, need)]
        if self._is_all_rules and section.level and not section.children and not section.passages:
            free = [] if section.line in self.staying else [section.lines]  # a convention may be only its heading
        lines = frozenset(number for passage in free for number in passage)
        blocks = [block for block in page.blocks if block.first in lines]
        score = subjects.listing_share(page, blocks) - 3 * subjects.advice_share(page, blocks) - 2 * left_behind
        score += {Need.LOOKED_UP: 1.5, Need.ONE_SUBJECT: 0, Need.EVERY_TASK: -1}[need]
        if self._scope_of(self._with_headings(lines)):  # as a rule for one folder, advice still loads when it is needed
            score = max(score, _PLAINLY_REFERENCE)
        score -= 0.5 * (section in self._referred_to)
        score -= 1.5 * any(map(self._has_rule_about_what_follows, (*section.ancestors(), section)))
        return Candidate(section, lines, max(score, _LAST_RESORT) if self._is_all_rules else score)

    def _has_rule_about_what_follows(self, section: Section) -> bool:
        """Whether a rule such as "Always use these scripts" would be left pointing at nothing."""
        if self.page.is_whole_file(section):
            return False
        rules = (passage for passage in section.passages if len(passage) == 1 and passage[0] in self.staying)
        return any(_POINTS_AHEAD.search(self.page.text_of(passage)) for passage in rules)

    def _is_opening(self, section: Section) -> bool:
        """Whether a section is the file's first words."""
        if self._is_all_rules:
            return self.page.is_whole_file(section) and bool(section.children)
        is_short = self.page.size(section.own_lines) <= _LONGEST_OPENING
        if self.page.is_whole_file(section):
            return is_short
        first = next(other for other in self.page.sections if not self.page.is_whole_file(other))
        return is_short and section is first and not subjects.names_a_subject(section)

    def _is_long_example(self, passage: range, need: Need) -> bool:
        """Whether a passage is mostly code or a table, and worth a side file though the text around it stays."""
        blocks = [block for block in self.page.blocks if block.first in passage]
        listings = (block for block in blocks if block.kind in (Kind.CODE, Kind.TABLE))
        size = sum(self.page.size(range(block.first, block.last + 1)) for block in listings)
        is_commands = need is Need.EVERY_TASK and _HOW_TO_TEST.search(self.page.text_of(passage))
        return size >= max(_SMALLEST_SIDE_FILE, 0.7 * self.page.size(passage)) and not is_commands

    def _take(self, chosen: set[int], goals: Sequence[Goal], target: Callable[[Goal], float], least: float) -> set[int]:
        """Return the chosen lines with as many more, of this score or better, as it takes to reach each target."""
        chosen = set(chosen)
        for goal in goals:
            while (wanted := self._value(goal, chosen) - target(goal)) > 0:
                best = self._best(chosen, goal, wanted, least)
                if best is None:
                    break
                chosen |= best.lines
        return chosen

    def _rounded(self, chosen: set[int], goals: Sequence[Goal]) -> set[int]:
        """Return the chosen lines with the small rest of each topic that has begun, and without needless side files."""
        for topic in self._topics_of(chosen):
            rest = self._candidate(topic, chosen, _HARMLESS).lines
            is_small = self.page.size(rest) <= self.page.size(chosen.intersection(topic.lines))
            if is_small and all(self._value(goal, chosen | rest) >= (AIM - _LEEWAY) * goal.limit for goal in goals[:1]):
                chosen = chosen | rest
        for group in sorted(self._groups(chosen), key=self.page.size):
            if chosen != group and all(self._value(goal, chosen - group) <= _aim(goal) for goal in goals):
                chosen = chosen - group
        return chosen

    def _topics_of(self, chosen: set[int]) -> list[Section]:
        begun = (section for section in self.page.sections if not chosen.isdisjoint(section.own_lines))
        return list(dict.fromkeys(map(self._topic, begun)))

    def _value(self, goal: Goal, chosen: set[int]) -> int:
        """Return about what a goal's value will be once these lines have moved."""
        pointers = len(self._groups(chosen)) * goal.pointer_weight()
        return goal.value - goal.weight(self.page, self._with_headings(chosen)) + pointers

    def _best(self, chosen: set[int], goal: Goal, wanted: float, least: float) -> Candidate | None:
        """Return the section to move next. One that is whole, large and of a topic already begun makes fewest files."""
        page = self.page
        begun = self._topics_of(chosen)
        most = wanted + (_NEAR_ENOUGH + _LEEWAY / 2) * goal.limit + goal.pointer_weight()
        ranked = []
        for section in page.sections:
            candidate = self._candidate(section, chosen, least)
            size = page.size(candidate.lines)
            is_begun = self._topic(section) in begun
            leaving = self._with_headings(candidate.lines) if size else set()
            is_whole = leaving.issuperset(section.lines)
            weight = goal.weight(page, leaving)
            is_too_small = size < (_SMALLEST_CRUMB if is_whole or is_begun else self._smallest)
            if not weight or (is_too_small and goal.pointer_weight()):
                continue
            rank = candidate.score + 0.4 * math.log2(size) + 0.5 * is_begun + 0.3 * is_whole
            rank += 0.6 * (is_whole and self._topic(section) is section)
            rank += 0.7 * (is_whole and wanted <= weight <= most)
            # Rules that stay would be parted from what they speak of.
            rank -= 3 * self._staying_share(section) + 2 * self._staying_share(self._topic(section))
            if size < self._smallest and not is_begun:
                rank -= 1 if self._is_beside(section, begun) else 1.8
            if weight > most:
                candidate = self._shortened(candidate, goal, wanted + goal.pointer_weight())
                rank -= 1 + math.log2(weight / most) * 0.4
                rank -= 10 * (goal.weight(page, candidate.lines) - most) / goal.limit if candidate.score else 0
            ranked.append((rank, section.line, candidate))
        return max(ranked, key=lambda found: found[:2])[2] if ranked else None

    def _staying_share(self, section: Section) -> float:
        lines = section.own_lines if self._is_container(section) else section.lines
        return len(self.staying.intersection(lines)) / (len(lines) or 1)

    def _is_beside(self, section: Section, others: Collection[Section]) -> bool:
        """Whether one of the others stands right before or after a section, under the same heading."""
        siblings = section.parent.children if section.parent else [section]
        place = siblings.index(section)
        return any(sibling in others for sibling in siblings[max(place - 1, 0) : place + 2])

    def _candidate(self, section: Section, chosen: set[int], least: float) -> Candidate:
        """Return what is left to move of a section. Of one that only holds others together, that is its own text."""
        inner = [section] if self._is_container(section) else section.with_descendants()
        bodies = [replace(body, lines=body.lines - chosen) for body in map(self._bodies.__getitem__, inner)]
        # A little advice within a section of reference goes with it, or the side file would have holes.
        whole_score = self._mean_score(bodies)
        floor = min(least, _LAST_RESORT) if whole_score >= least else least
        bodies = [body for body in bodies if body.score >= floor]
        return Candidate(section, frozenset().union(*(body.lines for body in bodies)), self._mean_score(bodies))

    def _mean_score(self, bodies: list[Candidate]) -> float:
        sizes = [self.page.size(body.lines) for body in bodies]
        return sum(body.score * size for body, size in zip(bodies, sizes, strict=True)) / (sum(sizes) or 1)

    def _shortened(self, candidate: Candidate, goal: Goal, wanted: float) -> Candidate:
        """Return the end of a section that is far more than is needed, by subsection or else by passage."""
        section = candidate.section
        if goal.weight(self.page, candidate.lines) - wanted <= 2 * _LEEWAY * goal.limit or not goal.pointer_weight():
            return candidate
        lines: set[int] = set()
        pieces = [*section.passages, *(child.lines for child in section.children)]
        while pieces and wanted > 0:
            piece = candidate.lines.intersection(pieces.pop())
            wanted -= goal.weight(self.page, piece)
            lines |= piece
        return replace(candidate, lines=frozenset(lines))

    def _is_container(self, section: Section) -> bool:
        """Whether a section's subsections have too little in common to share a side file."""
        if self.page.is_whole_file(section):
            return True
        is_general = not subjects.names_a_subject(section) and self.need_of(section) is not Need.LOOKED_UP
        return is_general and not self._is_all_rules and not subjects.subject_above(self.page, section)

    def _topic(self, section: Section) -> Section:
        """Return the section whose side file this one would go to."""
        return next((outer for outer in section.ancestors() if not self._is_container(outer)), section)

    def _with_headings(self, lines: Collection[int]) -> set[int]:
        """Return lines with the headings that they would leave empty, and the blank lines between."""
        result = set(lines)
        for section in reversed(self.page.sections[1:]):
            is_all_there = all(passage[0] in result for passage in section.passages)
            is_emptied = is_all_there and all(child.line in result for child in section.children)
            if is_emptied and (section.passages or section.children) and section.line not in self.staying:
                result.update(section.lines)
        return result

    def _groups(self, chosen: set[int]) -> list[set[int]]:
        """Return the lines of each side file: one for a topic, and one for several small sections side by side."""
        by_topic: dict[Section, set[int]] = {}
        for section in self.page.sections:
            if lines := chosen.intersection(range(section.line, section.own_end + 1)):
                by_topic.setdefault(self._topic(section), set()).update(lines)
        groups: list[set[int]] = []
        crumbs: list[Section] = []  # the sections in the last group, if they are small and whole
        for topic, lines in by_topic.items():
            is_small = self.page.size(lines) < self._smallest and not self._is_all_rules
            is_crumb = is_small and topic.line in self._with_headings(lines)
            if is_crumb and len(crumbs) < _CRUMBS_IN_A_FILE and self._is_beside(topic, crumbs):
                groups[-1] |= lines
                crumbs.append(topic)
            else:
                groups.append(lines)
                crumbs = [topic] if is_crumb else []
        return sorted(groups, key=min)

    def _parts_of(self, chosen: set[int]) -> list[Part]:
        """Return the parts that some lines make."""
        return [self._part(self._with_headings(lines)) for lines in self._groups(chosen)]

    def _part(self, lines: set[int]) -> Part:
        page = self.page
        runs = page.runs(lines)
        members = tuple(member for first, last in runs for member in self._members(first, last))
        home = page.around(runs[0][0], runs[-1][1])
        inner = [child for child in home.children if not lines.isdisjoint(child.lines)]
        if inner and self._is_container(home):
            titles = [plain_title(child.title) for child in inner]
            name = subjects.listed(titles, "and")
            if len(name) > _LONGEST_NAME:
                name = f"{titles[0]} and other topics"
            return Part(name, members, when=subjects.occasion_for_several(page, inner))
        if page.is_whole_file(home):
            return Part("More instructions", members, when="the text above does not cover your task")
        name = re.sub(r"\s*\(.*?\)", "", plain_title(home.title))
        above = subjects.subject_above(page, home)
        if above and not subjects.names_a_subject(home):
            name = f"{plain_title(above.title)}: {name}"
        paths = self._scope_of(lines)
        if self._is_all_rules:
            return Part(name, members, paths)
        when = subjects.occasion_for(page, home)
        if (above or subjects.names_a_subject(home)) and (folder := self._folder_of(lines)):
            when += f", or when you edit `{folder}/`"
        return Part(name, members, paths, when=when)

    def _scope_of(self, lines: set[int]) -> tuple[str, ...]:
        """Return the paths for which alone some lines matter, if they are one whole entry and that is plain."""
        entry = self.item.document.entry_at(min(lines, default=0))
        if entry is None or lines != set(range(entry.line, entry.end + 1)):
            return ()
        return editor_of(self.item).suggested_scope(replace(self.item, entry=entry))

    def _folder_of(self, lines: set[int]) -> str:
        """Return the deepest folder, below the top level, that holds most of the paths which some lines name."""
        paths = {mention.path for mention in self.item.document.mentions if mention.line in lines}
        paths = {path for path in paths if _PLAIN_PATH.fullmatch(path)}
        counts = Counter(str(folder) for path in paths for folder in PurePosixPath(path, "_").parents[:-2])
        usual = [folder for folder, count in counts.items() if count >= 2 and 2 * count > len(paths)]
        return max((folder for folder in usual if (self.item.root.path / folder).is_dir()), key=len, default="")

    def _members(self, first: int, last: int) -> list[EntryRef]:
        """Return a stretch of lines as entries, parted where the file's own are."""
        starts = sorted({first, *(entry.line for entry in self.item.document.entries if first < entry.line <= last)})
        ends = [*(start - 1 for start in starts[1:]), last]
        return [self.item.on_lines(start, end) for start, end in zip(starts, ends, strict=True)]


def _aim(goal: Goal) -> float:
    """Return the value to stop at. It leaves room for the small files that share the limit, or they would be next."""
    with_room = (goal.quiet_at - size for size in goal.sharers.values())
    affordable = [value for value in with_room if value >= (AIM - _LEEWAY) * goal.limit]
    return min([(AIM + _NEAR_ENOUGH) * goal.limit, *affordable])


def _quiet(goal: Goal) -> float:
    return goal.quiet_at
