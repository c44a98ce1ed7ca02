"""Writing an audit's entry in the log, with its date in the one spelling that ARIA's own hook reads."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from fusty.edits.draft import Draft
from fusty.formats.aria import archive_records, layout
from fusty.formats.aria.backlogs import parse_backlog
from fusty.formats.aria.logs import NEVER_AUDITED, date_text
from fusty.operations.aria.audited_folder import AuditedFolder
from fusty.operations.aria.note_writing import find_section
from fusty.operations.aria.tally import IdeaFate, LogField, Tally
from fusty.text.markdown import outline
from fusty.text.source import Source, decode_text
from fusty.text.words import plural

_NOT_ACCEPTED: tuple[IdeaFate, ...] = ("rejected", "deferred", "reclassified")
_NEW_KNOWLEDGE = {LogField.NEW_FILES, LogField.EXTENDED_FILES, LogField.MEMORY}
_MOST_LISTED = 5
_YEAR = re.compile(r"\d{4}")


class _Pass(Struct, frozen=True):
    """One audit as the log tells it."""

    day: date
    ordinal: str
    fields: list[str]  # a line each

    def as_entry(self) -> list[str]:
        return [f"- **Date:** {self.day} ({self.ordinal} pass)", *self.fields]

    def as_addition(self) -> list[str]:
        """Return its lines for an entry that an earlier pass on the same day began."""
        return [f"- **{self.ordinal} pass:**", *(f"  {line}" for line in self.fields)]


def write(draft: Draft, folder: AuditedFolder, tally: Tally, today: date) -> None:
    """Add an audit to the log. `folder` is as the audit found it."""
    file = draft.within(folder.root, layout.AUDIT_LOG)
    number = archive_records.pass_number(draft, folder.parsed)
    this_pass = _Pass(today, _ordinal(number), list(_fields(draft, folder, tally, today)))
    if not draft.exists(file):
        draft.append(file, "# Knowledge Audit Log")
    draft.rewrite(file, _without_never_audited)
    draft.rewrite(file, lambda source: _with_pass(source, this_pass))


def _ordinal(number: int) -> str:
    if 10 <= number % 100 <= 20:
        return f"{number}th"
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _fields(draft: Draft, folder: AuditedFolder, tally: Tally, today: date) -> Iterator[str]:
    yield f"- **Trigger:** {_trigger(folder, today)}"
    if tally.reviewed:
        counts = ", ".join(f"{tally.reviewed[kind]} {kind}" for kind in layout.BACKLOGS)
        yield f"- **Counts:** {counts} reviewed"
    if deferred := _deferred(draft, folder):
        yield f"- **Result:** {deferred} deferred"
    elif _NEW_KNOWLEDGE.isdisjoint(tally.listed):
        yield "- **Result:** No new items"
    if tally.ideas:
        yield f"- **Ideas disposition:** {_idea_fates(tally.ideas)}"
    for log_field, texts in tally.listed.items():
        yield f"- **{log_field}:** {_listing(log_field, texts)}"


def _deferred(draft: Draft, folder: AuditedFolder) -> str:
    """Return how much of what waited at the start still does, as "3 backlog entries and 1 idea", or else ""."""
    waited = Counter((entry.path, entry.title) for entry in folder.parsed.waiting)
    left: Counter[tuple[str, str]] = Counter()
    for path in {path for path, _ in waited}:
        text = decode_text(draft.content(folder.root.absolute(path)) or b"")
        left.update((path, entry.title) for entry in parse_backlog(path, text).entries if entry.lifecycle == "active")
    counts = {
        "backlog entry": (waited & left).total(),
        "idea": sum(draft.exists(folder.root.absolute(idea.path)) for idea in folder.parsed.ideas),
    }
    return " and ".join(plural(count, noun) for noun, count in counts.items() if count)


def _trigger(folder: AuditedFolder, today: date) -> str:
    """Return the figures that make an audit due, and which of them did."""
    limits = folder.limits
    count = len(folder.parsed.waiting)
    last = folder.parsed.audits.last_by(today)
    days = (today - last).days if last else None
    if 0 < limits.audit_backlog <= count:
        cause = "count-tier"
    elif days is not None and 0 < limits.audit_days <= days:
        cause = "days"
    else:
        cause = "user-invoked"
    elapsed = "never" if days is None else days
    return f"count={count} threshold={limits.audit_backlog} days={elapsed} cadence={limits.audit_days} — {cause}"


def _idea_fates(ideas: Counter[IdeaFate]) -> str:
    accepted = [f"{count} {fate}" for fate, count in ideas.items() if fate not in _NOT_ACCEPTED]
    parts = [f"accepted: {' / '.join(accepted)}"] if accepted else []
    parts += [f"{ideas[fate]} {fate}" for fate in _NOT_ACCEPTED if ideas[fate]]
    return f"{ideas.total()} reviewed — {'; '.join(parts)}"


def _listing(log_field: LogField, texts: list[str]) -> str:
    """Return remarks in full, and of anything else the number and the first few."""
    distinct = list(dict.fromkeys(texts))
    if log_field in (LogField.THEMES, LogField.NOTES):
        return "; ".join(distinct)
    shown = distinct[:_MOST_LISTED]
    if len(distinct) > _MOST_LISTED:
        shown.append("…")
    return f"{len(distinct)} total — {', '.join(shown)}"


def _without_never_audited(source: Source) -> Source:
    """Remove the marker which, left anywhere in the file, makes ARIA's hook think that there has been no audit."""
    marked = [number for number, line in enumerate(source.lines, 1) if NEVER_AUDITED in line.lower()]
    for number in reversed(marked):
        source = source.splice(number, number)
    return source


def _with_pass(source: Source, this_pass: _Pass) -> Source:
    """Put a pass under Last Audit. An entry of the same day is added to, and an older one moves down."""
    entry = this_pass.as_entry()
    section = find_section(source, lambda title: "last audit" in title)
    if section is None:
        return source.insert_block(_end_of_preamble(source), ["## Last Audit", *entry])
    old = list(source.between(section.heading + 1, section.last))
    if any(line.startswith(f"- **Date:** {this_pass.day} ") for line in old):
        return source.insert(section.last + 1, this_pass.as_addition())
    source = source.splice(section.heading + 1, section.last, entry)
    below_entry = section.heading + len(entry) + 1
    if any(_YEAR.search(line) for line in old):
        return _with_previous_audit(source, old, below_entry)
    # With no date it is the template, of which only the prose is worth keeping.
    prose = [line for line in old if line.strip() and not line.startswith("- **")]
    return source.insert(below_entry, prose)


def _end_of_preamble(source: Source) -> int:
    """Return the line of the first date or section, or the one after the last if there is neither."""
    for number, line in enumerate(source.lines, 1):
        if date_text(line) is not None or line.startswith("## "):
            return number
    return len(source.lines) + 1


def _with_previous_audit(source: Source, entry: list[str], new_section_at: int) -> Source:
    """Put an entry first under Previous Audits, making that section if there is none."""
    for heading in outline(source.text).headings:
        if heading.title.lower().startswith("previous audit"):
            return source.insert_block(heading.line + 1, entry)
    return source.insert_block(new_section_at, ["## Previous Audits", "", *entry])
