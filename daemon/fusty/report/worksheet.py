"""The audit worksheet as Markdown."""

from collections.abc import Iterator
from datetime import date

import msgspec

from fusty.operations.audit.items import Facts, Item, MemoryFacts, Section, SectionKey, Worksheet
from fusty.text.credentials import masked
from fusty.text.words import plural, printable

# An item's headline says as much.
_FACTS_NOT_SHOWN = ("stale", "age_days", "bytes", "check", "kind", "firm_rule", "differs_in")
# What is shown where there is no ARIA folder, in this order.
_EVERYONES_SECTIONS: tuple[SectionKey, ...] = ("changes", "contradictions", "repeats", "memory", "integrity", "stale")
_SHOWN_UNLESS_EMPTY: tuple[SectionKey, ...] = ("structure", "codemaps")


def markdown(sheet: Worksheet) -> str:
    """Return the whole worksheet, with no control characters from the person's files."""
    return "\n".join(map(printable, _lines(sheet)))


def _lines(sheet: Worksheet) -> Iterator[str]:
    yield f"# Knowledge audit, {sheet.today}"
    yield ""
    if sheet.root:
        yield f"- Folder: {sheet.root}"
        yield f"- Last audit: {_when(sheet.last_audit, sheet.today)}"
        yield f"- Backlog: {plural(sheet.backlog, 'entry')}"
    if sheet.watched:
        yield f"- Last review: {_when(sheet.last_review, sheet.today)}"
    else:
        yield "- No changes are listed, since fusty has no history of these files. `fusty log` shows those in git."
    yield ""
    for section in _sections_shown(sheet):
        yield from _section_lines(section)
        yield ""
    yield "Go through it with `fusty review`, or fill in the `plan` of `--format json` for `fusty apply`."


def _sections_shown(sheet: Worksheet) -> list[Section]:
    if sheet.root:
        return sheet.sections
    by_key = {section.key: section for section in sheet.sections}
    keys = [*_EVERYONES_SECTIONS, *(key for key in _SHOWN_UNLESS_EMPTY if by_key[key].items)]
    return [by_key[key] for key in keys]


def _when(day: date | None, today: date) -> str:
    if day is None:
        return "never"
    return f"{day} ({plural((today - day).days, 'day')} ago)"


def _section_lines(section: Section) -> Iterator[str]:
    yield f"## {section.title} ({section.count})"
    yield ""
    if not section.items:
        yield "0: none."
    for item in section.items:
        yield f"- {_headline(item)}"
        if item.facts is not None and not isinstance(item.facts, MemoryFacts):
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
    if isinstance(item.facts, MemoryFacts):
        parts.append(f"[{age_text(item.facts)}]")
    if item.path:
        parts.append(f"({item.path}:{item.line})" if item.line else f"({item.path})")
    return " ".join(parts)


def age_text(facts: MemoryFacts) -> str:
    """Return how old a memory is."""
    return "age unknown" if facts.age_days is None else f"{plural(facts.age_days, 'day')} old"


def _fact_lines(facts: Facts) -> Iterator[str]:
    """Return a line for each fact that has a value, under the name that it has in JSON."""
    for name, value in msgspec.to_builtins(facts).items():
        if value and name not in _FACTS_NOT_SHOWN:
            text = ", ".join(value) if isinstance(value, list | tuple) else value
            yield f"  - {name}: {text}"
