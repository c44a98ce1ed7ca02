"""`fusty search`: choosing where to look. It imports no editing code, so that a warm search stays quick."""

import os
from collections.abc import Sequence
from pathlib import Path

from fusty.errors import UsageError
from fusty.formats import FORMATS
from fusty.operations.session import Session
from fusty.operations.targets import targets_for, watched_targets
from fusty.projects.scopes import Target
from fusty.search import query as searching
from fusty.search.query import Query, SearchResult
from fusty.system.locations import resolved


def words_and_paths(arguments: Sequence[str]) -> tuple[list[str], list[Path]]:
    """Tell apart what follows a query's first word: more words, and the paths to search."""
    words = [argument for argument in arguments if not _is_meant_as_path(argument)]
    return words, [Path(argument) for argument in arguments if argument not in words]


def _is_meant_as_path(argument: str) -> bool:
    """Whether it exists, or is surely a mistyped path or option, which should be an error and not one more word."""
    if not argument or os.path.lexists(argument):
        return True
    first_folder, has_slash, _ = argument.partition("/")
    is_in_a_folder = bool(has_slash) and os.path.isdir(first_folder)
    return is_in_a_folder or argument.startswith(("/", "~", "-")) or argument.endswith(("/", ".md"))


def targets_to_search(
    session: Session, paths: Sequence[Path] = (), *, as_format: str | None = None, all_projects: bool = False
) -> list[Target]:
    """Return the paths, or this project and the global roots, or those and every watched project."""
    if all_projects and paths:
        raise UsageError("--all-projects cannot be used with a PATH", "If it is a word, put the query in quotes.")
    for path in paths:
        if not os.path.lexists(path):
            remedy = "Check the path, or put a query of several words in quotes."
            raise UsageError("no such file or folder", remedy, path=path)
    targets = targets_for(session, paths, as_format)
    if not all_projects:
        return targets
    by_scope = {target.scope.key: target for target in (*targets, *watched_targets(session))}
    return list(by_scope.values())


def root_filters(names: Sequence[str]) -> list[str]:
    """Return what was given to --root as a query takes it: the names of formats, and absolute paths."""
    return [name if name in FORMATS else str(resolved(name)) for name in names]


def search(session: Session, targets: Sequence[Target], query: Query) -> list[SearchResult]:
    """Bring the index up to date for the targets, and return the best results."""
    with session.progress("Indexing", 1):
        return searching.search(session.locations, targets, session.finder, query)
