"""What git and the rest of the project know about removed text."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path

from fusty.evidence.git import Git, GitError, Repository, repository_of
from fusty.history import missing
from fusty.history.missing import Text
from fusty.history.vault import Removal
from fusty.reading.reader import MAX_FILE_BYTES, NEVER_KNOWLEDGE
from fusty.system.locations import resolved
from fusty.text.source import decode_text

_RECENT_MOVES = 20
_MOST_NEARBY = 20_000
_NEARBY_BYTES = 1 << 20


def consult_git(git: Git, removals: Sequence[tuple[Removal, Text]]) -> None:
    """Set `committed` on each, and excuse those that git itself swapped out. A few calls serve them all."""
    by_repository: dict[Repository, list[tuple[Removal, Text, str]]] = {}
    for removal, old in removals:
        real = resolved(removal.before.root.absolute(removal.path))
        if (repository := repository_of(real.parent)) and (path := repository.relative(real)):
            by_repository.setdefault(repository, []).append((removal, old, path))
    for repository, items in by_repository.items():
        with contextlib.suppress(GitError):
            _consult(git, repository, items)


def _consult(git: Git, repository: Repository, items: list[tuple[Removal, Text, str]]) -> None:
    head, moves = git.head(repository) or "", git.reflog(repository, most=_RECENT_MOVES)
    stashes = [name for stash in git.stashes(repository)[-5:] for name in (stash, f"{stash}^3")]
    earlier = [*(removal.before.head for removal, *_ in items), *(move.old for move in moves)]
    commits = list(filter(None, dict.fromkeys((head, *stashes, *earlier))))
    names = [f"{commit}:{path}" for *_, path in items for commit in commits]
    blobs = git.contents(repository, dict.fromkeys(names), MAX_FILE_BYTES)
    texts = {data: Text(decode_text(data).split("\n")) for data in set(blobs.values())}
    for removal, old, path in items:
        versions = {commit: texts[blobs[name]] for commit in commits if (name := f"{commit}:{path}") in blobs}
        removal.committed = _within(removal, old, list(versions.values()), exact=True)
        since = [move for move in moves if move.at >= int(removal.before.at)]
        switched = any(not move.action.startswith("commit") for move in since) or (
            head != removal.before.head and not since
        )
        sources = [text for commit, text in versions.items() if switched or commit in stashes]
        at_head = head in versions and _within(removal, old, [versions[head]], exact=True)
        # Text that was edited once more before its commit is still git's to swap, but a reset swaps nothing.
        moved = switched and any(move.old != move.new and "reset" not in move.action for move in since)
        if not at_head and _within(removal, old, sources, exact=not moved):
            removal.excuse = "git"


def _within(removal: Removal, old: Text, versions: list[Text], *, exact: bool) -> bool:
    left = copy(removal)
    for version in set(versions):
        missing.strike(left, old, version, exact=exact)
    return not left.entries and not left.lines


def written_nearby(project: Path, since: float) -> Iterator[Text]:
    """Markdown in the project that was written, or whose folder was renamed or added to, since then."""
    pending, seen = [(str(project), False)], 0
    while pending and seen < _MOST_NEARBY:
        folder, fresh = pending.pop(0)
        with contextlib.suppress(OSError), os.scandir(folder) as scan:
            items = list(scan)
            seen += len(items)
            if folder != str(project) and any(item.name == ".git" for item in items):
                continue  # another checkout has its own copy of everything
            for item in items:
                if item.is_dir(follow_symlinks=False):
                    if item.name != ".git" and item.name not in NEVER_KNOWLEDGE:
                        pending.append((item.path, item.stat().st_ctime >= since))
                elif item.name.endswith((".md", ".mdc")) and item.is_file(follow_symlinks=False):
                    status = item.stat()
                    if (fresh or status.st_ctime >= since) and status.st_size < _NEARBY_BYTES:
                        yield Text(decode_text(Path(item.path).read_bytes()).split("\n"))
