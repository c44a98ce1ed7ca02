"""What every command that edits knowledge does: recover from a crash, read, carry out a plan, and update the queue."""

import time
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from fusty.catalogue import Catalogue
from fusty.edits.draft import Draft, Plan
from fusty.edits.executor import Executor
from fusty.edits.journal import Change, ProjectFolder
from fusty.errors import FustyError
from fusty.formats import FORMATS
from fusty.model import Scope
from fusty.operations.catch_up import refresh_watched
from fusty.operations.session import Session, require_sound_settings
from fusty.operations.targets import existing, targets_for
from fusty.projects.renames import folder_fingerprint
from fusty.system.locations import resolved


class Changer:
    """Carries out plans, and remembers which scopes were read for them so that it can refresh those afterwards."""

    def __init__(self, session: Session) -> None:
        self.session = session
        # The journal is dated by the real clock, even on a pretended day.
        self.executor = Executor(session.locations, time.time())
        self._scopes: dict[str, Scope] = {}
        self.sitting = ""  # changes that are made under one such name are undone together

    @property
    def now(self) -> datetime:
        """The time that edits write into files."""
        return datetime.fromtimestamp(self.session.now)

    def recover(self) -> list[str]:
        """Finish or take back any change that a crash interrupted, and return what to tell the person."""
        return self.executor.recover()

    def track(self, scopes: Iterable[Scope]) -> None:
        """Refresh these scopes too, before and after each change."""
        for scope in scopes:
            self._scopes[scope.key] = scope

    def catalogue(self, *paths: Path | None, as_format: str | None = None, with_left_behind: bool = False) -> Catalogue:
        """Return the entries under the paths, or in this project and the global roots.

        Broken settings are an error unless the session is forgiving.
        """
        session = self.session
        scans = session.scan(targets_for(session, paths, as_format), with_left_behind=with_left_behind)
        self.track(scan.scope for scan in scans)
        if not session.forgiving:
            require_sound_settings(scans)
        return Catalogue(scans, session.folder, [existing(path) for path in paths if path])

    def catalogue_by_appearance(self, path: Path | None, as_format: str | None) -> Catalogue:
        """Return the entries under the path. If no root covers it, read it in the format that it looks like."""
        catalogue = self.catalogue(path, as_format=as_format)
        if not path or as_format or any(catalogue.documents()):
            return catalogue
        apparent = _apparent_format(existing(path))
        return self.catalogue(path, as_format=apparent) if apparent else catalogue

    def plan(self, draft: Draft) -> Plan:
        """Return a draft's plan, unless it would write in a store that an agent rewrites, through whichever root."""
        plan = draft.plan()
        for found in FORMATS.values():
            for folder, agent in found.rewritten_folders(self.session.locations).items():
                inside = [write.path for write in plan.writes if resolved(write.path).is_relative_to(folder)]
                if inside:
                    cause = f"{agent} rewrites these files itself, so fusty never edits them"
                    raise FustyError(cause, f"Ask {agent} to correct or forget it.", path=inside[0])
        return plan

    def execute(self, plan: Plan) -> Change:
        """Write the plan's files, and return the journal's record of it."""
        # Refreshed first too, so that what others removed is not put down to this change.
        self.refresh()
        projects = [scope.path for scope in self._scopes.values() if not scope.root]
        folders = [ProjectFolder(path, folder_fingerprint(path)) for path in projects]
        change = self.executor.execute(plan, folders, self.sitting)
        self.refresh()
        return change

    def refresh(self, others: Iterable[Scope] = ()) -> None:
        """Update the stored findings and the queue for the tracked scopes and any others. A failure is a warning."""
        try:
            refresh_watched(self.session.refresher, [*self._scopes.values(), *others])
        except (FustyError, OSError) as error:
            self.session.warn([f"the queue could not be brought up to date: {error}"])


def _apparent_format(path: Path) -> str | None:
    """Return the name of the first format that a lone file or a partial folder looks like, if any."""
    return next((name for name, found in FORMATS.items() if found.could_read(path)), None)
