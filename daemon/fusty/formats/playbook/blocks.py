"""Dividing a playbook into blocks of `key: value` lines, which look like YAML and are not."""

import re
from collections.abc import Iterator

from msgspec import Struct

from fusty.text.fields import Fields, unquote
from fusty.text.markdown import Heading
from fusty.text.patterns import lazy

_FIELD = lazy(r"(?P<indent>\s*)(?P<bullet>-\s+)?(?P<key>\w+)\s*:(?:\s+(?P<value>.*))?$")
_HEADING = lazy(r"(?P<marks>#{1,6})\s+(?P<title>.*)")
_MAY_START_EMPTY = ("description", "evidence", "tags")
# YAML's ways of saying that the value is on the lines below.
_VALUE_FOLLOWS = frozenset({">", ">+", ">-", "|", "|+", "|-"})


class Block(Struct, kw_only=True):
    """The fields on lines `first` to `last`."""

    fields: Fields
    first: int
    last: int
    indent: str  # up to where its keys start
    archived: bool  # it stands under a heading that says "Archive"


class BlockReader:
    """Finds a playbook's blocks, and the headings between them.

    A block ends at a separator, or where one of its keys comes again, since lists need no separators.
    """

    def __init__(self, text: str) -> None:
        self.blocks: list[Block] = []
        self.headings: list[Heading] = []
        self._open: Block | None = None
        self._latest_key = ""
        self._in_archive = False
        for number, line in _lines_outside_comments(text):
            self._read_line(line, number)

    def _read_line(self, line: str, number: int) -> None:
        stripped = line.strip()
        if stripped == "---":
            self._open = None
        elif stripped.startswith("#"):
            self._read_heading(line, number)
        elif stripped and not stripped.startswith("```"):
            field = _FIELD.match(line.rstrip())
            if self._open and _continues_value(self._open, line, is_field=field is not None):
                self._add_to_value(self._open, stripped, number)
            elif field:
                self._read_field(field, number)

    def _read_heading(self, line: str, number: int) -> None:
        match = _HEADING.match(line)
        if not match:
            return
        heading = Heading(level=len(match["marks"]), title=match["title"].strip(), line=number)
        if heading.level == 1 and self._open:
            return  # inside a block, it is a YAML comment
        self._open = None
        self.headings.append(heading)
        if heading.level <= 2:
            self._in_archive = heading.title.lower().startswith("archive")

    def _add_to_value(self, block: Block, text: str, number: int) -> None:
        """Add a list item or a wrapped line to the latest key's value."""
        joint = ", " if text.startswith("- ") else " "
        value = block.fields.values[self._latest_key] + joint + text.removeprefix("- ")
        block.fields.values[self._latest_key] = value.strip(", ")
        block.last = number

    def _read_field(self, field: re.Match[str], number: int) -> None:
        key = field["key"].lower()
        block = self._open
        if block is None:
            if not field["value"] and key not in _MAY_START_EMPTY:
                return  # it introduces a list of blocks, as `lessons:` does
            block = self._start_block(field, number)
        elif key in block.fields.values and (field["bullet"] or key == "description"):
            block = self._start_block(field, number)
        value = unquote(field["value"] or "")
        block.fields.values[key] = "" if value in _VALUE_FOLLOWS else value
        block.fields.lines[key] = number
        block.last = number
        self._latest_key = key

    def _start_block(self, field: re.Match[str], number: int) -> Block:
        indent = " " * field.start("key")
        self._open = Block(fields=Fields(), first=number, last=number, indent=indent, archived=self._in_archive)
        self.blocks.append(self._open)
        return self._open


def _lines_outside_comments(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, leaving out HTML comments."""
    in_comment = False
    for number, line in enumerate(text.split("\n"), 1):
        if in_comment or line.lstrip().startswith("<!--"):
            in_comment = "-->" not in line
        else:
            yield number, line


def _continues_value(block: Block, line: str, *, is_field: bool) -> bool:
    """Whether a line is indented further than the block's keys, or is a list item with no key of its own."""
    indent = len(line) - len(line.lstrip())
    return indent > len(block.indent) or (not is_field and line.strip().startswith("- "))
