"""The top of a ctx file: its index table, and where a new entry goes."""

import re

from fusty.formats.ctx import parsing
from fusty.text.source import Source

_RULE = re.compile(r"\s*\|[\s:|-]+\|\s*$")


def reindexed(source: Source) -> Source:
    """Rewrite the rows of a populated table. Empty markers, and anything else between them, are left alone."""
    document = parsing.entries("", source.text)
    if not document.index:
        return source
    start, end = document.index
    above = min((entry.line for entry in document.entries if entry.hidden == "index"), default=end)
    rule = next((number for number in range(start + 1, above) if _RULE.match(source.lines[number - 1])), 0)
    if not rule:
        return source
    last = rule
    while last + 1 < above and source.lines[last].lstrip().startswith("|"):
        last += 1
    titles = (
        (entry.name[:10], entry.title.replace("|", "\\|")) for entry in document.entries if entry.hidden != "comment"
    )
    rows = [f"| {day} | {title} |" for day, title in titles]
    present = {line.strip(): line for line in source.between(rule + 1, last)}
    return source.splice(rule + 1, last, [present.get(row, row) for row in rows])


def with_entry(entry: Source, source: Source) -> Source:
    """Above the other entries, where the newest belongs."""
    document = parsing.entries("", source.text)
    first = next((entry.line for entry in document.entries if not entry.hidden), len(source.lines) + 1)
    return reindexed(source.insert_block(min(first, document.themes_line or first), entry.lines))
