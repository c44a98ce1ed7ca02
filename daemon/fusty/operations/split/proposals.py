"""Which files to split, and into which parts."""

from collections.abc import Collection, Sequence
from datetime import date

from fusty.catalogue import Catalogue
from fusty.checks.registry import Tag, has_tag
from fusty.checks.runner import run_checks
from fusty.errors import UsageError
from fusty.evidence.snapshot import Snapshot
from fusty.formats.editor import Part
from fusty.formats.entry_ref import EntryRef
from fusty.model import Finding, Level, Shape
from fusty.operations.split.amounts import excess
from fusty.operations.split.by_section import by_section
from fusty.operations.split.by_topic import by_topic
from fusty.operations.split.moving import movable


def reasons(snapshot: Snapshot, findings: Sequence[Finding], today: date) -> list[Finding]:
    """Return a root's findings that a split would help with, under the limits that it will have once it is split."""
    own = [f for f in findings if f.root_name == snapshot.root.name and has_tag(f.check, Tag.FILE_SIZE)]
    once_split = snapshot.format.editor().once_split(snapshot.parsed)
    if not own or once_split is snapshot.parsed:
        return own
    results = run_checks([snapshot.variation(once_split, snapshot.settings)], today)
    return [finding for finding in results.findings if has_tag(finding.check, Tag.FILE_SIZE)]


def proposals(items: Sequence[EntryRef], findings: Sequence[Finding]) -> list[Part]:
    """Parts that bring one file, whose entries these are, well under every limit that it has passed."""
    if not (items := [item for item in items if movable(item)]):
        return []
    first = items[0]
    lines = first.file_lines()
    sizes = {item.id: sum(len(line) + 1 for line in lines[item.entry.line - 1 : item.entry.end]) for item in items}
    share = max((excess(finding, first.document.size) for finding in findings), default=0.5)
    last = items[-1].entry
    has_heading = last.type != "introduction" or lines[last.line - 1].startswith("#")
    headed = has_heading and all(item.entry.shape is Shape.SECTION for item in items)
    if headed and first.entry.type in ("instruction", "introduction", "convention"):
        return by_section(items, sizes, share)
    return by_topic(items, lines, sizes, share)


def proposed_parts(
    catalogue: Catalogue, today: date, *, least: Level = Level.NOTICE, regardless: bool = False
) -> list[Part]:
    """Return the parts to move out of each file that is over a limit or, `regardless`, out of every file.

    Only limits whose findings are at the `least` level or above are aimed for.
    """
    findings_by_root = {
        snapshot.root: reasons(snapshot, scan.findings, today)
        for scan in catalogue.scans
        for snapshot in scan.snapshots
    }
    parts = []
    for snapshot, document in catalogue.documents():
        in_root = findings_by_root[snapshot.root]
        findings = [finding for finding in in_root if finding.path == document.path and finding.level >= least]
        has_finding = any(_is_reason(finding, snapshot, document.path, least) for finding in catalogue.findings())
        if has_finding or regardless:
            parts += proposals(snapshot.refs(document), findings)
    return parts


def _is_reason(finding: Finding, snapshot: Snapshot, path: str, least: Level) -> bool:
    """Whether a finding says, at this level or above, that a file is too big."""
    is_here = (finding.root, finding.root_name, finding.path) == (str(snapshot.root.path), snapshot.root.name, path)
    return is_here and finding.level >= least and has_tag(finding.check, Tag.FILE_SIZE)


def select(parts: Sequence[Part], ids: Collection[str]) -> list[Part]:
    """Return the parts with these ids, or all if there are none."""
    if unknown := sorted(set(ids) - {part.id for part in parts}):
        raise UsageError(f"there is no group {', '.join(unknown)} now", "`fusty split --dry-run` lists them.")
    return [part for part in parts if not ids or part.id in ids]
