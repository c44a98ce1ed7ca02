"""Finding the YAML front matter of a text, and changing one key of it at a time."""

import json
import re

from msgspec import Struct

from fusty.text.fields import SAFE_LENGTH, Fault, Fields, canonical, load, load_by_line
from fusty.text.patterns import lazy
from fusty.text.source import Source

_OPENING = lazy(r"(?:[ \t]*\n)*+---[ \t]*\n")
_CLOSING = lazy(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_GLUED_CLOSING = lazy(r"[^-\s|]---[ \t]*$", re.MULTILINE)  # with the last character of the value before it
_STARTS_WITH_KEY = lazy(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:\{|[\"']?\w[\w .\-]{0,80}[\"']?:(?:\s|$)|---[ \t]*\n|$)")
_CONTINUES_VALUE = lazy(r"[ \t]+[^\s#]|- ")
_TRAILING_COMMENT = lazy(r"(?<![ \t])[ \t]++#\s[^\"']*$")
_NOT_STRINGS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")


class FrontMatter(Struct):
    """A text, divided into its fields and its body."""

    fields: Fields
    body: str
    body_line: int = 1
    opening: int = 0  # the lines of the two fences; 0 where there is none
    closing: int = 0


def split(text: str) -> FrontMatter:
    """Divide a text into fields and body. Only a fence that opens the file starts them, and a whole line ends them."""
    start = _yaml_start(text)
    if start is None:
        return FrontMatter(Fields(), body=text)
    first_line = text.count("\n", 0, start) + 1
    closing = _CLOSING.search(text, start)
    if not closing:
        block = text[start : start + SAFE_LENGTH]
        return _split_at_glued_fence(text, start, block, first_line) or _never_closed(text, block, first_line)

    block = text[start : closing.start()]
    fields = load(block, first_line)
    # After a glued fence, what looked like the closing one is a rule in the body.
    if fields.error and (glued := _split_at_glued_fence(text, start, block, first_line)):
        return glued
    closing_line = first_line + block.count("\n")
    body = text[closing.end() + 1 :]
    return FrontMatter(fields, body, body_line=closing_line + 1, opening=first_line - 1, closing=closing_line)


def _yaml_start(text: str) -> int | None:
    """Return the offset just below the opening fence, or None if there is none or it is only a rule."""
    opening = _OPENING.match(text)
    if opening and _STARTS_WITH_KEY.match(text, opening.end()):
        return opening.end()
    return None


def _split_at_glued_fence(text: str, start: int, block: str, first_line: int) -> FrontMatter | None:
    """Divide the text at a line like `key: value---`, if the block that begins at offset `start` has one."""
    glued = _GLUED_CLOSING.search(block)
    if not glued:
        return None
    line = first_line + block.count("\n", 0, glued.start())
    fields = load_by_line(block[: glued.start() + 1], first_line)
    fields.error = Fault(line, "the closing --- of the front matter is not on a line of its own")
    return FrontMatter(fields, body=text[start + glued.end() + 1 :], body_line=line + 1, opening=first_line - 1)


def _never_closed(text: str, block: str, first_line: int) -> FrontMatter:
    """Return the keys above the first blank line as the fields, and the whole text as the body."""
    fields = load_by_line(block.partition("\n\n")[0], first_line)
    if not fields.values:
        return FrontMatter(fields, body=text)
    opening = first_line - 1
    fields.error = Fault(opening, "the front matter is never closed with ---")
    return FrontMatter(fields, body=text, opening=opening)


def body_line(text: str) -> int:
    """Return the line on which the body starts, without parsing any YAML."""
    start = _yaml_start(text)
    closing = None if start is None else _CLOSING.search(text, start)
    if not closing:
        return 1
    closing_line = text.count("\n", 0, closing.end()) + 1
    return closing_line + 1


def scalar(value: str) -> str:
    """Return the value as YAML that any reader takes for that same string or date."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return value
    simple = re.fullmatch(r"[^\W\d][\w ./()@+-]*(?<! )", value)
    if simple and value.lower() not in _NOT_STRINGS:
        return value
    return json.dumps(value, ensure_ascii=False)


def set_field(source: Source, key: str, value: str | None) -> Source:
    """Set one key to a piece of YAML, or remove it, changing no other line."""
    front = split(source.text)
    if not front.opening:
        return source if value is None else source.insert(1, f"---\n{key}: {value}\n---\n")
    if not front.closing:
        raise ValueError("its front matter is not closed by a --- line")
    first = front.fields.lines.get(canonical(key))
    if first is None:
        return source if value is None else source.insert(front.closing, f"{key}: {value}\n")
    last = first
    while last + 1 < front.closing and _CONTINUES_VALUE.match(source.lines[last]):
        last += 1
    if value is None:
        return source.splice(first, last)
    return source.splice(first, last, [_with_value(source.lines[first - 1], value)])


def _with_value(line: str, value: str) -> str:
    """Return a key's line with another value, keeping the key's spelling, its comment and its line end."""
    content = line.rstrip("\r\n")
    line_end = line.removeprefix(content)
    key = content.partition(":")[0]
    comment = _TRAILING_COMMENT.search(content)
    return f"{key}: {value}{comment[0] if comment else ''}{line_end}"


def without(source: Source, *keys: str) -> Source:
    """Remove keys, and the fences too if that leaves nothing between them."""
    edited = source
    for key in keys:
        edited = set_field(edited, key, None)
    front = split(edited.text)
    emptied = edited != source and front.closing == front.opening + 1
    return edited.splice(front.opening, front.closing) if emptied else edited
