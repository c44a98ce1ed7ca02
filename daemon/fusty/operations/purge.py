"""Finding chosen text in everything that fusty has stored, and removing it for good."""

from collections.abc import Collection
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.edits.journal import Change, Journal
from fusty.errors import naming
from fusty.history.vault import FileOutline, Removal, VersionStore
from fusty.search.index import SearchIndex
from fusty.store import codec
from fusty.store.state import State
from fusty.system.locations import Locations
from fusty.text.source import Source, decode_text

_MARK = "[purged]"


class Traces(Struct, frozen=True):
    versions: list[str]  # digests of backups
    changes: list[tuple[Change, str]]
    damaged: list[Path]  # databases that were set aside, and cannot be searched


def _holds(data: bytes | None, needles: Collection[str]) -> bool:
    text = decode_text(data or b"")
    return any(needle in text for needle in needles)


def traces(locations: Locations, needles: Collection[str], files: Collection[Path]) -> Traces:
    versions = []
    if VersionStore.path(locations).exists():
        with VersionStore(locations) as vault:
            versions = [digest for digest, data in vault.contents() if _holds(data, needles)]
    journal = Journal(locations)
    changes = [
        (change, stage)
        for change, stage in journal.changes()
        if any(needle in change.title for needle in needles)
        or any(
            w.path in files or _holds(w.old, needles) or _holds(w.new, needles) for w in journal.writes(change, stage)
        )
    ]
    return Traces(versions, changes, sorted(locations.state.glob("*.corrupt-*")))


def _redacted(text: str, needles: Collection[str]) -> str:
    for needle in sorted(needles, key=len, reverse=True):
        text = text.replace(needle, _MARK)
    return text


def _redacted_bytes(data: bytes, needles: Collection[str]) -> bytes:
    """Line by line, so that the rest of the backup can still be restored."""
    try:
        source = Source.of(data)
        data = replace(source, lines=tuple(_redacted(line, needles) for line in source.lines)).encode()
    except UnicodeError:
        pass
    return _redacted(decode_text(data), needles).encode() if _holds(data, needles) else data


def erase(locations: Locations, found: Traces, needles: Collection[str]) -> None:
    for change, stage in found.changes:
        Journal(locations).discard(change, stage)
    for path in (*found.damaged, SearchIndex.path(locations), *locations.state.glob(f"{locations.log.name}.*")):
        path.unlink(missing_ok=True)
    if locations.log.exists() and _holds(log := locations.log.read_bytes(), needles):
        with naming(locations.log):
            locations.log.write_bytes(_redacted_bytes(log, needles))
    with State(locations) as state:
        # Findings quote titles, some of them cut short, and the next scan makes them again.
        for record in state.scopes():
            bare = [replace(f, message="", evidence="", key="") for f in state.findings(record.scope.key)]
            state.save_findings(record.scope.key, bare)
    if VersionStore.path(locations).exists():
        with VersionStore(locations) as vault, vault.db.transaction():
            _erase_backups(vault, found.versions, needles)


def _erase_backups(vault: VersionStore, versions: list[str], needles: Collection[str]) -> None:
    def cleaned(outline: FileOutline, lines: list[str]) -> FileOutline:
        pieces = (
            replace(piece, key=piece.key and f"{_MARK}{piece.line}", title=_MARK)
            if _MARK in lines[piece.line - 1]
            or _holds(piece.title.encode(), needles)
            or (not piece.key and _MARK in "".join(lines[:30]))
            else piece
            for piece in outline.pieces
        )
        return replace(outline, pieces=tuple(pieces))

    for digest in versions:
        vault.keep(digest, data := _redacted_bytes(vault.content(digest) or b"", needles))
        lines = decode_text(data).split("\n")
        for root, path, record in vault.db.run("SELECT root, path, outline FROM files WHERE digest = ?", digest):
            outline = codec.dumps(cleaned(codec.loads(record, FileOutline), lines))
            vault.db.run("UPDATE files SET outline = ? WHERE root = ? AND path = ?", outline, root, path)
        for scope, record in vault.db.run("SELECT scope, record FROM removals WHERE digest = ?", digest):
            removal = codec.loads(record, Removal)
            removal.outline, gone = cleaned(removal.outline, lines), {piece.line for piece in removal.entries}
            removal.entries = tuple(piece for piece in removal.outline.pieces if piece.line in gone)
            vault.save(scope, removal)
