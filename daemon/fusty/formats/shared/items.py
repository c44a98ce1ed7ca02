"""Items, which are bullets and table rows, and the category headings that they stand under."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from fusty.formats.shared.sections import BULLET_LEVEL, Parents, Section, UniqueKeys
from fusty.text.markdown import Heading, Outline, item_text, unstyled
from fusty.text.patterns import lazy

# Stands in the archives and side files that items are moved to, where there are too few to tell by their look.
ITEMS_MARK = "<!-- Each bullet or table row below is one entry. -->"
NO_CATEGORY = "(no category)"  # in an archive, heads an item that stood under no heading
DATE = lazy(r"\d{4}[-/]\d\d[-/]\d\d")
_LABEL = lazy(r"\W{0,4}(\w[\w ]{0,24}?)[*_ ]{0,3}[:：]")
_FIELD_NAMES = lazy(
    r"(?:the )?(?:mistake|rule|context|problem|issue|symptom|(?:root )?cause|fix|solution|lesson|why|reason|rationale"
    r"|decision|status|date|consequences?|prevention|correction|trigger|what happened|how to apply|alternatives)$"
)
_MOST_PROSE_LINES = 2  # beside a category's items, as a lead-in or a closing remark
_LINES_THAT_SAY_NOTHING = ("", "---", "***", "___")


class Body(Struct, frozen=True):
    """What stands below one heading."""

    items: list[Section]
    prose: list[int]  # the lines of text that are in no item
    has_subheadings: bool

    @property
    def is_list(self) -> bool:
        """Whether it is items, with at most a few words around them."""
        if not self.items:
            return False
        is_one_bullet = len(self.items) == 1 and self.items[0].level == BULLET_LEVEL
        return len(self.prose) <= (0 if is_one_bullet else _MOST_PROSE_LINES)

    @property
    def is_empty(self) -> bool:
        """Whether it has nothing in it."""
        return not (self.items or self.prose or self.has_subheadings)


class Items:
    """The items of one file, by the lines on which they stand."""

    def __init__(self, items: Iterable[Section], lines: list[str], headings: list[Heading], markup: set[int]) -> None:
        """`markup` are the lines that are no text, besides the headings: comments and the headers of tables."""
        self.all = sorted(items, key=lambda item: item.line)
        self._starts = [item.line for item in self.all]
        self._lines = lines
        self._headings = {heading.line for heading in headings}
        underlines = {line + 1 for line in self._headings if not lines[line - 1].lstrip().startswith("#")}
        in_items = {line for item in self.all for line in range(item.line, item.end + 1)}
        self._not_prose = markup | self._headings | underlines | in_items
        self._labels = Counter(_label(item) for item in self.all)

    def between(self, first: int, last: int) -> Body:
        """Return what stands on these lines."""
        numbers = range(first, last + 1)
        others = (number for number in numbers if number not in self._not_prose)
        return Body(
            items=self.all[bisect_left(self._starts, first) : bisect_right(self._starts, last)],
            prose=[number for number in others if self._lines[number - 1].strip() not in _LINES_THAT_SAY_NOTHING],
            has_subheadings=not self._headings.isdisjoint(numbers),
        )

    def below(self, section: Section) -> Body:
        """Return what stands below a section's heading."""
        return self.between(section.line + 1, section.end)

    def are_fields(self, body: Body) -> bool:
        """Whether bullets are the parts of one entry, such as "Mistake:" and "Rule:", and not an entry each."""
        labels = [label for item in body.items if (label := _label(item))]
        own = Counter(labels)
        # A label that each heading has once is a field's name in any language.
        fields = [label for label in own if _FIELD_NAMES.match(label) or (own[label] == 1 and self._labels[label] > 1)]
        is_one_kind = len(own) == 1 and len(labels) == len(body.items) > 1  # "Rule: ..." again and again
        return not is_one_kind and 2 * sum(own[label] for label in fields) >= len(body.items)


def _label(item: Section) -> str:
    """Return the word or two before a bullet's colon, in lower case, or "" if it does not start like that."""
    match = _LABEL.match(unstyled(item.title)) if item.level == BULLET_LEVEL else None
    return match[1].lower() if match else ""


def bullets(found: Outline, lines: list[str], parents: Parents) -> list[Section]:
    """Return a section for each bullet that is not nested in another. `keyed` gives them their keys."""
    return [
        Section(
            level=BULLET_LEVEL,
            title=item_text(lines[first - 1]),
            line=first,
            end=last,
            key="",
            parent=parents.title_above(first),
        )
        for first, last in found.items
    ]


def comment_lines(found: Outline) -> set[int]:
    """Return the lines in comments."""
    return {line for first, last in found.comments for line in range(first, last + 1)}


def is_marked(found: Outline) -> bool:
    """Whether a file says that its items are its entries."""
    return any(comment == ITEMS_MARK for comment, _ in found.comment_texts)


def keyed(parts: Iterable[Section]) -> list[Section]:
    """Return sections and items in the order of their lines, each with a key that no other has."""
    ordered = sorted(parts, key=lambda part: part.line)
    keys = UniqueKeys()
    result = []
    for part in ordered:
        key = keys.key_for(part.name or part.title)
        result.append(replace(part, key=key, parent="" if part.parent == NO_CATEGORY else part.parent))
    return result
