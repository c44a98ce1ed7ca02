"""What the person or their agent needs to choose for themselves: each section's size and fate, and what is left."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from fusty.edits.draft import Draft
from fusty.formats.editor import Part
from fusty.operations.split import staying
from fusty.operations.split.by_section import Chooser
from fusty.operations.split.goals import Goal
from fusty.operations.split.page import Page, Section
from fusty.operations.split.subjects import Need
from fusty.text.source import decode_text
from fusty.text.words import plural, shorten

_TITLE_WIDTH = 50
_SECTIONS_NAMED = 4


class Row(Struct, frozen=True):
    """One section of a file, with its subsections."""

    section: Section
    depth: int
    characters: int
    is_proposed: bool  # some of its own text is in a part
    fate: str  # a few words, such as "moves" or "2 firm rules"

    def __str__(self) -> str:
        section = self.section
        heading = f"{'#' * section.level} {shorten(section.title, _TITLE_WIDTH)}"
        return f"{section.line}-{section.end} {heading} ({', '.join(filter(None, [str(self.characters), self.fate]))})"


def rows(chooser: Chooser, parts: Sequence[Part]) -> list[Row]:
    """Return a row for each section of an instruction file, given the parts that are to leave it."""
    page = chooser.page
    members = [item.entry for part in parts for item in part.members if item.file == chooser.item.file]
    moving = {number for entry in members for number in range(entry.line, entry.end + 1)}
    firm = staying.firm_lines(page)
    marked = staying.marked_lines(page)
    found = []
    for section in page.sections:
        if page.is_whole_file(section):
            continue
        words = []
        if not moving.isdisjoint(section.lines):
            is_whole = all(number in moving for number in section.lines if page.says_something(number))
            words.append("moves" if is_whole else "moves in part")
        elif chooser.need_of(section) is Need.EVERY_TASK:
            words.append("for every task")
        if rules := len(firm.intersection(section.lines)):
            words.append(plural(rules, "firm rule"))
        if section.line in marked:
            words.append("in a marked block")
        depth = sum(not page.is_whole_file(outer) for outer in section.ancestors())
        is_proposed = not moving.isdisjoint(section.own_lines)
        found.append(Row(section, depth, page.size(section.lines), is_proposed, ", ".join(words)))
    return found


def shortfall(chooser: Chooser, draft: Draft) -> Iterator[str]:
    """Yield by how much a file stays over each limit after a draft's edits, and then what else would do."""
    before = chooser.page
    path = chooser.item.entry.path
    after = Page(decode_text(draft.content(chooser.item.file) or b""))
    missed = []
    for goal in chooser.goals:
        saved = _whole(goal, before) - _whole(goal, after)
        over = goal.value - saved - goal.limit
        whose = f"{goal.finding.agent}'s" if goal.finding and goal.finding.agent else "its"
        crowded = [other for other, size in goal.sharers.items() if goal.value - saved + size > goal.quiet_at]
        if crowded and over <= 0:
            yield f"{', '.join(crowded)} must share {whose} limit with {path}, with too little room. Split that next."
        if over > _whole(goal, after):
            yield (
                f"{path} and the files that load with it stay {over:,} {goal.unit} over {whose} limit of "
                f"{goal.limit:,}, which is more than this one file holds."
            )
        elif over > 0:
            yield f"{path} stays {over:,} {goal.unit} over {whose} limit of {goal.limit:,}."
        elif goal.value - saved > goal.quiet_at:
            yield f"{path} stays near {whose} limit of {goal.limit:,} {goal.unit}, with {-over:,} to spare."
        else:
            continue
        missed.append(goal)
    if missed:
        yield from _other_ways(chooser, after, missed)
    elif not chooser.goals and after.text == before.text:
        yield f"{path} is within its limits, and has too little reference material to be worth a side file."


def _whole(goal: Goal, page: Page) -> int:
    lists = {number for section in page.sections if section.title == "Themes" for number in section.lines[:1]}
    return goal.weight(page, set(range(1, len(page.lines) + 1)) - lists)


def _other_ways(chooser: Chooser, after: Page, missed: Sequence[Goal]) -> Iterator[str]:
    yield "fusty leaves rules, everyday commands, imports and other tools' text loaded. What else would do:"
    if after.text == chooser.page.text and (parts := chooser.proposed(is_named=True)):
        names = ", ".join(f'"{shorten(part.name, _TITLE_WIDTH)}"' for part in parts)
        yield f"- Go part of the way: name the file to `fusty split`, which then moves {names}."
    sections = [section for section in after.sections if not after.is_whole_file(section)]
    largest = sorted(sections, key=lambda section: -after.size(section.own_lines))[:_SECTIONS_NAMED]
    named = [f'"{shorten(s.title, _TITLE_WIDTH)}" ({after.size(s.own_lines):,} characters)' for s in largest]
    if named:
        yield f"- Shorten the largest sections, or pick some (`fusty split FILE` at a terminal): {', '.join(named)}."
    yield '- Say "tidy up" to your agent, which can tell the rules that matter for only some tasks.'
    findings = [goal.finding for goal in missed if goal.finding]
    for finding in findings:
        for fix in finding.fixes:
            yield f"- {fix.label.capitalize()}: `fusty review` offers that for finding {finding.id}."
        if finding.setting and ", " in finding.evidence:
            yield f"- Name another of the files that load with it to `fusty split`: {finding.evidence}."
    if findings:
        yield f"- Keep it as it is: `fusty accept {findings[0].id}`."
