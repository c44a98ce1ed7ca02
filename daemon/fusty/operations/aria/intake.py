"""Captured transcripts and clippings: mining them, and then clearing or keeping them."""

from pathlib import Path

from fusty.errors import UsageError
from fusty.formats.aria import archive
from fusty.operations import plans
from fusty.operations.aria import captures, ideas, notes
from fusty.operations.aria.audit_run import AuditRun
from fusty.text import frontmatter
from fusty.text.source import decode_text


def graduate(audit: AuditRun, action: plans.Graduate) -> None:
    if _kind(audit, action.path) != "clippings":
        raise UsageError("only a clipping can graduate", "Use `ledger-clear` for a capture.")
    draft, today, old = audit.draft, audit.today, audit.file(action.path)
    draft.move(old, new := draft.unused_path(audit.file(f"references/sources/{old.name}")))
    source = "unknown"
    if old.suffix == ".md":
        fields = frontmatter.split(decode_text(draft.content(new) or b"")).fields
        source = fields.text("source") or fields.text("url") or source
        draft.rewrite(new, lambda text: notes.retagged(notes.dated(text, today), action.tags))
    else:
        body = f"![{old.stem}]({new.name.replace(' ', '%20')})\n\n{action.text}"
        draft.create(draft.unused_path(new.with_suffix(".md")), notes.note(old.stem, body, action.tags, today))
    _mine(audit, action.mined)
    outcome = ("disposition: graduated", f"dest: references/sources/{new.name}")
    archive.ledger(draft, audit.root, "clippings", [old.name, f"source: {source}", str(today), *outcome], today)
    audit.wrote(new)


def ledger_clear(audit: AuditRun, action: plans.LedgerClear) -> None:
    kind = _kind(audit, action.path)
    if kind == "clippings":
        raise UsageError("a clipping is never discarded", "Graduate it, or leave it.")
    if kind == "subagent-captures" and action.disposition == "clear":
        remedy = "Read it, then give `approved` or `rejected`."
        raise UsageError("a subagent capture has no other copy, so it needs a review", remedy)
    facts = captures.facts_of(kind, action.path)
    cells = [Path(action.path).name, *(f"{name.replace('_', ' ')} {value}" for name, value in facts.items())]
    cells += [f"disposition: {action.disposition}", f"reason: {action.reason or 'none given'}"]
    if kind == "pre-compact-captures" and facts:
        cells.append(f"canonical: ~/.claude/projects/*/{facts['session']}*.jsonl")
    _mine(audit, action.mined)
    archive.ledger(audit.draft, audit.root, kind, cells, audit.today)
    audit.draft.delete(audit.file(action.path))


def _kind(audit: AuditRun, path: str) -> str:
    for kind, sizes in audit.folder.parsed.captures.items():
        if path in sizes:
            return kind
    raise UsageError(f"`{path}` is not a capture or clipping in {audit.root.path}")


def _mine(audit: AuditRun, mined: list[plans.Mined]) -> None:
    for found in mined:
        ideas.file_under(audit, found.to, found.title, found.text, audit.today)
