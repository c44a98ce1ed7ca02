"""Reading an ARIA folder: which parser each file takes, and what they make together."""

from datetime import date
from posixpath import basename

from fusty.formats.aria import config, layout
from fusty.formats.aria.archive import parse_archived
from fusty.formats.aria.backlogs import Backlog, parse_backlog
from fusty.formats.aria.ideas import Idea, parse_idea
from fusty.formats.aria.index import AriaIndex, listed_files, parse_index
from fusty.formats.aria.logs import AuditLog, parse_log
from fusty.formats.aria.notes import Note, parse_note, stray_links
from fusty.formats.aria.root import AriaRoot
from fusty.formats.base import Format
from fusty.model import Document, Entry
from fusty.reading.reader import Parser, Reader

_EXPECTED = (*layout.BACKLOGS.values(), layout.IDEAS, layout.AUDIT_LOG, layout.CONFIG_LOG)


def parser_for(path: str) -> Parser[Document]:
    """Return the parser for one of the folder's files."""
    if path in layout.BACKLOGS.values():
        return parse_backlog
    if path.startswith(f"{layout.IDEAS}/"):
        return parse_idea
    if path.startswith("archive/"):
        return parse_archived
    return parse_index if path == layout.INDEX else parse_note


def read(aria: Format, reader: Reader) -> AriaRoot:
    """Return all that the folder holds."""
    backlogs = {
        kind: backlog for kind, path in layout.BACKLOGS.items() for backlog in aria.read_files(reader, [path], Backlog)
    }
    audits = _read_log(reader, layout.AUDIT_LOG)
    config_audits = _read_log(reader, layout.CONFIG_LOG)
    waiting = [entry for backlog in backlogs.values() for entry in backlog.entries if _waits(entry, audits.last)]
    ideas = aria.read_files(reader, _without_readme(reader.walk(layout.IDEAS, deep=False)), Idea)
    indexed = [path for folder in layout.INDEXED for path in reader.walk(folder)]
    notes = aria.read_files(reader, _without_readme(indexed), Note)
    rules = aria.read_files(reader, _without_readme(reader.walk("rules")), Note)
    archives = aria.read_files(reader, _without_readme(reader.walk("archive")), Document)
    index = next(iter(aria.read_files(reader, [layout.INDEX], AriaIndex)), None)
    settings = config.for_root(reader)
    return AriaRoot(
        root=reader.root,
        documents=[*backlogs.values(), *ideas, *notes, *rules, *archives, *([index] if index else [])],
        counts={"backlog": len(waiting), "ideas": len(ideas)},
        layer=settings.layer if settings else None,
        config=settings,
        backlogs=backlogs,
        waiting=waiting,
        ideas=ideas,
        notes=notes,
        rules=rules,
        index=index,
        listed_files=list(listed_files(index, lambda path: _may_exist(reader, path))) if index else [],
        stray_links=list(stray_links([*notes, *rules], may_look=reader.inside)),
        audits=audits,
        config_audits=config_audits,
        captures={kind: _capture_sizes(reader, kind) for kind in layout.CAPTURES},
        absent=[path for path in _EXPECTED if not reader.exists(path)],
        has_legacy_ideas=reader.exists(layout.LEGACY_IDEAS),
    )


def _read_log(reader: Reader, path: str) -> AuditLog:
    log = reader.parse(path, parse_log) or AuditLog()
    reader.problems += log.problems
    return log


def _waits(entry: Entry, last_audit: date | None) -> bool:
    """Whether a backlog entry still waits for an audit.

    Clearing demotes a heading to `####` and marks it, so an unmarked one from since the last audit still waits.
    """
    if entry.status == "demoted":
        return last_audit is not None and entry.created is not None and entry.created >= last_audit
    return entry.lifecycle == "active"


def _may_exist(reader: Reader, path: str) -> bool:
    """Whether a file that the index names exists, or lies where fusty may not look."""
    return not path.isprintable() or not reader.inside(path) or reader.cache.glance(reader.absolute(path))


def _without_readme(paths: list[str]) -> list[str]:
    return [path for path in paths if basename(path).lower() != "readme.md"]


def _capture_sizes(reader: Reader, kind: layout.CaptureKind) -> dict[str, int]:
    """Return the size of each capture of a kind. They are raw transcripts of any size, and are never parsed."""
    suffixes = (".md", *layout.IMAGES, *map(str.upper, layout.IMAGES)) if kind == "clippings" else (".md",)
    paths = _without_readme(reader.walk(f"intake/{kind}", suffixes, deep=False))
    return {path: found.status.st_size for path in paths if (found := reader.stat(path))}
