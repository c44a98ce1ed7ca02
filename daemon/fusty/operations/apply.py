"""`fusty apply`: from a filled-in plan to edits. One bad item refuses the whole plan."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.catalogue import Catalogue
from fusty.edits.draft import Draft
from fusty.errors import FustyError, UsageError
from fusty.formats.editor import Part
from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared.inbound_links import follow_moves_from_new_files
from fusty.model import Root, digest_of
from fusty.operations import consolidate, entry_edits, fix, plans, split, text_edit
from fusty.operations.aria import actions
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.audit.subject import read_subject
from fusty.operations.changing import Changer
from fusty.operations.promote import rules
from fusty.system.files import read_if_there
from fusty.system.locations import resolved
from fusty.text.words import plural

MOST_EDITS = 500  # each takes a search of its whole file


class DraftedPlan(Struct, frozen=True):
    """The edits of a plan, and the promotions that it declines, which are remembered once it is carried out."""

    draft: Draft
    declined: list[str]
    audited: list[Root]  # the roots whose review it finishes, if it is an audit's plan


def draft_plan(changer: Changer, plan: plans.PlanFile, source: str) -> DraftedPlan:
    """Return the edits that a plan asks for. `source` is what errors call the plan."""
    _require_few_edits(plan, source)
    session = changer.session
    named_root = resolved(plan.root) if plan.root else None
    has_fixes = any(isinstance(action, plans.Fix) for action in plan.items)
    catalogue = read_subject(session, named_root, with_left_behind=has_fixes).catalogue
    changer.track(scan.scope for scan in catalogue.scans)
    draft = Draft(f"Apply a plan of {plural(len(plan.items), 'item')}")
    # The plan says what each file gets, so none is edited as another's twin.
    splitter = split.Splitter(draft, spared=_files_to_split(plan, catalogue))
    general = _GeneralActions(draft, catalogue, changer, splitter)
    consolidate.require_few_enough(general.merges_in(plan))
    audit = None
    # A plan with no items is an audit that found nothing, and one that only makes rules is none.
    others = [action for action in plan.items if not _makes_a_rule(action)]
    if others or not plan.items:
        audit = actions.begin(draft, replace(plan, items=others), source, catalogue, session.locations, changer.now)
    for number, action in _in_working_order(plan, catalogue):
        if not isinstance(action, plans.Edit):
            with _blaming(number, action, source), _requiring_current(draft, plan):
                _carry_out(action, general, audit)
    splitter.finish()
    _make_edits(draft, catalogue, plan, source)
    is_audit = plan.audit or not plan.items or audit is not None
    audited = [snapshot.root for snapshot in catalogue.snapshots()] if is_audit else []
    if audit is None:
        follow_moves_from_new_files(draft)
        return DraftedPlan(draft, declined=[], audited=audited)
    actions.finish(audit, plan)
    return DraftedPlan(draft, declined=audit.declined, audited=audited)


def _files_to_split(plan: plans.PlanFile, catalogue: Catalogue) -> set[Path]:
    files = set()
    for action in plan.items:
        if isinstance(action, plans.Split):
            with suppress(FustyError):  # reported when its item is carried out
                files.add(catalogue.find(action.entries[0], archived=False).file)
    return files


def _in_working_order(
    plan: plans.PlanFile, catalogue: Catalogue
) -> list[tuple[int, plans.General | plans.Disposition]]:
    """Return the items with their numbers, in the plan's order, except that one check's fixes to a file go bottom up.

    Entries that each move to the top of their file then keep their order, however the plan lists them.
    """
    findings = {finding.id: finding for finding in catalogue.findings()}
    lines_by_file: dict[tuple[str, str, str], dict[int, int]] = {}
    for number, action in enumerate(plan.items, 1):
        if isinstance(action, plans.Fix) and (finding := findings.get(action.id)):
            lines = lines_by_file.setdefault((finding.check, finding.root, finding.path), {})
            lines[number] = finding.line or 0
    order = list(range(1, len(plan.items) + 1))
    for lines in lines_by_file.values():
        bottom_up = sorted(lines, key=lines.__getitem__, reverse=True)
        for place, number in zip(lines, bottom_up, strict=True):
            order[place - 1] = number
    return [(number, plan.items[number - 1]) for number in order]


class _GeneralActions:
    """Adds to a draft the actions that need no audit, apart from edits."""

    def __init__(self, draft: Draft, catalogue: Catalogue, changer: Changer, splitter: split.Splitter) -> None:
        self._draft = draft
        self._catalogue = catalogue
        self._splitter = splitter
        self._changer = changer
        self._now = changer.now
        self._repairer = fix.Repairer(catalogue.scans, self._now.date())

    def carry_out(self, action: plans.General | plans.Promote) -> None:
        draft = self._draft
        match action:
            case plans.Fix():
                finding = fix.finding_with_id(self._catalogue, action.id)
                self._repairer.add(draft, fix.repair_of(finding, action.name))
            case plans.Promote():
                rules.promote(draft, self._changer, rules.asked_for(self._changer, self._catalogue, action))
            case plans.Archive():
                entry_edits.archive(draft, self._entry(action.id), self._now, action.superseded_by)
            case plans.Verify():
                entry_edits.verify(draft, self._entry(action.id), self._now.date())
            case plans.Split():
                members = tuple(item for name in action.entries for item in self._catalogue.find_each(name))
                part = Part(action.title, members, tuple(action.paths), when=action.when, to=action.to)
                self._splitter.move(part)
            case plans.Consolidate():
                consolidate.consolidate(draft, consolidate.planned(action, self._catalogue, self._groups), self._now)

    def merges_in(self, plan: plans.PlanFile) -> Iterator[consolidate.MergeProposal]:
        """Yield the merges that a plan asks for, passing over any item that is wrong: that is reported in its turn."""
        for action in plan.items:
            if isinstance(action, plans.Consolidate):
                with suppress(FustyError):
                    yield consolidate.planned(action, self._catalogue, self._groups)

    @cached_property
    def _groups(self) -> dict[str, consolidate.MergeProposal]:
        return consolidate.proposals_by_id(self._catalogue)

    def _entry(self, name: str) -> EntryRef:
        return self._catalogue.find(name, archived=False)


def _carry_out(action: plans.General | plans.Disposition, general: _GeneralActions, audit: AuditRun | None) -> None:
    if isinstance(action, plans.General) or (isinstance(action, plans.Promote) and action.is_to_instructions):
        general.carry_out(action)
    elif audit:
        actions.carry_out(audit, action)


def _makes_a_rule(action: plans.Action) -> bool:
    return isinstance(action, plans.Promote) and action.is_to_instructions


def _require_few_edits(plan: plans.PlanFile, source: str) -> None:
    count = sum(isinstance(action, plans.Edit) for action in plan.items)
    if count > MOST_EDITS:
        cause = f"it has {count:,} `edit` items, and the limit is {MOST_EDITS}"
        raise UsageError(cause, "Nothing was changed. Make several plans of it.", path=source)


def _make_edits(draft: Draft, catalogue: Catalogue, plan: plans.PlanFile, source: str) -> None:
    """Add the plan's edits. They come last, so that each can tell whether another item has moved its text."""
    edits = [(number, action) for number, action in enumerate(plan.items, 1) if isinstance(action, plans.Edit)]
    for number, action in edits:
        blaming = partial(_blaming, number, action, source)
        with blaming(), _requiring_current(draft, plan):
            text_edit.edit(draft, catalogue, action, blaming)


@contextmanager
def _blaming(number: int, action: plans.General | plans.Disposition, source: str) -> Iterator[None]:
    """Put any error down to one item of the plan."""
    try:
        yield
    except FustyError as error:
        where = f"item {number} ({action.name_in_plan()})"
        cause = f"{where}: {error.path}: {error.cause}" if error.path else f"{where}: {error.cause}"
        raise UsageError(cause, f"Nothing was changed. {error.remedy}", path=source) from None


@contextmanager
def _requiring_current(draft: Draft, plan: plans.PlanFile) -> Iterator[None]:
    """Refuse a plan if a file that the draft first touches in this block is no longer as the plan's author saw it."""
    known = draft.file_count
    yield
    for path in draft.paths_after(known):
        seen = plan.files.get(str(path))
        if seen and seen != digest_of(read_if_there(path) or b""):
            raise FustyError("it has changed since the plan was made", "Make a new plan.", path=path)
