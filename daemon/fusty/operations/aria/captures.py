"""Clearing captured transcripts and keeping clippings, after filing what was learnt from them."""

from pathlib import Path

from msgspec.structs import asdict

from fusty.errors import UsageError
from fusty.formats.aria import archive_records, layout
from fusty.operations import plans
from fusty.operations.aria import filing, moved_links, note_writing, transcripts
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.tally import LogField
from fusty.text import frontmatter
from fusty.text.source import Source, decode_text

# The agent keeps its own copy of these transcripts, so nothing is lost with one.
CLEARABLE_UNREAD: tuple[layout.CaptureKind, ...] = ("pre-compact-captures", "task-boundary-captures")


def graduate(audit: AuditRun, action: plans.Graduate) -> None:
    """Move a clipping to the sources, tag it, and note that in the ledger."""
    if _kind_of(audit, action.path) != "clippings":
        raise UsageError("only a clipping can graduate", "Use `ledger-clear` for a capture.")
    draft = audit.draft
    clipping = audit.file(action.path)
    kept = draft.unused_path(audit.file(f"{layout.SOURCES}/{clipping.name}"))
    draft.move(clipping, kept)
    if clipping.suffix == ".md":
        origin = _origin_of(draft.content(kept) or b"")
        _rebase_links(audit, clipping, kept)
        _date_and_tag(audit, kept, action.tags)
    else:
        origin = ""
        _write_note_beside_image(audit, kept, clipping.stem, action)
    _file_mined(audit, action.mined)
    cells = [
        clipping.name,
        f"source: {origin or 'unknown'}",
        str(audit.today),
        "disposition: graduated",
        f"dest: {layout.SOURCES}/{kept.name}",
    ]
    archive_records.add_to_ledger(draft, audit.root, "clippings", cells, audit.today)
    audit.log_file(LogField.NEW_FILES, kept)


def _origin_of(clipping: bytes) -> str:
    """Return where a clipping says that it came from."""
    fields = frontmatter.split(decode_text(clipping)).fields
    return fields.text("source") or fields.text("url")


def _rebase_links(audit: AuditRun, clipping: Path, kept: Path) -> None:
    """Rebase a clipping's links, leaving every other line byte for byte."""

    def rewrite(source: Source) -> Source:
        text = source.text
        moved = moved_links.rebased(audit, text, source=clipping, destination=kept, with_neighbours=True)
        for number, (old, new) in enumerate(zip(text.split("\n"), moved.split("\n"), strict=True), 1):
            if new != old:
                source = source.splice(number, number, new)
        return source

    audit.draft.rewrite(kept, rewrite)


def _date_and_tag(audit: AuditRun, file: Path, tags: list[str]) -> None:
    def rewrite(source: Source) -> Source:
        return note_writing.retagged(note_writing.dated(source, audit.today), add=tags)

    audit.draft.rewrite(file, rewrite)


def _write_note_beside_image(audit: AuditRun, image: Path, title: str, action: plans.Graduate) -> None:
    """Write a note that shows an image, and holds its tags and its transcription."""
    body = f"![{title}]({image.name.replace(' ', '%20')})\n\n{action.text}"
    file = audit.draft.unused_path(image.with_suffix(".md"))
    audit.draft.create(file, note_writing.new_note(title, body, action.tags, audit.today))


def ledger_clear(audit: AuditRun, action: plans.LedgerClear) -> None:
    """Delete a captured transcript, and note that in the ledger."""
    kind = _kind_of(audit, action.path)
    if kind == "clippings":
        raise UsageError("a clipping is never discarded", "Graduate it, or leave it.")
    if action.disposition == "clear" and kind not in CLEARABLE_UNREAD:
        remedy = "Read it, then give `approved` or `rejected`."
        raise UsageError("a subagent capture has no other copy, so it needs a review", remedy)
    _file_mined(audit, action.mined)
    archive_records.add_to_ledger(audit.draft, audit.root, kind, _ledger_cells(kind, action), audit.today)
    audit.draft.delete(audit.file(action.path))


def _ledger_cells(kind: layout.CaptureKind, action: plans.LedgerClear) -> list[str]:
    name = transcripts.parse_name(kind, action.path)
    cells = [Path(action.path).name]
    for part, value in asdict(name).items():
        if value is not None:
            cells.append(f"{part.replace('_', ' ')} {value}")
    cells.append(f"disposition: {action.disposition}")
    cells.append(f"reason: {action.reason or 'none given'}")
    if kind == "pre-compact-captures" and name.session is not None:
        cells.append(f"canonical: ~/.claude/projects/*/{name.session}*.jsonl")
    return cells


def _kind_of(audit: AuditRun, path: str) -> layout.CaptureKind:
    for kind, sizes in audit.folder.parsed.captures.items():
        if path in sizes:
            return kind
    raise UsageError(f"`{path}` is not a capture or clipping in {audit.root.path}")


def _file_mined(audit: AuditRun, mined: list[plans.Mined]) -> None:
    for lesson in mined:
        filing.file_under(audit, lesson.to, lesson.title, lesson.text, audit.today)
