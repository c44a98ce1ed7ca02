"""The records in an audit's archive folder: the manifest of its ideas, and the ledgers of the captures it removed."""

import re
from collections import Counter
from datetime import date
from pathlib import Path

from fusty.edits.draft import Draft
from fusty.formats.aria import layout
from fusty.formats.aria.layout import CaptureKind, Pointer
from fusty.formats.aria.root import AriaRoot
from fusty.model import Root
from fusty.text import frontmatter
from fusty.text.frontmatter import set_field
from fusty.text.source import Source
from fusty.text.words import shorten

_MANIFEST_TITLE = "# Ideas archived on "
_MANIFEST_ROW = re.compile(r"^- .*? \| (?P<pointer>[a-z-]+): ", re.MULTILINE)
_MANIFEST_LABELS = {
    Pointer.DISMISSAL_REASON: "dismissal (rejected)",
    Pointer.RECLASSIFIED_TO: "reclassified-to-backlog",
    Pointer.BUNDLED_INTO: "bundled",
    Pointer.DEMOTED_TO: "demoted-to-summary-destination",
}
_OUTCOME_WIDTH = 200
_LEDGER_ROW = re.compile(r"^- .* \| ", re.MULTILINE)
_PASS_NUMBER = re.compile(r"\b(\d{1,6})(?:st|nd|rd|th) pass")


def audit_folder(today: date) -> str:
    """Return the folder for what is archived on this day."""
    return f"archive/audit-{today}"


def pass_number(draft: Draft, parsed: AriaRoot) -> int:
    """Return the number of the audit now under way: one more than the log counts, or than the highest that it names."""
    log = draft.content(draft.within(parsed.root, layout.AUDIT_LOG)) or b""
    named = [int(number) for number in _PASS_NUMBER.findall(log.decode("utf-8", "replace"))]
    return max([len(parsed.audits.dates), *named]) + 1


def add_to_manifest(draft: Draft, parsed: AriaRoot, name: str, pointer: Pointer, outcome: str, today: date) -> None:
    """List an archived idea's file in the day's manifest."""
    file = draft.within(parsed.root, f"{audit_folder(today)}/{layout.MANIFEST}")
    row = f"- {name} | {pointer}: {shorten(outcome, _OUTCOME_WIDTH)}"
    _add_row(draft, file, row, header=f"{_MANIFEST_TITLE}{today}")
    number = pass_number(draft, parsed)
    draft.rewrite(file, lambda source: _recounted_manifest(source, today, number))


def _recounted_manifest(source: Source, today: date, number: int) -> Source:
    """Return a manifest whose front matter counts its rows. One that ARIA wrote is left as it is.

    The counts under `archived` are not YAML, so the front matter is written whole.
    """
    text = source.text
    if not any(line.startswith(_MANIFEST_TITLE) for line in text.split("\n")):
        return source
    counts = Counter(_MANIFEST_ROW.findall(text))
    moved = counts[Pointer.MOVED_TO]
    front_matter = [
        "---",
        f"audit_date: {today}",
        f"audit_pass: {number}",
        f"ideas_touched: {counts.total()}",
        f"moved_to_destination: {moved}",
        f"archived: {counts.total() - moved}",
        *(f"  - {label}: {counts[pointer]}" for pointer, label in _MANIFEST_LABELS.items()),
        "---",
    ]
    return source.splice(1, frontmatter.body_line(text) - 1, front_matter)


def add_to_ledger(draft: Draft, root: Root, kind: CaptureKind, cells: list[str], today: date) -> None:
    """Add a row about a removed capture to the day's ledger for its kind."""
    file = draft.within(root, f"{audit_folder(today)}/{kind}/{layout.LEDGER}")
    one_line_cells = [" ".join(cell.split()) for cell in cells]
    _add_row(draft, file, "- " + " | ".join(one_line_cells), header=_ledger_header(kind, today))
    draft.rewrite(file, _recounted_ledger)


def _ledger_header(kind: CaptureKind, today: date) -> str:
    fields = [f"audit_date: {today}", "removed_count: 0"]
    if kind == "pre-compact-captures":
        fields.append("canonical_source_pattern: ~/.claude/projects/{cwd-encoded}/{session-id}.jsonl")
    if kind != "clippings":
        fields.append(
            "note: The bodies are not kept here. `fusty undo` can bring them back while its journal has them."
        )
    return "\n".join(["---", *fields, "---", "", f"# Removed from intake/{kind}"])


def _recounted_ledger(source: Source) -> Source:
    return set_field(source, "removed_count", str(len(_LEDGER_ROW.findall(source.text))))


def _add_row(draft: Draft, file: Path, row: str, header: str) -> None:
    """Add a row right below a file's last line, or start the file with the header and the row."""
    if draft.exists(file):
        draft.rewrite(file, lambda source: source.insert(len(source.lines) + 1, row))
    else:
        draft.append(file, row, header)
