"""The audit worksheet as Markdown."""

from collections.abc import Iterator

from fusty.operations.audit.items import Item, Worksheet
from fusty.text.words import plural, printable


def markdown(sheet: Worksheet) -> str:
    return "\n".join(map(printable, _lines(sheet)))


def _lines(sheet: Worksheet) -> Iterator[str]:
    yield from (f"# Knowledge audit, {sheet.today}", "")
    if sheet.root:
        last = (
            f"{sheet.last_audit} ({plural((sheet.today - sheet.last_audit).days, 'day')} ago)"
            if sheet.last_audit
            else "never"
        )
        yield from (f"- Folder: {sheet.root}", f"- Last audit: {last}", f"- Backlog: {plural(sheet.backlog, 'entry')}")
    else:
        yield "There is no ARIA folder here, so the sections about one are empty."
    for section in sheet.sections:
        yield from ("", f"## {section.title} ({section.count})", "")
        yield from (line for item in section.items for line in _item(item))
        if not section.items:
            yield "0: none."
    yield from ("", "Go through it with `fusty review`, or fill in the `plan` of `--format json` for `fusty apply`.")


def _item(item: Item) -> Iterator[str]:
    place = item.path + (f":{item.line}" if item.line else "")
    yield "- " + " ".join(filter(None, (item.id and f"`{item.id}`", item.summary, place and f"({place})")))
    for name, value in item.facts.items():
        if value and name not in ("stale", "age_days", "bytes", "check"):
            yield f"  - {name}: {', '.join(map(str, value)) if isinstance(value, list | tuple) else value}"
    # Quoted, so that a heading in an entry cannot pass for a section of the worksheet.
    yield from (f"  > {line}".rstrip() for line in item.text.split("\n") if item.text)
