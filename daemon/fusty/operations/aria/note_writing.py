"""Writing ARIA's notes: their front matter, their tags, their sections and their links to one another."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date
from pathlib import Path

from msgspec import Struct

from fusty.edits.draft import Draft
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar, set_field
from fusty.text.link_targets import as_target, path_to
from fusty.text.markdown import last_filled, outline
from fusty.text.source import Source

UPDATED_LABEL = "**Last updated:**"  # how a rules file gives its date, having no front matter
_LINES_SEARCHED_FOR_LABEL = 30
_HIGH_HEADING = re.compile(r"^ *#{1,4} ")


class SectionSpan(Struct, frozen=True):
    """The line of a section's heading, and its last line that is not blank."""

    heading: int
    last: int


def new_note(
    title: str, body: str, tags: Iterable[str], today: date, *, fields: Mapping[str, str] | None = None
) -> bytes:
    """Return the bytes of a note, with any more `fields` in its front matter. It gets a title unless it has one."""
    more = "".join(f"{key}: {value}\n" for key, value in (fields or {}).items())
    front_matter = f"---\nLast updated: {today}\ntags: {_tag_list(tags)}\n{more}---"
    heading = "" if body.lstrip().startswith("# ") else f"# {title}\n\n"
    return f"{front_matter}\n\n{heading}{body.strip()}\n".encode()


def dated(source: Source, today: date) -> Source:
    """Return a note marked as updated today: on the line of its body that says so, or else in its front matter."""
    for number, line in enumerate(source.lines[:_LINES_SEARCHED_FOR_LABEL], 1):
        if line.startswith(UPDATED_LABEL):
            return source.splice(number, number, f"{UPDATED_LABEL} {today}")
    return set_field(source, "Last updated", str(today))


def retagged(
    source: Source, *, add: Iterable[str] = (), remove: Collection[str] = (), rename: Mapping[str, str] | None = None
) -> Source:
    """Return a note with its tags changed. If they come out the same, it is left byte for byte."""
    new_names = rename or {}
    old = frontmatter.split(source.text).fields.list_of("tags")
    kept = [new_names.get(tag, tag) for tag in old if tag not in remove]
    new = tuple(dict.fromkeys((*kept, *add)))
    return source if new == old else set_field(source, "tags", _tag_list(new))


def _tag_list(tags: Iterable[str]) -> str:
    distinct = dict.fromkeys(tags)
    return f"[{', '.join(map(scalar, distinct))}]"


def extended(source: Source, block: str) -> Source:
    """Return a note with a block added above its related links, or at its end if it has none."""
    related = _related_section(source)
    return source.insert_block(related.heading if related else len(source.lines) + 1, block)


def link_both_ways(draft: Draft, one: Path, other: Path, why: str) -> None:
    """Give each of two notes a link to the other under `## Related`, unless it has one."""
    draft.rewrite(one, lambda source: _linked(source, file=one, target=other, why=why))
    draft.rewrite(other, lambda source: _linked(source, file=other, target=one, why=why))


def _linked(source: Source, *, file: Path, target: Path, why: str) -> Source:
    link = as_target(path_to(target, file))
    if f"]({link})" in source.text:
        return source
    row = f"- [{target.name}]({link}) — {why}"
    related = _related_section(source)
    return source.insert(related.last + 1, row) if related else source.append(f"## Related\n{row}")


def _related_section(source: Source) -> SectionSpan | None:
    return find_section(source, lambda title: title == "related")


def find_section(source: Source, is_wanted: Callable[[str], bool]) -> SectionSpan | None:
    """Return the first section of level 1 or 2 whose title, in lower case, is wanted."""
    text = source.text
    headings = [heading for heading in outline(text).headings if heading.level <= 2 and not heading.underlined]
    start = next((heading.line for heading in headings if is_wanted(heading.title.lower())), None)
    if start is None:
        return None
    next_start = next((heading.line for heading in headings if heading.line > start), len(source.lines) + 1)
    return SectionSpan(start, last_filled(text.split("\n"), start, next_start - 1))


def with_low_headings(body: str) -> str:
    """Return a body with no heading above the fifth level, since in a backlog that would start a new entry."""
    lines = body.split("\n")
    for heading in outline(body).headings:
        if not heading.underlined:
            lines[heading.line - 1] = _HIGH_HEADING.sub("##### ", lines[heading.line - 1])
    return "\n".join(lines).strip()
