"""`fusty compact`: what has served its purpose, by each format's own rule. Age alone never counts."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime

from msgspec import Struct
from msgspec.structs import replace

from fusty.catalogue import Catalogue
from fusty.checks.registry import CHECKS, Tag
from fusty.checks.runner import run_check
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.evidence.snapshot import Snapshot
from fusty.formats.editor import SpentEntry
from fusty.formats.entry_ref import EntryRef
from fusty.model import SpentRule
from fusty.operations import marks
from fusty.operations.entry_edits import editor_of
from fusty.operations.session import Session
from fusty.text.words import plural

# An entry that a search has returned within this many days is still in use.
_IN_USE_DAYS = 30


class Candidate(Struct, frozen=True):
    """An entry that `compact` offers to archive, or to renew."""

    item: EntryRef
    reason: str
    rule: SpentRule
    renew: bool = False


def candidates(
    catalogue: Catalogue, today: date, searched: Collection[str], *, force: bool = False
) -> Iterator[Candidate]:
    """Return the spent entries. One that is among those `searched` lately is still in use, and is offered to renew."""
    for snapshot in catalogue.snapshots():
        covered = {document.path for document in catalogue.documents_of(snapshot)}
        for spent in _spent_entries(_without_minimum(snapshot) if force else snapshot, today):
            item = spent.item
            if item.document.path not in covered:
                continue
            if f"{item.root.path}:{item.id}" in searched:
                reason = f"{spent.reason}; a search returned it lately, so renew it"
                yield Candidate(item, reason, spent.rule, renew=True)
            else:
                yield Candidate(item, spent.reason, spent.rule)


def _spent_entries(snapshot: Snapshot, today: date) -> Iterator[SpentEntry]:
    yield from snapshot.format.editor().spent_entries(snapshot.parsed, snapshot.reader)
    for check in CHECKS.values():
        if Tag.FINDS_SPENT in check.tags:
            yield from (held.subject for held in run_check(check, snapshot, today))


def _without_minimum(snapshot: Snapshot) -> Snapshot:
    """Return the snapshot under settings by which no file is too small to compact."""
    values = snapshot.settings.values
    values = replace(values, compact=replace(values.compact, playbook_minimum=0))
    return snapshot.variation(snapshot.parsed, replace(snapshot.settings, values=values))


def compact(draft: Draft, chosen: Sequence[Candidate], now: datetime) -> None:
    """Archive or renew the chosen entries, and note what that leaves in each root."""
    by_root: dict[tuple[str, str], list[Candidate]] = {}
    for candidate in chosen:
        item = candidate.item
        by_root.setdefault((str(item.root.project), item.root.name), []).append(candidate)
        if candidate.renew:
            editor_of(item).verify(draft, item, now.date())
        else:
            editor_of(item).compact(draft, item, now)
    for own in by_root.values():
        archived = [candidate.item for candidate in own if not candidate.renew]
        renewed = [candidate.item for candidate in own if candidate.renew]
        draft.notes += editor_of(own[0].item).compaction_notes(archived, renewed)


def current_candidates(session: Session, catalogue: Catalogue, *, force: bool = False) -> list[Candidate]:
    """Return what can be compacted today. What a search has lately returned is to be renewed instead."""
    searched = marks.marked(session, "searched", within_days=_IN_USE_DAYS)
    return list(candidates(catalogue, session.today, searched, force=force))


def select(found: Sequence[Candidate], *, only: Collection[str], renew: Collection[str]) -> list[Candidate]:
    """Return the candidates that the person named, or all if `only` is empty, with those in `renew` to be renewed."""
    named = {*only, *renew}
    if unknown := sorted(named - {candidate.item.id for candidate in found}):
        raise UsageError(f"there is no candidate {', '.join(unknown)} now", "`fusty compact --dry-run` lists them.")
    chosen = [candidate for candidate in found if not only or candidate.item.id in named]
    return [replace(candidate, renew=True) if candidate.item.id in renew else candidate for candidate in chosen]


def by_rule(found: Sequence[Candidate]) -> dict[SpentRule, list[Candidate]]:
    """Return the candidates of each rule that has any."""
    grouped: dict[SpentRule, list[Candidate]] = {}
    for candidate in found:
        grouped.setdefault(candidate.rule, []).append(candidate)
    return grouped


def can_be_renewed(candidate: Candidate) -> bool:
    """Whether the person may renew it instead of archiving it."""
    return editor_of(candidate.item).renews


def draft_compacting(chosen: Sequence[Candidate], now: datetime) -> Draft:
    """Return a draft that archives or renews each candidate."""
    draft = Draft(f"Compact {plural(len(chosen), 'entry')}")
    compact(draft, chosen, now)
    return draft
