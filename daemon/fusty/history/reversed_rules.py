"""Reading the history for firm rules that were reversed in memory, where no commit would show it to anyone."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from fusty.checks.registry import CHECKS, Hit
from fusty.checks.rule_changed import REVERSAL
from fusty.checks.runner import complete
from fusty.evidence.snapshot import Snapshot
from fusty.history.entry_diff import reversals_between
from fusty.history.file_text import FileKind, FileText, fingerprint_of
from fusty.history.seen_changes import SeenChanges, reviewed_ids
from fusty.history.store import History
from fusty.history.versions import Cause, Version
from fusty.model import Finding
from fusty.scan import Scan
from fusty.settings.layers import Layered
from fusty.store.state import DAY_SECONDS

_DAYS_STANDING = 7


class _Reversed(Struct, frozen=True):
    """A reversal. It holds none of the text, which may be purged while this is remembered."""

    change: str
    root: int
    path: str
    old: int  # the fingerprints of the two lines
    new: int


class ReversedRules:
    """Finds the reversals that still stand. It compares each version once, since it is asked at every scan."""

    def __init__(self) -> None:
        self._known: dict[str, dict[float, list[_Reversed]]] = {}  # by scope, and then by the time of the look

    def findings(self, history: History, scan: Scan, own: Layered, now: float) -> list[Finding]:
        """Return a finding for each recent reversal that has been neither reviewed nor taken back."""
        seen = SeenChanges(history, scan.scope.key)
        holders = {s.root.name for s in scan.snapshots if _holds_memory_outside_git(s, scan)}
        root_ids = {root_id for root_id, root in seen.roots.items() if root.name in holders}
        if not root_ids:
            return []
        known = self._known.get(scan.scope.key, {})
        times = seen.times_of_edits(root_ids, now - _DAYS_STANDING * DAY_SECONDS)
        known |= _reversals_at(seen, set(times) - known.keys(), root_ids)
        recent = {at: known[at] for at in times}
        self._known[scan.scope.key] = recent
        found = [item for items in recent.values() for item in items]
        reviewed = reviewed_ids(history) if found else set()
        standing = _without_undone([item for item in found if item.change not in reviewed])
        return list(_findings(seen, standing, own))


def _holds_memory_outside_git(snapshot: Snapshot, scan: Scan) -> bool:
    """Whether a root has memory that the project's commits do not show. A repository of dotfiles does not count."""
    root = snapshot.root
    if root.rewritten_by:
        return False
    is_in_git = root.path.is_relative_to(scan.scope.path) and scan.finder.surroundings.repository(root.path)
    return not is_in_git and any(document.role == "memory" for document in snapshot.parsed.documents)


def _reversals_at(seen: SeenChanges, times: set[float], root_ids: set[int]) -> dict[float, list[_Reversed]]:
    found: dict[float, list[_Reversed]] = {at: [] for at in times}
    for batch in seen.batches(min(times)) if times else ():
        if batch[0].at in times and batch[0].cause is not Cause.FUSTY:
            found[batch[0].at] += _reversals_in(seen, batch, root_ids)
    return found


def _reversals_in(seen: SeenChanges, batch: list[Version], root_ids: set[int]) -> Iterator[_Reversed]:
    suspects = {version.parent: version for version in batch if version.root in root_ids and _reverses(seen, version)}
    for change in seen.changes_of(batch) if suspects else ():
        version = suspects.get(change.before.version) if change.before else None
        for rule in change.reversed_rules:
            if version:
                yield _Reversed(
                    change.id, version.root, version.path, fingerprint_of(rule.old), fingerprint_of(rule.new)
                )


def _reverses(seen: SeenChanges, version: Version) -> bool:
    """Whether a version of a memory reverses any rule. Few do, and only those are worth comparing by entry."""
    file = seen.file_step(version) if version.parent else None
    if file is None or not reversals_between(file):
        return False
    return file.old.kind in (FileKind.MEMORY, FileKind.INDEX)


def _without_undone(found: list[_Reversed]) -> list[_Reversed]:
    """Leave out each reversal that a later one took back, and that later one too."""
    standing: dict[tuple[int, str, int], _Reversed] = {}
    for item in found:
        if standing.pop((item.root, item.path, item.old), None) is None:
            standing[item.root, item.path, item.new] = item
    return list(standing.values())


def _findings(seen: SeenChanges, standing: list[_Reversed], own: Layered) -> Iterator[Finding]:
    by_file = defaultdict(list)
    for item in standing:
        by_file[item.root, item.path].append(item)
    for (root_id, path), items in by_file.items():
        root = seen.roots[root_id]
        text = FileText(root, path, seen.history.bytes_of(seen.history.latest(root_id, path)))
        numbers = {fingerprint_of(line): number for number, line in enumerate(text.lines, 1)}
        lines = {item.change: numbers[item.new] for item in items if item.new in numbers}
        hits: list[Hit[None]] = [
            Hit(path=path, line=line, message="A firm rule was reversed.", key=change, evidence=f"change {change}")
            for change, line in lines.items()
        ]
        yield from (held.finding for held in complete(CHECKS[REVERSAL], hits, root, own))
