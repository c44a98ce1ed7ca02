"""From a filled-in plan to edits. One bad item refuses the whole plan."""

from datetime import datetime
from pathlib import Path

from fusty.catalogue import Catalogue
from fusty.edits.draft import Draft
from fusty.errors import FustyError, UsageError
from fusty.model import digest_of
from fusty.operations import consolidate, plans, shelving, split
from fusty.operations.aria import actions
from fusty.operations.aria import index as aria_index
from fusty.operations.aria import log as aria_log
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.log import Tally
from fusty.operations.audit.folder import Folder, aria_root
from fusty.system.files import read_if_there
from fusty.system.locations import Locations, resolved


def fill(
    draft: Draft, plan: plans.PlanFile, source: str, catalogue: Catalogue, locations: Locations, now: datetime
) -> list[str]:
    """Returns the promotions that were declined."""
    audit = None
    if not plan.items or any(isinstance(action, plans.Disposition) for action in plan.items):
        if pair := aria_root(catalogue, resolved(plan.root) if plan.root else None):
            audit = AuditRun(draft, Folder(*pair, locations, catalogue.folder, now.date()), catalogue, now, Tally())
        elif plan.items or plan.root:
            remedy = "Run it where you ran `fusty audit`."
            raise UsageError("it is an audit's plan, and there is no ARIA folder here", remedy, path=source)
    for number, action in enumerate(plan.items, 1):
        try:
            if isinstance(action, plans.General):
                _general(draft, action, catalogue, now)
            elif audit:
                actions.carry_out(audit, action)
            _require_current(draft, plan)
        except FustyError as error:
            where = f"item {number} ({action.__struct_config__.tag})" + (f": {error.path}" if error.path else "")
            raise UsageError(f"{where}: {error.cause}", f"Nothing was changed. {error.remedy}", path=source) from None
    if not audit:
        return []
    for name, text in (("Themes", plan.themes), ("Notes", plan.notes)):
        if text:
            audit.tally.add(name, text)
    aria_index.reindex(draft, audit.folder.snapshot, audit.today, audit.known_tags)
    aria_log.write(draft, audit.folder.snapshot, audit.tally, audit.today)
    return audit.declined


def _general(draft: Draft, action: plans.General, catalogue: Catalogue, now: datetime) -> None:
    if isinstance(action, plans.Archive):
        shelving.archive(draft, catalogue.find(action.id, archived=False), now, action.superseded_by)
    elif isinstance(action, plans.Verify):
        shelving.verify(draft, catalogue.find(action.id, archived=False), now.date())
    else:
        members = tuple(catalogue.find(name, archived=False) for name in action.entries)
        if isinstance(action, plans.Split):
            split.split(draft, split.Part(action.title, members, tuple(action.paths)))
        else:
            consolidate.consolidate(draft, consolidate.MergeProposal(action.title, members, action.text), now)


def _require_current(draft: Draft, plan: plans.PlanFile) -> None:
    for path in draft.paths:
        if (seen := plan.files.get(str(path))) and seen != digest_of(read_if_there(Path(path)) or b""):
            raise FustyError("it has changed since the plan was made", "Make a new plan.", path=path)
