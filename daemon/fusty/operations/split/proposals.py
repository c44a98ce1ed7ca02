"""Which files to split, and into which parts."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.checks.registry import Tag, has_tag
from fusty.errors import UsageError
from fusty.evidence.snapshot import Snapshot
from fusty.formats.editor import Part
from fusty.formats.entry_ref import EntryRef
from fusty.model import Document, Finding, Level
from fusty.operations.entry_edits import editor_of
from fusty.operations.split.by_section import Chooser
from fusty.operations.split.by_topic import ThemeChooser
from fusty.operations.split.goals import goals_of
from fusty.operations.split.moving import movable
from fusty.operations.split.staying import is_generated
from fusty.operations.split.twins import twins_of


class Proposal(Struct, frozen=True):
    """What should leave one file."""

    parts: list[Part]
    chooser: Chooser | None = None  # of an instruction file, from which the person may pick other sections
    themes: ThemeChooser | None = None  # of a log or an index
    refusal: str = ""  # why the file is left alone, whatever it holds


def _by_section(snapshot: Snapshot, item: EntryRef, findings: Sequence[Finding], *, is_named: bool) -> Proposal:
    chooser = Chooser(item, goals_of(snapshot, item.entry.path, findings))
    if is_generated(chooser.page):
        refusal = f"{item.entry.path} says that it is generated, so a split would not last. Shorten its source instead."
        return Proposal([], refusal=refusal)
    return Proposal(chooser.proposed(is_named=is_named), chooser)


def proposals(catalogue: Catalogue, *, least: Level = Level.NOTICE, regardless: bool = False) -> list[Proposal]:
    """Return what to move out of each file that has a finding about its size or, `regardless`, out of every file.

    Only findings at the `least` level or above count. Of twins, only the one that has most to lose is given.
    """
    found = []
    for snapshot, document, own in _with_size_findings(catalogue):
        if not regardless and not any(finding.level >= least for finding in own):
            continue
        items = [item for item in snapshot.refs(document) if movable(item)]
        if items and editor_of(items[0]).holds_instructions(items[0]):
            found.append(_by_section(snapshot, items[0], own, is_named=regardless))
        elif items:
            themes = ThemeChooser(items, goals_of(snapshot, document.path, own))
            found.append(Proposal(themes.proposed(), themes=themes))
    return _without_twins(found)


def files_over_a_limit(catalogue: Catalogue) -> list[Path]:
    """Return the files that have a finding about their size, at any level, and something that could move."""
    return [
        snapshot.root.absolute(document.path)
        for snapshot, document, findings in _with_size_findings(catalogue)
        if findings and any(map(movable, snapshot.refs(document)))
    ]


def _with_size_findings(catalogue: Catalogue) -> Iterator[tuple[Snapshot, Document, list[Finding]]]:
    """Yield each file, with the findings that say that it is too big."""
    too_big: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in catalogue.findings():
        if has_tag(finding.check, Tag.FILE_SIZE):
            too_big.setdefault((finding.root, finding.root_name, finding.path), []).append(finding)
    for snapshot, document in catalogue.documents():
        yield snapshot, document, too_big.get((str(snapshot.root.path), snapshot.root.name, document.path), [])


def _without_twins(found: list[Proposal]) -> list[Proposal]:
    def lines_moved(proposal: Proposal) -> int:
        return sum(item.entry.end - item.entry.line + 1 for part in proposal.parts for item in part.members)

    followers: set[Path] = set()
    for proposal in sorted(found, key=lines_moved, reverse=True):
        chooser = proposal.chooser
        if chooser and proposal.parts and chooser.item.file not in followers:
            followers.update(twin.item.file for twin in twins_of(chooser.page, chooser.item))
    return [proposal for proposal in found if not (proposal.chooser and proposal.chooser.item.file in followers)]


def select(parts: Sequence[Part], ids: Collection[str]) -> list[Part]:
    """Return the parts with these ids, or all if there are none."""
    if unknown := sorted(set(ids) - {part.id for part in parts}):
        raise UsageError(f"there is no group {', '.join(unknown)} now", "`fusty split --dry-run` lists them.")
    return [part for part in parts if not ids or part.id in ids]
