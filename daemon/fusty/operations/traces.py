"""Finding chosen text in everything that fusty has stored, and erasing it there. `purge` chooses the text."""

import contextlib
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.edits.journal import Journal, StagedChange
from fusty.errors import blaming_path
from fusty.evidence.commits import CommitHistories
from fusty.history.store import History
from fusty.search.index import SearchIndex
from fusty.store.state import State
from fusty.system.locations import Locations
from fusty.text.source import Source, decode_text

_MARK = "[purged]"


class Traces(Struct, frozen=True):
    """Where fusty has stored some text."""

    backups: list[str]  # their digests
    changes: list[StagedChange]
    damaged_databases: list[Path]  # these were set aside, and cannot be searched


def find_traces(locations: Locations, texts: Collection[str], files: Collection[Path]) -> Traces:
    """Return the backups and changes that hold any of the texts, and the changes to any of the files."""
    backups = []
    if History.path(locations).exists():
        with History(locations) as history:
            backups = [digest for digest in history.digests() if holds_any(history.contents.get(digest), texts)]
    journal = Journal(locations)
    return Traces(
        backups=backups,
        changes=[item for item in journal.changes() if _is_involved(journal, item, texts, files)],
        damaged_databases=sorted(locations.state.glob("*.corrupt-*")),
    )


def _is_involved(journal: Journal, item: StagedChange, texts: Collection[str], files: Collection[Path]) -> bool:
    if any(text in item.change.title for text in texts):
        return True
    writes = journal.writes(item.change, item.stage)
    return any(write.path in files or holds_any(write.old, texts) or holds_any(write.new, texts) for write in writes)


def holds_any(data: bytes | None, texts: Collection[str]) -> bool:
    """Whether a file's bytes, read as text, have one of the texts in them."""
    content = decode_text(data or b"")
    return any(text in content for text in texts)


def erase(locations: Locations, traces: Traces, texts: Collection[str]) -> None:
    """Remove the texts from the journal, the caches, the logs, the stored findings and the backups."""
    journal = Journal(locations)
    for item in traces.changes:
        journal.discard(item.change, item.stage)
    CommitHistories.erase(locations.cache)
    checkpoints = locations.checkpoints.glob("*.json")  # they hold the paths that a text names
    for path in (*traces.damaged_databases, SearchIndex.path(locations), *checkpoints):
        path.unlink(missing_ok=True)
    _erase_from_logs(locations, texts)
    _blank_findings(locations)
    if History.path(locations).exists():
        _erase_from_history(locations, traces.backups, texts)


def _erase_from_history(locations: Locations, digests: Sequence[str], texts: Collection[str]) -> None:
    """Redact these versions. The rest of the history holds no text, only the places of lines."""
    with History(locations) as history, history.db.transaction():
        contents = history.contents
        for digest in digests:
            contents.replace(digest, _redacted_bytes(contents.get(digest) or b"", texts))
        contents.sweep(history.digests())


def _erase_from_logs(locations: Locations, texts: Collection[str]) -> None:
    """Delete the older logs, and redact the one that the daemon has open."""
    for older in list(locations.state.glob(f"{locations.log.name}.*")):
        older.unlink(missing_ok=True)
    if not locations.log.exists():
        return
    log = locations.log.read_bytes()
    if holds_any(log, texts):
        with blaming_path(locations.log):
            locations.log.write_bytes(_redacted_bytes(log, texts))


def _blank_findings(locations: Locations) -> None:
    """Blank the words of every stored finding. They quote titles, some cut short, and the next scan makes them anew."""
    with State(locations) as state:
        for record in state.scopes():
            findings = state.findings(record.scope.key)
            blank = [replace(finding, message="", evidence="", key="") for finding in findings]
            state.save_findings(record.scope.key, blank)


def _redacted_bytes(data: bytes, texts: Collection[str]) -> bytes:
    """Redact a file line by line in its own encoding, so that the rest of a backup can still be restored.

    If that cannot be done, or leaves some of the text, the file is redacted whole and becomes UTF-8.
    """
    with contextlib.suppress(UnicodeError):
        source = Source.of(data)
        data = replace(source, lines=tuple(_redacted(line, texts) for line in source.lines)).encode()
    if holds_any(data, texts):
        return _redacted(decode_text(data), texts).encode()
    return data


def _redacted(content: str, texts: Collection[str]) -> str:
    # The longest first, since a shorter one may be part of it.
    for text in sorted(texts, key=len, reverse=True):
        content = content.replace(text, _MARK)
    return content
