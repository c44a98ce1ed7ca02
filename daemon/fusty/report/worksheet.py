"""The audit worksheet as Markdown."""

from collections.abc import Iterator

import msgspec

from fusty.operations.audit.items import Facts, Item, Section, Worksheet
from fusty.text.credentials import masked
from fusty.text.words import plural, printable

_FACTS_NOT_SHOWN = ("stale", "age_days", "bytes", "check")  # an item's summary says as much


def markdown(sheet: Worksheet) -> str:
    """Return the whole worksheet, with no control characters from the person's files."""
    return "\n".join(map(printable, _lines(sheet)))


def _lines(sheet: Worksheet) -> Iterator[str]:
    yield f"# Knowledge audit, {sheet.today}"
    yield ""
    if sheet.root:
        yield f"- Folder: {sheet.root}"
        yield f"- Last audit: {_last_audit(sheet)}"
        yield f"- Backlog: {plural(sheet.backlog, 'entry')}"
    else:
        yield "There is no ARIA folder here, so the sections about one are empty."
    yield ""
    for section in sheet.sections:
        yield from _section_lines(section)
        yield ""
    yield "Go through it with `fusty review`, or fill in the `plan` of `--format json` for `fusty apply`."


def _last_audit(sheet: Worksheet) -> str:
    if sheet.last_audit is None:
        return "never"
    days = (sheet.today - sheet.last_audit).days
    return f"{sheet.last_audit} ({plural(days, 'day')} ago)"


def _section_lines(section: Section) -> Iterator[str]:
    yield f"## {section.title} ({section.count})"
    yield ""
    if not section.items:
        yield "0: none."
    for item in section.items:
        yield f"- {_headline(item)}"
        if item.facts is not None:
            yield from _fact_lines(item.facts)
        if item.text:
            # Quoted, so that a heading in an entry cannot pass for a section of the worksheet.
            yield from (f"  > {line}".rstrip() for line in masked(item.text).split("\n"))


def _headline(item: Item) -> str:
    """Return an item's id, summary and place, or those of them that it has."""
    parts = []
    if item.id:
        parts.append(f"`{item.id}`")
    if item.summary:
        parts.append(item.summary)
    if item.path:
        parts.append(f"({item.path}:{item.line})" if item.line else f"({item.path})")
    return " ".join(parts)


def _fact_lines(facts: Facts) -> Iterator[str]:
    """Return a line for each fact that has a value, under the name that it has in JSON."""
    for name, value in msgspec.to_builtins(facts).items():
        if value and name not in _FACTS_NOT_SHOWN:
            text = ", ".join(value) if isinstance(value, list | tuple) else value
            yield f"  - {name}: {text}"
