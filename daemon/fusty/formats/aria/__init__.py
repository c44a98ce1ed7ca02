"""ARIA: a knowledge folder with backlogs and ideas that a regular audit turns into notes."""

import os
from collections.abc import Iterator
from datetime import date

from fusty.formats.aria import config
from fusty.formats.aria.backlogs import Backlog, Idea, parse_backlog, parse_idea
from fusty.formats.aria.config import AriaConfig
from fusty.formats.aria.index import AriaIndex, parse_index
from fusty.formats.aria.logs import AuditLog, parse_log
from fusty.formats.aria.notes import Note, parse_archived, parse_note
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Entry, Root
from fusty.reading.reader import Reader
from fusty.reading.search_folder import SearchFolder

BACKLOGS = {kind: f"intake/{kind}-backlog.md" for kind in ("insights", "decisions", "extraction", "rules")}
IDEAS = "intake/ideas"
LEGACY_IDEAS = "intake/ideas-backlog.md"
AUDIT_LOG = "logs/knowledge-audit-log.md"
CONFIG_LOG = "logs/config-audit-log.md"
INDEX = "index.md"
CAPTURES = ("pre-compact-captures", "subagent-captures", "task-boundary-captures", "clippings")
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
INDEXED = ("approaches", "decisions", "guides", "references", "projects", "logs/prospect", "logs/retrospect")


class AriaRoot(ParsedRoot, frozen=True, kw_only=True):
    config: AriaConfig | None
    backlogs: dict[str, Backlog]
    live: list[Entry]
    ideas: list[Idea]
    notes: list[Note]  # what the index lists
    rules: list[Note]
    index: AriaIndex | None
    audits: AuditLog
    config_audits: AuditLog
    captures: dict[str, dict[str, int]]  # by kind, each path with its size
    absent: list[str]
    legacy_ideas: bool


def find(search: SearchFolder) -> Iterator[Root]:
    for folder, names in search.folders.items():
        if "intake" in names and any(search.reader.exists(os.path.join(folder, path)) for path in BACKLOGS.values()):
            yield search.root(folder, "aria")


def read(reader: Reader) -> ParsedRoot:
    backlogs = {kind: found for kind, path in BACKLOGS.items() if (found := reader.document(path, parse_backlog))}
    audits = reader.parse(AUDIT_LOG, parse_log) or AuditLog()
    config_audits = reader.parse(CONFIG_LOG, parse_log) or AuditLog()
    reader.problems += [*audits.problems, *config_audits.problems]
    live = [entry for backlog in backlogs.values() for entry in backlog.entries if _is_live(entry, audits.last)]
    ideas = reader.documents(_without_readme(reader.walk(IDEAS, deep=False)), parse_idea)
    notes = reader.documents(_without_readme([p for folder in INDEXED for p in reader.walk(folder)]), parse_note)
    rules = reader.documents(_without_readme(reader.walk("rules")), parse_note)
    archives = reader.documents(_without_readme(reader.walk("archive")), parse_archived)
    index = reader.document(INDEX, parse_index)
    settings = config.for_root(reader)
    return AriaRoot(
        root=reader.root,
        documents=[*backlogs.values(), *ideas, *notes, *rules, *archives, *([index] if index else [])],
        counts={"backlog": len(live), "ideas": len(ideas)},
        layer=settings.layer if settings else None,
        config=settings,
        backlogs=backlogs,
        live=live,
        ideas=ideas,
        notes=notes,
        rules=rules,
        index=index,
        audits=audits,
        config_audits=config_audits,
        captures={kind: _captures(reader, kind) for kind in CAPTURES},
        absent=[path for path in (*BACKLOGS.values(), IDEAS, AUDIT_LOG, CONFIG_LOG) if not reader.exists(path)],
        legacy_ideas=reader.exists(LEGACY_IDEAS),
    )


def _is_live(entry: Entry, last_audit: date | None) -> bool:
    """Clearing demotes a heading to `####` and marks it, so an unmarked one from since the audit still waits."""
    if entry.status == "demoted":
        return last_audit is not None and entry.created is not None and entry.created >= last_audit
    return entry.lifecycle == "active"


def _without_readme(paths: list[str]) -> list[str]:
    return [path for path in paths if path.rpartition("/")[2].lower() != "readme.md"]


def _captures(reader: Reader, kind: str) -> dict[str, int]:
    """Captures are raw transcripts of any size, so they are measured and never parsed."""
    suffixes = (".md", *IMAGES, *map(str.upper, IMAGES)) if kind == "clippings" else (".md",)
    paths = _without_readme(reader.walk(f"intake/{kind}", suffixes, deep=False))
    return {path: found[1].st_size for path in paths if (found := reader.stat(path))}
