"""What became of the paths that entries name: deleted, renamed or much changed."""

import os
from collections.abc import Iterator
from datetime import date
from posixpath import basename, dirname

from msgspec import Struct

from fusty.evidence.ages import FileAges, local_day
from fusty.evidence.commits import Commit, CommitHistory
from fusty.evidence.git import Repository
from fusty.model import Document, Mention


class DeadPath(Struct, frozen=True):
    """A path that a file names, and the commit that took it away."""

    document: Document
    mention: Mention
    commit: str
    day: date
    new_name: str = ""  # from the top of the repository, if the commit renamed it


class _Removal(Struct, frozen=True):
    """A mention whose path git saw go."""

    document: Document
    mention: Mention
    path: str  # from the top of the repository
    commit: Commit


def dead_paths(ages: FileAges, documents: list[Document]) -> list[DeadPath]:
    """Return the named paths that git saw go. One that never existed may be an example, a branch or a media type."""
    repository = ages.repository
    if repository is None:
        return []
    removals = [removal for document in documents for removal in _removals_in(document, ages, repository)]
    if not removals or not (history := ages.history):
        return []
    # A path that git now ignores is generated or private, and rightly absent from a clone.
    as_file_and_folder = [removal.path + ending for removal in removals for ending in ("", "/")]
    ignored = {path.rstrip("/") for path in ages.histories.git.ignored(repository, as_file_and_folder)}
    renames = ages.histories.renames(history, {removal.commit.id for removal in removals})
    return [
        DeadPath(
            document=removal.document,
            mention=removal.mention,
            commit=removal.commit.id,
            day=local_day(removal.commit.at),
            new_name=renames.get(removal.commit.id, {}).get(removal.path, ""),
        )
        for removal in removals
        if removal.path not in ignored
    ]


def _removals_in(document: Document, ages: FileAges, repository: Repository) -> Iterator[_Removal]:
    """Return the first mention of each path in a file that git saw go."""
    reported = set()
    for mention in document.mentions:
        # A lone `projects/` is as likely a kind of folder as one in this repository.
        is_generic = mention.path.endswith("/") and mention.path.count("/") == 1
        if is_generic or mention.path in reported:
            continue
        if removal := _removal_of(document, mention, ages, repository):
            reported.add(mention.path)
            yield removal


def _removal_of(document: Document, mention: Mention, ages: FileAges, repository: Repository) -> _Removal | None:
    candidates = _candidates(document, mention, ages, repository)
    if not candidates or any(os.path.lexists(f"{repository.top}/{path}") for path in candidates):
        return None
    history = ages.history
    # The mention may be short for a namesake elsewhere.
    if history is None or basename(candidates[0]) in history.names:
        return None
    for path in candidates:
        commit = _commit_that_removed(history, path)
        if commit and not ages.reader.cache.glance(f"{repository.top}/{path}"):
            return _Removal(document, mention, path, commit)
    return None


def _candidates(document: Document, mention: Mention, ages: FileAges, repository: Repository) -> list[str]:
    """Return the paths in the repository that the author may have meant."""
    reader = ages.reader
    bases = dict.fromkeys((dirname(reader.absolute(document.path)), reader.root.project, repository.top))
    inside = (repository.relative(os.path.normpath(f"{base}/{mention.path}")) for base in bases)
    return [path for path in inside if path]


def _commit_that_removed(history: CommitHistory, path: str) -> Commit | None:
    """Return the last commit to touch a file or folder that git once had and now has not."""
    files = history.paths_under(path)
    if not files or any(file in history.tree for file in files):
        return None
    return history.commits[min(history.positions_by_path[file][0] for file in files)]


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
