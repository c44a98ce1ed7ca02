"""Mending the front matter of a skill or a rule, where there is one way to do it."""

import json
import re

from msgspec.structs import replace

from fusty.text import frontmatter
from fusty.text.source import Source


def without_byte_order_mark(source: Source) -> Source:
    """Return a file in UTF-8 without its mark. Any other encoding needs one."""
    return replace(source, bom=b"") if source.encoding == "utf-8" else source


def with_header_first(source: Source) -> Source:
    """Return a file without the blank lines above its front matter."""
    front = frontmatter.split(source.text)
    return source.splice(1, front.opening - 1) if front.closing else source


def with_name(source: Source, name: str) -> Source:
    """Return a file whose front matter gives a name, if it has front matter with no such key."""
    front = frontmatter.split(source.text)
    if not front.closing or "name" in front.fields.lines:
        return source
    return source.insert(front.opening + 1, f"name: {frontmatter.scalar(name)}\n")


def with_line(source: Source, line: str) -> Source:
    """Return a file with one more line in its front matter, which is made if there is none."""
    front = frontmatter.split(source.text)
    if front.closing:
        return source.insert(front.closing, f"{line}\n")
    return source.insert(1, f"---\n{line}\n---\n\n")


def with_quoted_description(source: Source) -> Source:
    """Return a file whose plain description is in quotes, if that makes its front matter valid."""
    front = frontmatter.split(source.text)
    first = front.fields.lines.get("description")
    if not front.closing or first is None:
        return source
    last = first
    while last + 1 < front.closing and re.match(r"[ \t]+\S", source.lines[last]):
        last += 1
    key, _, value = " ".join(line.strip() for line in source.between(first, last)).partition(":")
    if not re.match(r"\s*[^\s\"'|>\[{#]", value):
        return source
    quoted = source.splice(first, last, f"{key}: {json.dumps(value.strip(), ensure_ascii=False)}\n")
    return source if frontmatter.split(quoted.text).fields.error else quoted
