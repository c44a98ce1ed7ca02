"""Parsing a playbook: blocks of `key: value` lines that look like YAML and are not."""

import re
from collections.abc import Iterator

from msgspec import Struct

from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.ignores import ignores_in_text
from fusty.formats.shared.sections import UniqueKeys
from fusty.model import Document, Entry, Shape, lifecycle_from
from fusty.text.fields import Fields, unquote
from fusty.text.patterns import lazy

_FIELD = lazy(r"(\s*)(-\s+)?(\w+)\s*:(?:\s+(.*))?$")
_MAY_START_EMPTY = ("description", "evidence", "tags")


class Lesson(Entry, frozen=True, kw_only=True, gc=False):
    """A missing score sits exactly on its threshold, and so protects the lesson."""

    category: str = "general"
    confidence: float = 0.5
    decay_days: int = 180
    renewed_line: int = 0
    indent: str = ""


class Playbook(Document, frozen=True, kw_only=True, gc=False):
    lessons: tuple[Lesson, ...] = ()


class _Block(Struct):
    fields: Fields
    first: int
    last: int
    indent: str
    archived: bool


def parse_archive(path: str, text: str) -> Playbook:
    return parse(path, text, archive=True)


def parse(path: str, text: str, *, archive: bool = False) -> Playbook:
    lessons, problems, keys = [], [], UniqueKeys()
    for block in _blocks(text):
        fields = block.fields
        if not (description := fields.text("description")):
            continue
        typed = FieldReader(path, fields)
        confidence, importance = typed.number("confidence", 0, 1), typed.number("importance", 0, 10)
        replaced_by = fields.text("superseded_by")
        lessons.append(
            Lesson(
                path=path,
                line=block.first,
                end=block.last,
                title=description,
                type="lesson",
                shape=Shape.SECTION,
                key=keys.key_for(description),
                tags=fields.list_of("tags"),
                lifecycle=lifecycle_from(superseded=bool(replaced_by), archived=archive or block.archived),
                superseded_by=replaced_by,
                created=typed.day("created_at"),
                verified=typed.day("renewed_at"),
                importance=5 if importance is None else importance,
                confidence=0.5 if confidence is None else confidence,
                decay_days=int(typed.number("decay_days", 0) or 180),
                category=fields.text("category").lower() or "general",
                renewed_line=fields.lines.get("renewed_at", 0),
                indent=block.indent,
                doubtful=bool(typed.problems),
            )
        )
        problems += typed.problems
    return Playbook(
        path=path,
        role="entries",
        entries=tuple(lessons),
        lessons=tuple(lessons),
        problems=() if archive else tuple(problems),
        ignores=ignores_in_text(text),
        is_archive=archive,
    )


def _blocks(text: str) -> Iterator[_Block]:
    """A block ends at a separator, or where one of its keys comes again, since lists need no separators."""
    block, key, archived, in_comment = None, "", False, False
    for number, line in enumerate(text.split("\n"), 1):
        stripped = line.strip()
        if in_comment or stripped.startswith("<!--"):
            in_comment = "-->" not in stripped
            continue
        heading = re.match(r"#{1,6}\s+(.*)", line)
        if stripped == "---" or (heading and line.startswith("##")):
            if block:
                yield block
            block, key = None, ""
        if heading and not line.startswith("###") and not block:
            archived = heading[1].lower().startswith("archive")
        if not stripped or stripped == "---" or stripped.startswith(("#", "```")):
            continue
        match = _FIELD.match(line.rstrip())
        deeper = block is not None and len(line) - len(line.lstrip()) > len(block.indent)
        if block and key and (not match or deeper) and (deeper or stripped.startswith("- ")):
            joint = ", " if stripped.startswith("- ") else " "
            block.fields.values[key] = f"{block.fields.values[key]}{joint}{stripped.removeprefix('- ')}".strip(", ")
            block.last = number
        elif match and (block or match[3].lower() in _MAY_START_EMPTY or match[4]):
            key = match[3].lower()
            if block and key in block.fields.values and (match[2] or key == "description"):
                yield block
                block = None
            if block is None:
                block = _Block(Fields(), number, number, " " * len(match[1] + (match[2] or "")), archived)
            value = unquote(match[4] or "")
            block.fields.values[key] = "" if re.fullmatch(r"[>|][+-]?", value) else value
            block.fields.lines[key] = block.last = number
    if block:
        yield block
