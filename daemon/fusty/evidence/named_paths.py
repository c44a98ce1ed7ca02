"""How much the paths that entries name have changed."""

import os
from datetime import date
from posixpath import dirname

from fusty.evidence.ages import FileAges, local_day
from fusty.evidence.git import Repository
from fusty.model import Document, Mention


def _candidates(document: Document, mention: Mention, ages: FileAges, repository: Repository) -> dict[str, str]:
    """Return the paths in the repository that the author may have meant, each with the folder that it starts from."""
    reader = ages.reader
    candidates: dict[str, str] = {}
    for base in dict.fromkeys((dirname(reader.absolute(document.path)), reader.root.project, repository.top)):
        if path := repository.relative(os.path.normpath(f"{base}/{mention.path}")):
            candidates.setdefault(path, str(base))
    return candidates


def commits_since_change(ages: FileAges, document: Document) -> int:
    """Return how many commits have touched the paths that a file names since it last changed."""
    if not document.mentions or not ages.repository:
        return 0
    own_position = ages.changed(document).position
    if not own_position or not (history := ages.history):
        return 0
    named = {path for mention in document.mentions for path in _candidates(document, mention, ages, ages.repository)}
    files = {file for path in named for file in history.paths_under(path)}
    return len({position for file in files for position in history.positions_by_path[file] if position < own_position})


def files_changed_since(ages: FileAges, document: Document, day: date) -> int:
    """Return how many files in a document's folder, or below it, were committed from the start of a day on."""
    history = ages.history
    if history is None:
        return 0
    own_path = ages.in_repository(document.path)
    # The commit that wrote the document is not a change since it.
    own_commit = None
    if positions := history.positions_by_path.get(own_path):
        days_later = (local_day(history.commits[positions[0]].at) - day).days
        own_commit = positions[0] if days_later <= 1 else None

    def has_changed(file: str) -> bool:
        others = (history.commits[position] for position in history.positions_by_path[file] if position != own_commit)
        return any(local_day(commit.at) >= day for commit in others)

    return sum(has_changed(file) for file in history.paths_under(dirname(own_path)) if file != own_path)
