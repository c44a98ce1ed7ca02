"""Writing ARIA's promoted notes: their front matter, their tags and their links to one another."""

import os
import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from fusty.edits.draft import Draft
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar, set_field
from fusty.text.markdown import last_filled, outline
from fusty.text.source import Source


def tag_list(tags: Iterable[str]) -> str:
    return f"[{', '.join(map(scalar, dict.fromkeys(tags)))}]"


def note(title: str, body: str, tags: Iterable[str], today: date, origin: str = "") -> bytes:
    provenance = f"originally_at: {scalar(origin)}\n" if origin else ""
    heading = "" if body.lstrip().startswith("# ") else f"# {title}\n\n"
    return f"---\nLast updated: {today}\ntags: {tag_list(tags)}\n{provenance}---\n\n{heading}{body.strip()}\n".encode()


def dated(source: Source, today: date) -> Source:
    """In its front matter; or, as rules files have it, on a line of the body."""
    for number, line in enumerate(source.lines[:30], 1):
        if line.startswith("**Last updated:**"):
            return source.splice(number, number, f"**Last updated:** {today}")
    return set_field(source, "Last updated", str(today))


def retagged(
    source: Source, add: Iterable[str] = (), remove: Iterable[str] = (), rename: dict[str, str] | None = None
) -> Source:
    old, unwanted = frontmatter.split(source.text).fields.list_of("tags"), set(remove)
    new = tuple(dict.fromkeys((*((rename or {}).get(tag, tag) for tag in old if tag not in unwanted), *add)))
    return source if new == old else set_field(source, "tags", tag_list(new))


def _related(source: Source) -> tuple[int, int]:
    """The line of its `## Related` heading and the last line of that section, or zeros."""
    text = source.text
    headings = [heading for heading in outline(text).headings if heading.level <= 2 and not heading.underlined]
    own = next((heading.line for heading in headings if heading.title.lower() == "related"), 0)
    end = next((heading.line for heading in headings if heading.line > own), len(source.lines) + 1)
    return (own, last_filled(text.split("\n"), own, end - 1)) if own else (0, 0)


def extended(source: Source, block: str) -> Source:
    return source.insert_block(_related(source)[0] or len(source.lines) + 1, block)


def link_both_ways(draft: Draft, one: Path, other: Path, why: str) -> None:
    def linked(source: Source, path: Path, target: Path) -> Source:
        link = os.path.relpath(target, path.parent).replace(" ", "%20")
        if f"]({link})" in source.text:
            return source
        row, (_, last) = f"- [{target.name}]({link}) — {why}", _related(source)
        return source.insert(last + 1, row) if last else source.append(f"## Related\n{row}")

    draft.rewrite(one, lambda source: linked(source, one, other))
    draft.rewrite(other, lambda source: linked(source, other, one))


def nested(body: str) -> str:
    """In a backlog, any heading above the fifth level would start a new entry."""
    headings = {heading.line for heading in outline(body).headings if not heading.underlined}
    lines = enumerate(body.split("\n"), 1)
    return "\n".join(
        re.sub(r"^ *#{1,4} ", "##### ", line) if number in headings else line for number, line in lines
    ).strip()
