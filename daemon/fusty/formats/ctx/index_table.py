"""The top of a ctx file: its index table, and where a new entry goes."""

import re

from fusty.formats.ctx.parsing import CtxDocument, parse_entries
from fusty.model import Entry
from fusty.text.markdown import Span
from fusty.text.source import Source

_HEADER_RULE = re.compile(r"\s*\|[\s:|-]+\|\s*$")
_DATE_LENGTH = len("YYYY-MM-DD")


def reindexed(source: Source) -> Source:
    """Rewrite the rows of a populated table. Empty markers, and anything else between them, are left alone."""
    document = parse_entries("", source.text)
    old_rows = _row_lines(source, document)
    if not old_rows:
        return source
    first, last = old_rows
    rows = [_row(entry) for entry in document.entries if entry.hidden != "comment"]
    # A row that is already right keeps its bytes.
    as_written = {line.strip(): line for line in source.between(first, last)}
    return source.splice(first, last, [as_written.get(row, row) for row in rows])


def _row_lines(source: Source, document: CtxDocument) -> Span | None:
    """Return the lines of the table's rows, or None if there is no table. With no rows, the span is empty."""
    if not document.index:
        return None
    start, end = document.index
    # An entry that has strayed between the markers may have a table of its own.
    end = min((entry.line for entry in document.entries if entry.hidden == "index"), default=end)
    rule = next((number for number in range(start + 1, end) if _HEADER_RULE.match(source.lines[number - 1])), None)
    if rule is None:
        return None
    last = rule
    while last + 1 < end and source.lines[last].lstrip().startswith("|"):
        last += 1
    return rule + 1, last


def _row(entry: Entry) -> str:
    title = entry.title.replace("|", "\\|")
    return f"| {entry.name[:_DATE_LENGTH]} | {title} |"


def with_entries(blocks: list[Source], source: Source) -> Source:
    """Return the file with each entry's lines in turn put above the other entries, where the newest belongs."""
    document = parse_entries("", source.text)
    line = next((entry.line for entry in document.entries if not entry.hidden), len(source.lines) + 1)
    if document.themes_line:
        line = min(line, document.themes_line)
    return reindexed(source.insert_blocks(line, (block.lines for block in reversed(blocks))))
