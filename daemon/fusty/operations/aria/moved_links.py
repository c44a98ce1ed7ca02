"""Keeping relative links working when their text moves to another folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from fusty.operations.aria.audit_run import AuditRun
from fusty.text.link_targets import retargeted


def rebased(audit: AuditRun, text: str, *, source: Path, destination: Path, with_neighbours: bool = False) -> str:
    """Return text from one file as it must read in another. A link that led nowhere stays as it was written.

    `with_neighbours` says that the files beside the source are bound for the same folder, so links to them stay too.
    """

    def new_path(path: str) -> str:
        target = _target(source, path)
        if with_neighbours and target.parent == source.parent:
            return path
        # What lies outside is not looked at, so it is taken to be there.
        is_outside = not target.is_relative_to(audit.root.path) and not target.is_relative_to(source.parent)
        return _path_to(target, destination, like=path) if is_outside or _is_there(audit, target) else path

    return retargeted(text, new_path)


def mended(audit: AuditRun, text: str, *, sources: Sequence[Path], destination: Path) -> str:
    """Return a text that was written in place of some sources, rebasing the links that were copied from them.

    Those are the links that lead to something in the folder from a source, and not from the destination.
    """

    def is_in_folder(target: Path) -> bool:
        return target.is_relative_to(audit.root.path) and _is_there(audit, target)

    def new_path(path: str) -> str:
        if is_in_folder(_target(destination, path)):
            return path
        target = next(filter(is_in_folder, (_target(source, path) for source in sources)), None)
        return _path_to(target, destination, like=path) if target else path

    return retargeted(text, new_path)


def _target(file: Path, path: str) -> Path:
    return Path(os.path.normpath(file.parent / path))


def _is_there(audit: AuditRun, target: Path) -> bool:
    return audit.draft.exists(target) or os.path.lexists(target)


def _path_to(target: Path, file: Path, *, like: str) -> str:
    """Return the path from a file to a target. It is `like` itself if that leads there, and keeps its final slash."""
    if _target(file, like) == target:
        return like
    path = os.path.relpath(target, file.parent)
    return f"{path}/" if like.endswith("/") else path
