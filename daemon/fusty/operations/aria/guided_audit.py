"""An audit that a person goes through item by item. Each decision is a change of its own, so quitting loses none."""

from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.formats.aria import layout
from fusty.operations import marks, plans
from fusty.operations.aria import actions, transcripts
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.audited_folder import find_folder
from fusty.operations.aria.choices import WAITING_PLACES, Choice, choices_for
from fusty.operations.aria.tally import Tally
from fusty.operations.audit.cadence import restart_cadence
from fusty.operations.audit.items import IdeaFacts, Item, Section, SectionKey
from fusty.operations.audit.subject import AuditSubject, read_subject
from fusty.operations.audit.worksheet import worksheet_for
from fusty.operations.changing import Changer

# The sections whose items are put to the person, in that order.
DECIDED_SECTIONS: tuple[SectionKey, ...] = (
    "structure",
    *WAITING_PLACES,
    *layout.CAPTURES,
    "memory",
    "connections",
    "promotions",
    "tags",
)


class GuidedAudit:
    """One such audit of the ARIA folder at `root`.

    `approve` puts a draft to the person, has it carried out if they agree, and returns whether they did.
    """

    def __init__(self, changer: Changer, root: Path, approve: Callable[[Draft], bool]) -> None:
        self._changer = changer
        self._session = changer.session
        self._root = root
        self._approve = approve
        self._started = changer.now  # so that all that is cleared from one backlog goes to one archive file
        self._tally = Tally()
        self._passed: defaultdict[SectionKey, set[str]] = defaultdict(set)
        self.rescan()
        self._at_start = self._folder

    def rescan(self) -> None:
        """Read the folder again, and make the worksheet's sections from it."""
        catalogue = read_subject(self._session, self._root).catalogue
        self._changer.track(scan.scope for scan in catalogue.scans)
        folder = find_folder(catalogue, self._session.locations, self._root)
        if folder is None:
            raise FustyError("this ARIA folder can no longer be read", "See `fusty check`.", path=self._root)
        self._folder = folder
        sheet = worksheet_for(self._session, AuditSubject(catalogue, named_folder=self._root))
        self.sections = {section.key: section for section in sheet.sections}

    def items_left(self, section: SectionKey) -> list[Item]:
        """Return the items of a section that the person has yet to deal with."""
        return [item for item in self.sections[section].items if _identity(item) not in self._passed[section]]

    def choices(self, section: SectionKey, item: Item) -> list[Choice]:
        """Return what may be done with an item, besides deferring it."""
        return choices_for(self._folder, section, item)

    def hints(self, item: Item) -> list[str]:
        """Return what else the worksheet says about an item."""
        remarks = [*self.sections["misfiled"].items, *self.sections["cross-references"].items]
        hints = [remark.summary for remark in remarks if remark.id == item.id]
        if isinstance(item.facts, IdeaFacts) and item.facts.hint:
            hints.append(item.facts.hint)
        return hints

    def digest(self, path: str) -> str:
        """Return the digest of a captured transcript."""
        return transcripts.digest(self._folder.snapshot.text_of(path))

    def decide(self, section: SectionKey, item: Item, action: plans.Disposition) -> None:
        """Carry out the action that was chosen for an item. Unless it is approved, the item is still left."""
        carried_out = self._carry_out(action)
        # A backlog entry or an idea is gone by now, and its id may have passed to another with the same title.
        if carried_out and section not in WAITING_PLACES:
            self._passed[section].add(_identity(item))

    def defer(self, section: SectionKey, item: Item) -> None:
        """Leave an item for the next audit. A backlog entry or an idea still counts as reviewed."""
        self._passed[section].add(_identity(item))
        if section in WAITING_PLACES:
            self._carry_out(plans.Defer(item.id))

    def sections_to_mention(self) -> list[Section]:
        """Return the sections that have items and ask for no decision. Cross-references were shown as hints."""
        shown = (*DECIDED_SECTIONS, "cross-references")
        return [section for section in self.sections.values() if section.items and section.key not in shown]

    def finish(self) -> None:
        """Rebuild the index and write the log, as one more change."""
        draft = Draft("Finish the audit: rebuild the index and write the log")
        actions.reindex_and_log(draft, self._tally, self._session.today, at_start=self._at_start, latest=self._folder)
        if self._approve(draft):
            restart_cadence(self._changer, [snapshot.root for snapshot in self._folder.catalogue.snapshots()])

    def _carry_out(self, action: plans.Disposition) -> bool:
        """Carry out an action, with approval if it edits anything. Returns whether it was, and only then counts it."""
        draft = Draft(action.name_in_plan().replace("-", " ").capitalize())
        run = AuditRun(draft, self._folder, self._started, deepcopy(self._tally))
        actions.carry_out(run, action)
        if draft.plan().writes:
            if not self._approve(draft):
                return False
            self.rescan()
        self._tally = run.tally
        if run.declined:
            marks.mark(self._session, "declined-promotion", run.declined)
        return True


def can_defer_unseen(item: Item) -> bool:
    """Whether "defer the rest" covers an item. A stale idea has been deferred for too long, so it is always shown."""
    return not (isinstance(item.facts, IdeaFacts) and item.facts.stale)


def _identity(item: Item) -> str:
    """Return what an item is known by from one scan to the next."""
    return item.id or item.summary
