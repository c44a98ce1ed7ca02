"""The audit log's entry, with its date in the one spelling that ARIA's own hook reads."""

import re
from collections import Counter
from datetime import date

from msgspec import Struct, field

from fusty.edits.draft import Draft
from fusty.evidence.snapshot import Snapshot
from fusty.formats.aria import archive, layout
from fusty.formats.aria.logs import DATE_LINE, NEVER_AUDITED
from fusty.formats.aria.root import AriaRoot
from fusty.text.markdown import outline
from fusty.text.source import Source

_IDEA_FATES = ("rejected", "deferred", "reclassified")


class Tally(Struct):
    reviewed: Counter[str] = field(default_factory=Counter)
    ideas: Counter[str] = field(default_factory=Counter)
    lists: dict[str, list[str]] = {}

    def add(self, name: str, what: str) -> None:
        self.lists.setdefault(name, []).append(what)


def _ordinal(number: int) -> str:
    ending = "th" if 10 <= number % 100 <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _fields(before: Snapshot, tally: Tally, today: date) -> list[str]:
    parsed, limits = before.parsed, before.settings.values.limits
    assert isinstance(parsed, AriaRoot)
    last, count = parsed.audits.last_by(today), len(parsed.waiting)
    days = (today - last).days if last else None
    if 0 < limits.audit_backlog <= count:
        fired = "count-tier"
    else:
        fired = "days" if days is not None and 0 < limits.audit_days <= days else "user-invoked"
    elapsed = f"days={'never' if days is None else days} cadence={limits.audit_days}"
    fields = {"Trigger": f"count={count} threshold={limits.audit_backlog} {elapsed} — {fired}"}
    if tally.reviewed:
        fields["Counts"] = ", ".join(f"{tally.reviewed[kind]} {kind}" for kind in layout.BACKLOGS) + " reviewed"
    if not tally.lists.keys() & {"New files", "Extended files", "Memory"}:
        fields["Result"] = "No new items"
    if tally.ideas:
        accepted = " / ".join(f"{n} {fate}" for fate, n in tally.ideas.items() if fate not in _IDEA_FATES)
        parts = [
            accepted and f"accepted: {accepted}",
            *(f"{tally.ideas[fate]} {fate}" for fate in _IDEA_FATES if tally.ideas[fate]),
        ]
        fields["Ideas disposition"] = f"{tally.ideas.total()} reviewed — {'; '.join(filter(None, parts))}"
    for name, items in tally.lists.items():
        items = list(dict.fromkeys(items))
        shown = ", ".join(items[:5]) + ", …" * bool(items[5:])
        fields[name] = "; ".join(items) if name in ("Themes", "Notes") else f"{len(items)} total — {shown}"
    return [f"- **{name}:** {value}" for name, value in fields.items()]


def write(draft: Draft, before: Snapshot, tally: Tally, today: date) -> None:
    """`before` is the folder as the audit found it."""
    path = draft.within(before.root, layout.AUDIT_LOG)
    assert isinstance(before.parsed, AriaRoot)
    number = _ordinal(archive.pass_number(draft, before.parsed))
    if not draft.exists(path):
        draft.append(path, "# Knowledge Audit Log")
    draft.rewrite(path, lambda source: _logged(source, today, number, _fields(before, tally, today)))


def _logged(source: Source, today: date, number: str, fields: list[str]) -> Source:
    # Left anywhere in the file, this marker makes ARIA's hook think that there has never been an audit.
    for at in reversed([n for n, line in enumerate(source.lines, 1) if NEVER_AUDITED in line.lower()]):
        source = source.splice(at, at)
    headings = [h for h in outline(source.text).headings if h.level <= 2 and not h.underlined]
    entry = [f"- **Date:** {today} ({number} pass)", *fields]
    if not (last := next((h for h in headings if "last audit" in h.title.lower()), None)):
        dated = (n for n, line in enumerate(source.lines, 1) if DATE_LINE.match(line[:300]) or line.startswith("## "))
        return source.insert_block(next(dated, len(source.lines) + 1), ["## Last Audit", *entry])
    end = next((h.line for h in headings if h.line > last.line), len(source.lines) + 1)
    old = list(source.between(last.line + 1, end - 1))
    while old and not old[-1].strip():
        old.pop()
    if any(line.startswith(f"- **Date:** {today} ") for line in old):
        return source.insert(last.line + len(old) + 1, [f"- **{number} pass:**", *(f"  {line}" for line in fields)])
    source = source.splice(last.line + 1, last.line + len(old), entry)
    if not any(re.search(r"\d{4}", line) for line in old):
        return source.insert(
            last.line + len(entry) + 1, [line for line in old if line.strip() and not line.startswith("- **")]
        )
    previous = next((h for h in outline(source.text).headings if h.title.lower().startswith("previous audit")), None)
    return (
        source.insert_block(previous.line + 1, old)
        if previous
        else source.insert_block(last.line + len(entry) + 1, ["## Previous Audits", "", *old])
    )
