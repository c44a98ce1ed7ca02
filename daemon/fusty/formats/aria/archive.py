"""ARIA's archive: cleared backlog entries, the audit folder with its manifest, and the ledgers."""

import os
import re
from collections import Counter
from datetime import date, datetime
from pathlib import Path
from posixpath import basename

from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.formats.aria import layout
from fusty.formats.aria.root import AriaRoot
from fusty.formats.entry_ref import EntryRef
from fusty.model import Root
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar, set_field
from fusty.text.source import Source
from fusty.text.words import shorten

_ORIGIN = "archived-from"
_FATES = {
    "dismissal-reason": "dismissal (rejected)",
    "reclassified-to": "reclassified-to-backlog",
    "bundled-into": "bundled",
    "demoted-to": "demoted-to-summary-destination",
}
_POINTERS = (*_FATES, "moved-to", "superseded-by", _ORIGIN)
_ROW = re.compile(r"^- .*? \| ([a-z-]+): ", re.MULTILINE)
_TRANSCRIPTS = "~/.claude/projects/{cwd-encoded}/{session-id}.jsonl"


def folder(today: date) -> str:
    return f"archive/audit-{today}"


def put_away(draft: Draft, item: EntryRef, now: datetime, pointer: str, value: str) -> None:
    """`pointer` is the front matter key that says what became of it."""
    if not item.entry.is_file:
        clear(draft, item, now, value)
        return
    path, _ = draft.open(item.root, item.document)
    shelved = draft.unused_path(draft.within(item.root, f"{folder(now.date())}/{path.name}"))
    draft.move(path, shelved)
    fields = {pointer: value} | ({} if item.entry.type == "idea" else {_ORIGIN: item.entry.path})
    draft.rewrite(shelved, lambda source: _stamped(source, fields))
    if item.entry.type == "idea":
        manifest = draft.within(item.root, f"{folder(now.date())}/MANIFEST.md")
        _add_row(
            draft,
            manifest,
            f"- {shelved.name} | {pointer}: {shorten(value, 200)}",
            f"# Ideas archived on {now:%Y-%m-%d}",
        )
        assert isinstance(item.parsed, AriaRoot)
        number = pass_number(draft, item.parsed)
        draft.rewrite(manifest, lambda source: _recounted(source, now.date(), number))


def _stamped(source: Source, fields: dict[str, str]) -> Source:
    for key, value in fields.items():
        source = set_field(source, key, scalar(value))
    return source


def pass_number(draft: Draft, parsed: AriaRoot) -> int:
    """Of the audit now under way."""
    log = (draft.content(draft.within(parsed.root, layout.AUDIT_LOG)) or b"").decode("utf-8", "replace")
    said = [int(number) for number in re.findall(r"\b(\d{1,6})(?:st|nd|rd|th) pass", log)]
    return max(len(parsed.audits.dates), *said, 0) + 1


def _add_row(draft: Draft, path: Path, row: str, title: str) -> None:
    if draft.exists(path):
        draft.rewrite(path, lambda source: source.insert(len(source.lines) + 1, row))
    else:
        draft.append(path, row, title)


def _recounted(source: Source, today: date, number: int) -> Source:
    """The sub-counts are not YAML, so the head is written whole. One that ARIA wrote is left as it is."""
    text = source.text
    if not re.search(r"^# Ideas archived on ", text, re.MULTILINE):
        return source
    fates = Counter(_ROW.findall(text))
    head = (
        f"---\naudit_date: {today}\naudit_pass: {number}\nideas_touched: {fates.total()}\n"
        f"moved_to_destination: {fates['moved-to']}\narchived: {fates.total() - fates['moved-to']}\n"
        + "".join(f"  - {label}: {fates[key]}\n" for key, label in _FATES.items())
    )
    return source.splice(1, frontmatter.body_line(text) - 1, f"{head}---")


def clear(draft: Draft, item: EntryRef, now: datetime, reason: str) -> None:
    kind = basename(item.entry.path).partition("-")[0]
    path = draft.within(item.root, f"archive/backlog-cleared-{kind}-{now:%Y-%m-%d-%H%M%S}.md")
    head = f"---\narchived_at: {now:%Y-%m-%dT%H:%M:%S}\nsource_backlog: {item.entry.path}\n---"
    draft.append(path, draft.cut(item.root, item.document, item.entry), head)

    def counted(source: Source) -> Source:
        fields = frontmatter.split(source.text).fields
        reasons = dict.fromkeys(filter(None, (*fields.text("reason").split("; "), shorten(reason, 120))))
        through = max(fields.text("cleared_through_date"), str(item.entry.created or now.date()))
        source = _stamped(source, {"cleared_through_date": through, "reason": shorten("; ".join(reasons), 2000)})
        return set_field(source, "entry_count", str(int(fields.text("entry_count") or 0) + 1))

    draft.rewrite(path, counted)


def ledger(draft: Draft, root: Root, kind: str, cells: list[str], today: date) -> None:
    path = draft.within(root, f"{folder(today)}/{kind}/REMOVED.md")
    pattern = f"canonical_source_pattern: {_TRANSCRIPTS}\n" if kind == "pre-compact-captures" else ""
    note = "note: The bodies are not kept here. `fusty undo` can bring them back while its journal has them.\n"
    note = "" if kind == "clippings" else note
    head = f"---\naudit_date: {today}\nremoved_count: 0\n{pattern}{note}---\n\n# Removed from intake/{kind}"
    _add_row(draft, path, "- " + " | ".join(" ".join(cell.split()) for cell in cells), head)
    draft.rewrite(
        path, lambda source: set_field(source, "removed_count", str(len(re.findall(r"^- .* \| ", source.text, re.M))))
    )


def add_to_backlog(draft: Draft, root: Root, kind: str, entry: str | Source) -> str:
    path = draft.within(root, layout.BACKLOGS[kind])
    if not draft.exists(path):
        raise FustyError("this backlog is missing", "Run ARIA's /setup, which repairs the folder.", path=path)
    draft.append(path, entry)
    return layout.BACKLOGS[kind]


def restore(draft: Draft, item: EntryRef) -> None:
    path, source = draft.open(item.root, item.document)
    if not item.entry.is_file:
        if (kind := path.name.split("-")[2]) not in layout.BACKLOGS:
            raise FustyError("its name does not say which backlog it came from", "Copy it back by hand.", path=path)
        add_to_backlog(draft, item.root, kind, draft.cut(item.root, item.document, item.entry))
        return
    origin = os.path.normpath(frontmatter.split(source.text).fields.text("archived_from"))
    if not origin.startswith((*(f"{name}/" for name in layout.INDEXED), "rules/")) or not origin.endswith(".md"):
        origin = f"{layout.IDEAS if item.entry.type == 'idea' else 'references'}/{path.name}"
    draft.move(path, home := draft.unused_path(draft.within(item.root, origin)))
    draft.rewrite(home, lambda source: frontmatter.without(source, *_POINTERS))
