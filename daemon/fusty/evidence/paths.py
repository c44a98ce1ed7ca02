"""What became of the paths that entries name: deleted, renamed or much changed."""

import os
from datetime import date
from posixpath import basename, dirname

from msgspec import Struct

from fusty.evidence.ages import FileAges, local_day
from fusty.evidence.commits import Commit, CommitHistory
from fusty.model import Document, Mention


class DeadPath(Struct, frozen=True):
    document: Document
    mention: Mention
    commit: str
    day: date
    new_name: str = ""


def _candidates(ages: FileAges, document: Document, mention: Mention) -> list[str]:
    """Where the author may have meant, as paths in the repository."""
    reader, repository = ages.reader, ages.repository
    assert repository
    bases = (dirname(reader.absolute(document.path)), reader.root.project, repository.top)
    inside = (repository.relative(os.path.normpath(f"{base}/{mention.path}")) for base in dict.fromkeys(bases))
    return [path for path in inside if path]


def dead_paths(ages: FileAges, documents: list[Document]) -> list[DeadPath]:
    """Only what git saw go: a path that never existed may be an example, a branch or a media type."""
    if not (repository := ages.repository):
        return []
    glance, top = ages.reader.cache.glance, repository.top
    gone: list[tuple[Document, Mention, str, Commit]] = []
    for document in documents:
        reported = set()
        for mention in document.mentions:
            # A lone `projects/` is as likely a kind of folder as one in this repository.
            generic = mention.path.endswith("/") and mention.path.count("/") == 1
            candidates = [] if generic else _candidates(ages, document, mention)
            if mention.path in reported or not candidates or any(os.path.lexists(f"{top}/{c}") for c in candidates):
                continue
            if not (history := ages.history):
                return []
            if basename(candidates[0]) in history.names:
                continue
            for path in candidates:
                if (commit := _removal(history, path)) and not glance(f"{top}/{path}"):
                    gone.append((document, mention, path, commit))
                    reported.add(mention.path)
                    break
    if not gone or not (history := ages.history):
        return []
    # A path that git now ignores is generated or private, and rightly absent from a clone.
    spellings = [path + end for _, _, path, _ in gone for end in ("", "/")]
    ignored = {path.rstrip("/") for path in ages.histories.git.ignored(repository, spellings)}
    renames = ages.histories.renames(history, {commit.id for *_, commit in gone})
    return [
        DeadPath(document, mention, commit.id, local_day(commit.at), renames.get(commit.id, {}).get(path, ""))
        for document, mention, path, commit in gone
        if path not in ignored
    ]


def _removal(history: CommitHistory, path: str) -> Commit | None:
    paths = history.under(path)
    if not paths or any(path in history.tree for path in paths):
        return None
    return history.commits[min(history.touched[path][0] for path in paths)]


def commits_since_change(ages: FileAges, document: Document) -> int:
    """How many commits have touched the paths that it names since it last changed."""
    if not document.mentions or not (position := ages.changed(document).position):
        return 0
    history = ages.history
    assert history
    named = {path for mention in document.mentions for path in _candidates(ages, document, mention)}
    paths = {path for name in named for path in history.under(name)}
    return len({newer for path in paths for newer in history.touched[path] if newer < position})


def files_changed_since(ages: FileAges, document: Document, day: date) -> int:
    """In the document's own folder, from the midnight that starts that day."""
    if not (history := ages.history):
        return 0
    own = ages.in_repository(document.path)
    # The commit that wrote the map is not a change since it.
    written = history.touched[own][0] if own in history.touched else None
    commits = history.commits
    skipped = written if written is not None and (local_day(commits[written].at) - day).days <= 1 else None
    return sum(
        path != own and any(at != skipped and local_day(commits[at].at) >= day for at in history.touched[path])
        for path in history.under(dirname(own))
    )
