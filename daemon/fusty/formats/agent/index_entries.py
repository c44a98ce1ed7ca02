"""The entries of a memory index, and of the side files that were split from one."""

from msgspec.structs import replace

from fusty.formats.shared import items
from fusty.formats.shared.sections import BULLET_LEVEL, Parents, Section
from fusty.model import Entry
from fusty.text.markdown import Heading, Outline

_PROSE_LEVEL = 1  # of a section that is a line of text beside the bullets


def with_bullets(
    path: str, entries: tuple[Entry, ...], lines: list[str], found: Outline, headings: list[Heading]
) -> tuple[Entry, ...]:
    """Return the entries with each section that is a list replaced by its bullets and any words around them."""
    parents = Parents(headings)
    listed = items.Items(items.bullets(found, lines, parents), lines, headings, markup=items.comment_lines(found))
    is_marked = items.is_marked(found)
    categories = {heading.line for heading in headings} if is_marked else set()
    kept = []
    parts: list[Section] = []
    for entry in entries:
        body = listed.between(entry.line, entry.end)
        is_category = body.is_list and (is_marked or not (items.DATE.search(entry.title) or listed.are_fields(body)))
        if is_category and (body.items[0].line != entry.line or len(body.items) > 1):
            parts += body.items
            parts += [_prose(lines, line, parents) for line in body.prose]
        elif entry.line not in categories or body.items or body.prose:
            kept.append(entry)
    made = [_entry(path, part) for part in items.keyed(parts)]
    return _with_unique_keys(kept, made)


def _prose(lines: list[str], line: int, parents: Parents) -> Section:
    title = lines[line - 1].strip()
    return Section(level=_PROSE_LEVEL, title=title, line=line, end=line, key="", parent=parents.title_above(line))


def _entry(path: str, part: Section) -> Entry:
    return Entry(
        path=path,
        line=part.line,
        end=part.end,
        title=part.title,
        type="instruction" if part.level == BULLET_LEVEL else "introduction",
        shape=part.shape,
        key=part.key,
        parent=part.parent,
    )


def _with_unique_keys(kept: list[Entry], made: list[Entry]) -> tuple[Entry, ...]:
    """Return all the entries in order. Where a bullet reads like a section's title, the section keeps the key."""
    taken = {entry.key for entry in kept}
    renamed = [replace(entry, key=f"- {entry.key}") if entry.key in taken else entry for entry in made]
    return tuple(sorted(kept + renamed, key=lambda entry: entry.line))
