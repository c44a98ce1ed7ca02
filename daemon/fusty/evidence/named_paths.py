"""What became of the paths that entries name: deleted, renamed or much changed."""

import os
from collections.abc import Iterator
from datetime import date
from posixpath import basename, dirname

from msgspec import Struct

from fusty.evidence.ages import FileAges, local_day
from fusty.evidence.commits import Commit, CommitHistory, Renames
from fusty.evidence.git import Repository
from fusty.model import Document, Mention


class DeadPath(Struct, frozen=True):
    """A path that a file names, and the commit that took it away."""

    document: Document
    mention: Mention
    commit: str
    day: date
    new_name: str = ""  # from the top of the repository, if the commit renamed it
    present_name: str = ""  # likewise, after any later renames, if that file exists
    replacement: str = ""  # the present name, from the folder that the mention starts from


class _Removal(Struct, frozen=True):
    """A mention whose path git saw go."""

    document: Document
    mention: Mention
    base: str  # the absolute folder that the mention starts from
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
    return [_dead_path(removal, renames, ages, history) for removal in removals if removal.path not in ignored]


def _dead_path(removal: _Removal, renames: dict[str, Renames], ages: FileAges, history: CommitHistory) -> DeadPath:
    new_name = _new_name(removal.path, removal.commit, renames)
    present_name = _present_name(new_name, ages, history)
    return DeadPath(
        document=removal.document,
        mention=removal.mention,
        commit=removal.commit.id,
        day=local_day(removal.commit.at),
        new_name=new_name,
        present_name=present_name,
        replacement=_in_place_of(removal, f"{history.repository.top}/{present_name}") if present_name else "",
    )


def _new_name(path: str, commit: Commit, renames: dict[str, Renames]) -> str:
    """Return what a commit renamed a file or folder to, or "". A folder counts only if all its files moved together."""
    renamed = renames.get(commit.id, {})
    if path in renamed:
        return renamed[path]
    folders = set()
    for file in commit.paths:
        if file.startswith(f"{path}/"):
            ending = file.removeprefix(path)
            new_file = renamed.get(file, "")
            if not new_file.endswith(ending):
                return ""
            folders.add(new_file.removesuffix(ending))
    return folders.pop() if len(folders) == 1 else ""


def _present_name(path: str, ages: FileAges, history: CommitHistory) -> str:
    """Return the name at the end of a file's chain of renames, or "" if there is no such file now."""
    followed = set()  # merged branches can rename in a circle
    while path and path not in followed:
        followed.add(path)
        commit = _commit_that_removed(history, path)
        if commit is None:
            return path if ages.reader.cache.glance(f"{history.repository.top}/{path}") else ""
        path = _new_name(path, commit, ages.histories.renames(history, {commit.id}))
    return ""


def _in_place_of(removal: _Removal, file: str) -> str:
    """Return an absolute path as the mention's author would write it: from the same folder, and with any `./`."""
    relative = os.path.relpath(file, removal.base)
    if removal.mention.path.endswith("/"):
        relative += "/"
    if removal.mention.path.startswith("./") and not relative.startswith(("./", "../")):
        return f"./{relative}"
    return relative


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
    if history is None or basename(next(iter(candidates))) in history.names:
        return None
    for path, base in candidates.items():
        commit = _commit_that_removed(history, path)
        if commit and not ages.reader.cache.glance(f"{repository.top}/{path}"):
            return _Removal(document, mention, base=base, path=path, commit=commit)
    return None


def _candidates(document: Document, mention: Mention, ages: FileAges, repository: Repository) -> dict[str, str]:
    """Return the paths in the repository that the author may have meant, each with the folder that it starts from."""
    reader = ages.reader
    candidates: dict[str, str] = {}
    for base in dict.fromkeys((dirname(reader.absolute(document.path)), reader.root.project, repository.top)):
        if path := repository.relative(os.path.normpath(f"{base}/{mention.path}")):
            candidates.setdefault(path, str(base))
    return candidates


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
