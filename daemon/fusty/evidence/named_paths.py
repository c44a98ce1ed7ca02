"""How much the paths that entries name have changed."""

import os
from collections import Counter
from datetime import date
from posixpath import dirname

from msgspec import Struct

from fusty.evidence.ages import Age, FileAges, local_day
from fusty.evidence.commits import CommitHistory
from fusty.evidence.git import Repository
from fusty.model import Document, Mention
from fusty.text.words import plural

_PATHS_LISTED = 3


class PathChanges(Struct, frozen=True):
    """The commits that have touched the paths that a file names."""

    commits: int = 0
    by_path: dict[str, int] = {}  # how many touched each path, the most changed first
    touch_code: bool = False  # as opposed to other notes alone

    @property
    def summary(self) -> str:
        """A clause that counts the commits and names the most changed paths."""
        listed = ", ".join(list(self.by_path)[:_PATHS_LISTED])
        others = len(self.by_path) - _PATHS_LISTED
        if others > 0:
            listed += f" and {plural(others, 'other path')}"
        verb = "has" if self.commits == 1 else "have"
        return f"{plural(self.commits, 'commit')} {verb} touched {listed}"


def _candidates(document: Document, mention: Mention, ages: FileAges, repository: Repository) -> dict[str, str]:
    """Return the paths in the repository that the author may have meant, each with the folder that it starts from."""
    reader = ages.reader
    candidates: dict[str, str] = {}
    for base in dict.fromkeys((dirname(reader.absolute(document.path)), reader.root.project, repository.top)):
        if path := repository.relative(os.path.normpath(f"{base}/{mention.path}")):
            candidates.setdefault(path, str(base))
    return candidates


def changes_since(ages: FileAges, document: Document, age: Age) -> PathChanges:
    """Return the commits to the paths that a file names, after the commit or the day that an age gives."""
    if not document.mentions or not ages.repository or not (history := ages.history):
        return PathChanges()
    named = {path for mention in document.mentions for path in _candidates(document, mention, ages, ages.repository)}
    own_commits = set(history.positions_by_path.get(ages.in_repository(document.path), ()))
    commits_by_path: dict[str, set[int]] = {}
    touch_code = False
    for path in sorted(named):
        for file in history.paths_under(path):
            # Whoever changed the code and the file together has seen both.
            if later := _commits_after(history, file, age) - own_commits:
                commits_by_path.setdefault(path, set()).update(later)
                touch_code = touch_code or not file.endswith(".md")
    counts = Counter({path: len(commits) for path, commits in commits_by_path.items()})
    all_commits = {position for commits in commits_by_path.values() for position in commits}
    return PathChanges(commits=len(all_commits), by_path=dict(counts.most_common()), touch_code=touch_code)


def _commits_after(history: CommitHistory, file: str, age: Age) -> set[int]:
    """Return the positions of the commits to a file that came after an age's commit, or else after its day."""
    positions = history.positions_by_path[file]
    if age.position is not None:
        return {position for position in positions if position < age.position}
    if age.day is None:
        return set()
    return {position for position in positions if local_day(history.commits[position].at) > age.day}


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
