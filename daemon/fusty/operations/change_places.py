"""Which project or global root each change in the journal belongs to, and where that is now."""

import os
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from fusty.edits.journal import Change, Journal, ProjectFolder, StagedChange
from fusty.edits.swap import bytes_at
from fusty.formats import format_of
from fusty.operations.session import Session
from fusty.operations.targets import project_at
from fusty.projects.renames import folder_fingerprint, same_folder, same_inode


class ChangePlaces:
    """Places changes, from what the journal and the daemon have recorded and from the current folder."""

    def __init__(self, session: Session, journal: Journal) -> None:
        self._session = session
        self._journal = journal
        self._records = [record for record in session.records() if not record.scope.root]
        self._global_roots = [scope.root for scope in session.global_scopes if scope.root]
        self._fingerprint = cache(folder_fingerprint)
        self._project_at = cache(lambda folder: project_at(session, folder).path)
        self._current = project_at(session).path
        self._renames = {
            former: record.scope.path
            for record in self._records
            for former in record.former_paths
            if record.scope.path.exists() and not former.exists()
        }

    def is_here(self, places: list[Path]) -> bool:
        """Whether any of these places is the current project or a global root."""
        return self._current in places or any(root.location in places for root in self._global_roots)

    def places_of(self, change: Change) -> list[Path]:
        """Return the projects and global roots whose files a change touched."""
        return list(dict.fromkeys(place for step in change.steps for place in self._places_of(step.path, change)))

    def _places_of(self, file: Path, change: Change) -> list[Path]:
        global_roots = [root.location for root in self._global_roots if format_of(root).covers(root, file)]
        read_for_it = [project.path for project in change.projects]
        holders = [project for project in read_for_it if file.is_relative_to(project)]
        # An agent's memory of a project lies outside it.
        owners = [
            record.scope.path
            for record in self._records
            if any(known.root.path != record.scope.path and known.root.path in file.parents for known in record.roots)
        ]
        return global_roots or holders or [*read_for_it, *owners] or [self._project_at(file.parent)]

    def after_renames(self, staged: StagedChange) -> Change:
        """Return a change with the paths that it would have if it had been made under its project's present name."""
        change = staged.change
        renames = dict(self._renames)
        for project in change.projects:
            if new_path := self._new_path(project, staged):
                renames[project.path] = new_path
        return replace(
            change,
            steps=[replace(step, path=_renamed(step.path, renames)) for step in change.steps],
            folders=[_renamed(folder, renames) for folder in change.folders],
            projects=[replace(project, path=_renamed(project.path, renames)) for project in change.projects],
        )

    def _new_path(self, project: ProjectFolder, staged: StagedChange) -> Path | None:
        """Return the known project that is this folder under another name, if one is."""
        for candidate in (project.path, self._current, *(record.scope.path for record in self._records)):
            fingerprint = self._fingerprint(candidate)
            if not same_inode(project.fingerprint, fingerprint):
                continue
            if candidate == project.path:
                return None
            # The change itself may have replaced every file that the fingerprint was taken from.
            if same_folder(project.fingerprint, fingerprint) or self._holds_result(candidate, project, staged):
                return candidate
        return None

    def _holds_result(self, folder: Path, project: ProjectFolder, staged: StagedChange) -> bool:
        """Whether a folder has a file just as the change left it in the project."""
        for write in self._journal.writes(staged.change, staged.stage):
            file = _renamed(write.path, {project.path: folder})
            if file != write.path and os.path.isfile(file) and bytes_at(file) == write.new:
                return True
        return False


def _renamed(path: Path, renames: dict[Path, Path]) -> Path:
    """Return a path with the nearest renamed folder at or above it under its new name."""
    for folder in (path, *path.parents):
        if folder in renames:
            return renames[folder] / path.relative_to(folder)
    return path
