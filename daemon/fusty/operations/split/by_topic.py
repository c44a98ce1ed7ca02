"""Choosing what leaves a log or a memory index: whole themes, and never a firm rule. Age plays no part."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from fusty.evidence.similarity import EntryText
from fusty.evidence.subjects import FEWEST_MEMBERS, subjects
from fusty.formats.editor import Part
from fusty.formats.entry_ref import EntryRef
from fusty.formats.parsed_root import Unit
from fusty.model import Entry, Shape
from fusty.operations.entry_edits import editor_of
from fusty.operations.split.goals import AIM, Goal
from fusty.operations.split.moving import MOST_CHARACTERS
from fusty.operations.split.page import Page
from fusty.text.firm_rules import is_firm
from fusty.text.markdown import item_text
from fusty.text.patterns import lazy

_HEADING_LINES = 3  # above the pointers, with its blank lines
_RULE = r"(?:rules?|regeln?|règles?|reglas?|regras?|regola|правил[оа]|规则|ルール)"
_RULE_LABEL = lazy(rf"(?:^[\W\d_]*|\*\*)(?:\w+ )?{_RULE}(?: \w+){{0,3}}[*_ ]*(?:[:：]|$)", re.IGNORECASE)
_HEADING_OF_RULES = lazy(rf"\b(?:{_RULE}|don'?ts|critical|guardrails)\b", re.IGNORECASE)
# Such a heading sorts entries by time, status or kind, which tells nobody when to read them.
_NAMES_NO_SUBJECT = lazy(
    r".*\b(?:20\d\d|(?:week|sprint|phase|session|day|round|v) ?\d[\d.]*)\b"
    r"|\W*(?:active?|aktiv|current|recent|latest|older|old|archived?|archiv|misc|miscellaneous|others?|general"
    r"|accepted|proposed|superseded|deprecated|open|done|what|key|notes|entries|log|index|memory|memories|lessons"
    r"|learnings|decisions|mistakes|gotchas|patterns|feedback|projects?|references?|user|preferences)\b",
    re.IGNORECASE,
)
_LINK_TARGET = lazy(r"\]\([^()]*+\)")


class ThemeChooser:
    """Chooses the themes that bring one file, whose movable entries these are, well under its limits."""

    def __init__(self, items: Sequence[EntryRef], goals: Sequence[Goal]) -> None:
        self._first = items[0]
        self._goals = goals
        lines = self._first.file_lines()
        self._page = Page("\n".join(lines))
        entries = [item for item in items if item.entry.type != "introduction"]
        free = [item for item in entries if not _is_a_rule(item, lines)]
        self._themes = [part for theme in _themes(entries, free, lines) for part in self._in_batches(theme)]
        self._rules = len(entries) - len(free)
        self._without_a_theme = len(free) - sum(len(theme.members) for theme in self._themes)

    def proposed(self) -> list[Part]:
        """Return just enough themes, or all that there are. A file that is within its limits gives them all."""
        if not self._goals:
            return self._themes
        return [] if self._would_hide_its_pointers() else self._just_enough()

    def shortfall(self, moving: Sequence[Part]) -> Iterator[str]:
        """Yield by how much the file stays over each limit once these parts have moved, and what else would do."""
        path = self._first.entry.path
        own = [part for part in moving if part.members[0].file == self._first.file]
        missed = [goal for goal in self._goals if self._left(goal, own) > goal.quiet_at]
        for goal in missed:
            over = self._left(goal, own) - goal.limit
            distance = f"{over:,} {goal.unit} over" if over > 0 else f"within {-over:,} {goal.unit} of"
            yield f"{path} stays {distance} its limit of {goal.limit:,}."
        if not missed:
            if not self._themes:
                yield f"{path} has no theme of {FEWEST_MEMBERS} or more entries that are not rules."
            return
        yield f"Entries that stay: {self._rules:,} with a firm rule, {self._without_a_theme:,} with no theme."
        if self._themes and self._would_hide_its_pointers():
            yield "Its themes stay too, since the agent would stop reading before the pointers to them."
        yield "- Merge entries that overlap (`fusty consolidate`), or archive those that no longer hold."
        yield '- Say "tidy up" to your agent, which can find themes that share no word.'
        if finding := next((goal.finding for goal in missed if goal.finding), None):
            yield f"- Keep it as it is: `fusty accept {finding.id}`."

    def _would_hide_its_pointers(self) -> bool:
        """Whether an agent would cut the file short even without its themes. The pointers stand at its end."""
        cuts = (goal for goal in self._goals if goal.quiet_at < goal.limit)
        return any(self._left(goal, self._themes) > goal.limit for goal in cuts)

    def _just_enough(self) -> list[Part]:
        """Return the first themes, until one more would do. That last one is the smallest that does."""
        wanted = Counter({at: goal.value - int(AIM * goal.limit) for at, goal in enumerate(self._goals)})
        savings = [
            Counter({at: self._saving(goal, theme) for at, goal in enumerate(self._goals)}) for theme in self._themes
        ]
        for position, saving in enumerate(savings):
            if saving >= wanted:
                enough = (later for later in range(position, len(savings)) if savings[later] >= wanted)
                smallest = min(enough, key=lambda later: savings[later].total())
                return [*self._themes[:position], self._themes[smallest]]
            wanted -= saving
        return self._themes

    def _left(self, goal: Goal, parts: Sequence[Part]) -> int:
        """Return a goal's value once these parts have moved."""
        heading = _HEADING_LINES if parts and goal.unit == Unit.LINES else 0
        return goal.value + heading - sum(self._saving(goal, part) for part in parts)

    def _saving(self, goal: Goal, part: Part) -> int:
        """Return about what moving a part saves in a goal's unit, net of its pointer."""
        if goal.unit == Unit.ENTRIES:
            return len(part.members)
        numbers = [number for item in part.members for number in _lines_of(item)]
        pointer = 1 if goal.unit == Unit.LINES else len(part.description) + 3 * len(part.name)
        return goal.weight(self._page, numbers) - pointer

    def _in_batches(self, theme: Part) -> Iterator[Part]:
        """Yield the theme, in several parts if it is too large for one side file."""
        batch: list[EntryRef] = []
        total = 0
        for item in theme.members:
            size = self._page.size(_lines_of(item))
            if batch and total + size > MOST_CHARACTERS:
                yield replace(theme, members=tuple(batch))
                batch = []
                total = 0
            batch.append(item)
            total += size
        yield replace(theme, members=tuple(batch))


def _lines_of(item: EntryRef) -> range:
    return range(item.entry.line, item.entry.end + 1)


def _themes(items: Sequence[EntryRef], free: Sequence[EntryRef], lines: list[str]) -> Iterator[Part]:
    """Yield the themes of the entries that are free to move: the file's own categories, then subjects, surest first."""
    in_category = Counter(map(_category, items))
    by_category = defaultdict(list)
    for item in free:
        by_category[_category(item)].append(item)
    others = []
    for name, members in by_category.items():
        is_the_whole_file = in_category[name] > len(items) / 2 and not _is_a_topic(members[0])
        is_worth_a_file = len(members) >= FEWEST_MEMBERS or _is_a_topic(members[0])
        if name and is_worth_a_file and not is_the_whole_file and not _NAMES_NO_SUBJECT.match(name):
            yield _theme(name, members)
        else:
            others += members
    others.sort(key=lambda item: item.entry.line)
    for subject in subjects([_compared(item.entry, lines) for item in others]):
        yield _theme(subject.name, [others[position] for position in subject.members])


def _theme(subject: str, members: list[EntryRef]) -> Part:
    name = subject.capitalize() if subject.islower() else subject
    return Part(name, tuple(members), when=f"your work touches {re.sub(r'[][<>`*@]', '', subject)}")


def _is_a_rule(item: EntryRef, lines: list[str]) -> bool:
    """Whether an entry orders or forbids, or gives something as a rule, so that the agent must go on loading it."""
    entry = item.entry
    if is_firm(entry.title):
        return True
    if editor_of(item).keeps_rules_apart:
        return False
    if is_firm(entry.parent) or _HEADING_OF_RULES.search(entry.parent):
        return True
    return any(is_firm(line) or _RULE_LABEL.search(line) for line in lines[entry.line - 1 : entry.end])


def _is_a_topic(item: EntryRef) -> bool:
    """Whether an entry is a section of an index, which covers a topic by itself, unlike one lesson of a log."""
    entry = item.entry
    return item.document.role == "memory" and entry.shape is Shape.SECTION and entry.end - entry.line > FEWEST_MEMBERS


def _category(item: EntryRef) -> str:
    return item.entry.title if _is_a_topic(item) else item.entry.parent


def _compared(entry: Entry, lines: list[str]) -> EntryText:
    """Return an entry's words. All of a bullet's first line is its title, but for the paths that it links to."""
    first, *rest = (_LINK_TARGET.sub("]", line) for line in lines[entry.line - 1 : entry.end])
    if entry.shape is Shape.BULLET:
        return EntryText(item_text(first), "\n".join(rest))
    return EntryText(entry.title, first if entry.shape is Shape.ROW else "\n".join(rest))
