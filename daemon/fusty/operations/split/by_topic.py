"""Choosing what leaves a log or a memory index: whole themes, and never a firm rule. Age plays no part."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from fusty.evidence.similarity import EntryText
from fusty.evidence.subjects import FEWEST_MEMBERS, subjects
from fusty.formats.editor import Part
from fusty.formats.entry_ref import EntryRef
from fusty.model import Entry, Shape
from fusty.operations.entry_edits import editor_of
from fusty.text.firm_rules import is_firm
from fusty.text.markdown import item_text
from fusty.text.patterns import lazy

_MOST_BYTES = 40_000  # in one side file, which keeps it well under the limit for its size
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


def by_topic(items: Sequence[EntryRef], lines: list[str], sizes: dict[str, int], share: float) -> list[Part]:
    """Return the themes that hold about this share of a file's entries, or all that it has if those hold less."""
    whole = _amount(items, sizes)
    wanted = Counter({measure: math.ceil(amount * share) for measure, amount in whole.items()})
    themes = [part for theme in _themes(items, lines) for part in _in_batches(theme, sizes)]
    return _just_enough(themes, sizes, wanted)


def _themes(items: Sequence[EntryRef], lines: list[str]) -> Iterator[Part]:
    """Yield all that may move, surest first: the file's own categories, and then the subjects of the other entries."""
    free = [item for item in items if item.entry.type != "introduction" and not _is_a_rule(item, lines)]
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


def _in_batches(theme: Part, sizes: dict[str, int]) -> Iterator[Part]:
    """Yield the theme, in several parts if it is too large for one side file."""
    batch: list[EntryRef] = []
    size = 0
    for item in theme.members:
        if batch and size + sizes[item.id] > _MOST_BYTES:
            yield Part(theme.name, tuple(batch), when=theme.when)
            batch = []
            size = 0
        batch.append(item)
        size += sizes[item.id]
    yield Part(theme.name, tuple(batch), when=theme.when)


def _just_enough(themes: list[Part], sizes: dict[str, int], wanted: Counter[str]) -> list[Part]:
    """Return the first themes, until one more would do. That last one is the smallest that does."""
    amounts = [_amount(theme.members, sizes) for theme in themes]
    for position, amount in enumerate(amounts):
        if not wanted:
            return themes[:position]
        if amount >= wanted:
            enough = (later for later in range(position, len(themes)) if amounts[later] >= wanted)
            return [*themes[:position], themes[min(enough, key=lambda later: amounts[later].total())]]
        wanted = wanted - amount
    return themes


def _amount(items: Sequence[EntryRef], sizes: dict[str, int]) -> Counter[str]:
    return Counter(entries=len(items), size=sum(sizes[item.id] for item in items))
