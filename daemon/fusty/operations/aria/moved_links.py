"""Keeping relative links working when their text moves to another folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from fusty.operations.aria.audit_run import AuditRun
from fusty.text.link_targets import leads_to, path_to, retargeted


def rebased(audit: AuditRun, text: str, *, source: Path, destination: Path, with_neighbours: bool = False) -> str:
    """Return text from one file as it must read in another. A link that led nowhere stays as it was written.

    `with_neighbours` says that the files beside the source are bound for the same folder, so links to them stay too.
    """

    def new_path(path: str) -> str:
        target = leads_to(source, path)
        if with_neighbours and target.parent == source.parent:
            return path
        # What lies outside is not looked at, so it is taken to be there.
        is_outside = not target.is_relative_to(audit.root.path) and not target.is_relative_to(source.parent)
        return _kept_or_new_path(target, destination, like=path) if is_outside or _is_there(audit, target) else path

    return retargeted(text, new_path)


def mended(audit: AuditRun, text: str, *, sources: Sequence[Path], destination: Path) -> str:
    """Return a text that was written in place of some sources, rebasing the links that were copied from them.

    Those are the links that lead to something in the folder from a source, and not from the destination.
    """

    def is_in_folder(target: Path) -> bool:
        return target.is_relative_to(audit.root.path) and _is_there(audit, target)

    def new_path(path: str) -> str:
        if is_in_folder(leads_to(destination, path)):
            return path
        target = next(filter(is_in_folder, (leads_to(source, path) for source in sources)), None)
        return _kept_or_new_path(target, destination, like=path) if target else path

    return retargeted(text, new_path)


def _is_there(audit: AuditRun, target: Path) -> bool:
    return audit.draft.exists(target) or os.path.lexists(target)


def _kept_or_new_path(target: Path, file: Path, *, like: str) -> str:
    """Return the path from a file to a target. It is `like` itself if that leads there."""
    return like if leads_to(file, like) == target else path_to(target, file, like=like)
