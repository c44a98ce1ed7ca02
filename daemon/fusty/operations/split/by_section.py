"""Choosing what leaves an instruction file: whole sections of reference material, and few of them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import PurePosixPath

from msgspec.structs import replace

from fusty.formats.editor import Part
from fusty.formats.entry_ref import EntryRef
from fusty.operations.entry_edits import editor_of
from fusty.operations.split import referrers, staying, subjects
from fusty.operations.split.goals import AIM, CHARACTERS, Goal
from fusty.operations.split.page import Page, Section, plain_title
from fusty.operations.split.subjects import Need
from fusty.text.patterns import lazy

_SMALLEST_REFERENCE = 1200
_SMALLEST_TOPIC = 2500
_LONGEST_OPENING = 1500  # a first section up to this size says what the project is, which every task needs
_MOST_ADVICE = 0.15  # of a section's text. With more, it says how to work
_LEEWAY = 0.08  # of the limit: how far past the aim it is worth going for the files that share it
_NEAR_ENOUGH = 0.03
_WORTH_DOING = 1 / 3  # of the way to a limit that cannot be reached
_PLAIN_PATH = lazy(r"\.?\w[\w.-]*(?:/\.?\w[\w.-]*)+/?")
_HOW_TO_TEST = lazy(
    r"(?m)(?:^|`)(?:(?:npm|pnpm|yarn|bun|make|just|cargo|go|mix|dotnet|mvn|\S*gradlew?)(?: run)? (?:test|build|check)"
    r"|(?:uv run |python -m )?pytest)(?![\w:-])"
)


_Group = frozenset[int]  # the lines that go to one side file


class Chooser:
    """Chooses the lines to move out of one file. `item` is any of its entries."""

    def __init__(self, item: EntryRef, goals: Sequence[Goal]) -> None:
        self.item = item
        self.goals = sorted(goals, key=lambda goal: goal.limit / goal.value)  # the hardest first
        self.page = page = Page("\n".join(item.file_lines()))
        self._is_all_rules = editor_of(item).limits_sections
        self.staying = staying.lines_that_stay(page, item) | referrers.quoted_by_tests(page, item)
        self.staying |= self._list_of_side_files() | self._everyday_commands() | staying.footer_lines(page)
        self._cited = {found.section for found in referrers.references(page, item)}

    def proposed(self, *, is_named: bool) -> list[Part]:
        """Return the parts that bring the file safely under its limits or, if it has none, its reference.

        A split that would come nowhere near a limit is proposed only for a file that the person named.
        """
        sections = list(self._whole_sections(self.page.root))
        reference = [frozenset(section.lines) for section in sections if self._is_reference(section)]
        topics = [frozenset(section.lines) for section in sections if not self._is_reference(section)]
        if not self.goals:
            size = len(self.page.text)
            half = Goal(unit=CHARACTERS, value=size, limit=size, quiet_at=size // 2)
            return self._parts_of(self._take([], reference, [half], _quiet))
        whole = self._take([], reference, self.goals, _aim)
        whole = self._take(whole, topics, self.goals, _quiet)
        chosen = self._with_last_resort(whole)
        if not self._missed(chosen):
            return self._parts_of(self._without_needless(chosen))
        would_raise_a_finding = any(goal.finding is None for goal in self._missed(whole))
        is_wanted = is_named or any(self._is_worth_doing(goal, whole) for goal in self.goals)
        return self._parts_of(whole) if is_wanted and not would_raise_a_finding else []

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

    def _whole_sections(self, outer: Section) -> Iterator[Section]:
        """Yield the outermost sections within one that may move whole."""
        if self._keeps_its_subsections(outer):
            return
        in_a_series = set() if self._is_all_rules else subjects.children_in_a_series(self.page, outer)
        for section in outer.children:
            if section in in_a_series:
                continue
            if self._is_free(section) and self._stands_alone(section):
                yield section
            else:
                yield from self._whole_sections(section)

    def _keeps_its_subsections(self, section: Section) -> bool:
        """Whether a section is for every task, or its own text would be left pointing at nothing."""
        if self.page.is_whole_file(section):
            return False
        return self.need_of(section) is Need.EVERY_TASK or staying.introduces_subsections(self.page, section)

    def _is_free(self, section: Section) -> bool:
        """Whether nothing in a section or its subsections has to stay."""
        if self.page.is_whole_file(section) or not self.staying.isdisjoint(section.lines):
            return False
        inner = section.with_descendants()
        return not any(each in self._cited or self.need_of(each) is Need.EVERY_TASK for each in inner)

    def _stands_alone(self, section: Section) -> bool:
        """Whether a section is reference, or a large topic beside the file's main one, and worth a side file."""
        if self._is_all_rules:
            return True
        size = self.page.size(section.lines)
        smallest = _SMALLEST_REFERENCE if self._is_reference(section) else _SMALLEST_TOPIC
        if size < min(smallest, len(self.page.text) // 8) or self._is_opening(section):
            return False
        if self._scope_of(set(section.lines)):  # as a rule for one folder, advice still loads when it is needed
            return True
        is_topic = subjects.names_a_subject(section) and 2 * size < len(self.page.text)
        return (is_topic or self._is_reference(section)) and not self._is_advice(section.lines)

    def _is_reference(self, section: Section) -> bool:
        is_scoped = bool(self._scope_of(set(section.lines)))
        return self._is_all_rules or is_scoped or self.need_of(section) is Need.LOOKED_UP

    def _is_advice(self, lines: Collection[int]) -> bool:
        blocks = self.page.blocks_from(lines)
        return not self._is_all_rules and subjects.advice_share(self.page, blocks) > _MOST_ADVICE

    def _is_opening(self, section: Section) -> bool:
        """Whether a section is the file's first words."""
        first = next(other for other in self.page.sections if not self.page.is_whole_file(other))
        is_short = self.page.size(section.lines) <= _LONGEST_OPENING
        return is_short and section is first and not subjects.names_a_subject(section)

    def _take(
        self, chosen: list[_Group], offered: list[_Group], goals: Sequence[Goal], target: Callable[[Goal], float]
    ) -> list[_Group]:
        """Return the chosen groups and enough more to reach each target: the smallest that does, or the largest."""
        chosen = list(chosen)
        for goal in goals:
            taken = set(chosen)
            savings = {group: goal.saving(self.page, group) for group in offered if group not in taken}
            left = sorted((group for group, saving in savings.items() if saving > 0), key=self.page.size)
            best_so_far = list(accumulate((savings[group] for group in left), max))
            excess = self._value(goal, chosen) - target(goal)
            while left and excess > 0:
                first_enough = bisect_left(best_so_far, excess, hi=len(left))
                chosen.append(left.pop(min(first_enough, len(left) - 1)))
                excess -= savings[chosen[-1]]
        return chosen

    def _with_last_resort(self, chosen: list[_Group]) -> list[_Group]:
        """Return the chosen groups and, if they are not enough, the end of a section too huge to do without."""
        chosen = list(chosen)
        taken = {number for group in chosen for number in group}
        values = [self._value(goal, chosen) for goal in self.goals]
        for section in self.page.sections:
            missed = [(goal, value) for goal, value in zip(self.goals, values, strict=True) if value > goal.quiet_at]
            if not missed:
                break
            hardest, _ = missed[0]
            free = [piece for piece in self._pieces(section, hardest) if taken.isdisjoint(piece)]
            count = max(self._needed_from_the_end(free, goal, value) for goal, value in missed)
            if end := frozenset(number for piece in free[-count:] for number in piece):
                chosen.append(end)
                taken |= end
                values = [value - goal.saving(self.page, end) for goal, value in zip(self.goals, values, strict=True)]
        return chosen

    def _needed_from_the_end(self, pieces: list[range], goal: Goal, value: int) -> int:
        """Return how many of the last pieces must move for a goal's value to come down to its aim, or else all."""
        value += goal.pointer_weight()
        for count, piece in enumerate(reversed(pieces), 1):
            value -= goal.weight(self.page, piece)
            if value <= _aim(goal):
                return count
        return len(pieces)

    def _pieces(self, section: Section, goal: Goal) -> list[range]:
        """Return the free passages of a huge section, or its subsections if they are one series such as "Step N"."""
        page = self.page
        if section in self._cited or any(map(self._keeps_its_subsections, (*section.ancestors(), section))):
            return []
        passages = [passage for passage in section.passages if self.staying.isdisjoint(passage)]
        if self._is_all_rules:
            return [] if page.is_whole_file(section) and section.children else passages
        series = [child.lines for child in subjects.longest_series(section) if self._is_free(child)]
        for pieces in (passages, series):
            lines = {number for piece in pieces for number in piece}
            is_huge = 2 * goal.weight(page, lines) > min(goal.limit, goal.value)
            if is_huge and len(pieces) > 1 and not self._is_advice(lines):
                return pieces
        return []

    def _without_needless(self, chosen: list[_Group]) -> list[_Group]:
        """Return the chosen groups without the small ones that a later one has made needless."""
        kept = dict.fromkeys(chosen)
        values = [self._value(goal, chosen) for goal in self.goals]
        for group in sorted(chosen, key=self.page.size):
            without = [value + goal.saving(self.page, group) for goal, value in zip(self.goals, values, strict=True)]
            if len(kept) > 1 and all(value <= _aim(goal) for goal, value in zip(self.goals, without, strict=True)):
                del kept[group]
                values = without
        return list(kept)

    def _is_worth_doing(self, goal: Goal, chosen: list[_Group]) -> bool:
        """Whether moving these groups goes a good part of the way to a goal."""
        saved = goal.value - self._value(goal, chosen)
        return goal.value > goal.quiet_at and saved >= _WORTH_DOING * (goal.value - goal.quiet_at)

    def _missed(self, chosen: list[_Group]) -> list[Goal]:
        return [goal for goal in self.goals if self._value(goal, chosen) > goal.quiet_at]

    def _value(self, goal: Goal, chosen: list[_Group]) -> int:
        """Return about what a goal's value will be once these groups have moved."""
        return goal.value - sum(goal.saving(self.page, group) for group in chosen)

    def _with_headings(self, lines: Collection[int]) -> set[int]:
        """Return lines with the headings that they would leave empty, and the blank lines between."""
        result = set(lines)
        for section in reversed(self.page.sections_with(lines)[1:]):
            is_all_there = all(passage[0] in result for passage in section.passages)
            is_emptied = is_all_there and all(child.line in result for child in section.children)
            if is_emptied and (section.passages or section.children) and section.line not in self.staying:
                result.update(section.lines)
        return result

    def _parts_of(self, chosen: list[_Group]) -> list[Part]:
        return [self._part(self._with_headings(group)) for group in sorted(chosen, key=min)]

    def _part(self, lines: set[int]) -> Part:
        page = self.page
        runs = page.runs(lines)
        members = tuple(member for first, last in runs for member in self._members(first, last))
        home = page.around(runs[0][0], runs[-1][1])
        series = [plain_title(child.title) for child in subjects.longest_series(home) if child.line in lines]
        if len(series) > 1 and home.line not in lines:
            return Part(f"{series[0]} to {series[-1]}", members, when=subjects.ANY_OCCASION)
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
        paths = {path for path in self.item.paths_named_on(lines) if _PLAIN_PATH.fullmatch(path)}
        counts = Counter(str(folder) for path in paths for folder in PurePosixPath(path, "_").parents[:-2])
        usual = [folder for folder, count in counts.items() if count >= 2 and 2 * count > len(paths)]
        return max((folder for folder in usual if (self.item.root.path / folder).is_dir()), key=len, default="")

    def _members(self, first: int, last: int) -> list[EntryRef]:
        """Return a stretch of lines as entries, parted where the file's own are."""
        starts = [first, *(entry.line for entry in self.item.document.entries_from(first + 1, last))]
        ends = [*(start - 1 for start in starts[1:]), last]
        return [self.item.on_lines(start, end) for start, end in zip(starts, ends, strict=True)]


def _aim(goal: Goal) -> float:
    """Return the value to stop at. It leaves room for the small files that share the limit, or they would be next."""
    with_room = (goal.quiet_at - size for size in goal.sharers.values())
    affordable = [value for value in with_room if value >= (AIM - _LEEWAY) * goal.limit]
    return min([(AIM + _NEAR_ENOUGH) * goal.limit, *affordable])


def _quiet(goal: Goal) -> float:
    return goal.quiet_at
