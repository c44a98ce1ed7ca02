"""`fusty log`: what changed in knowledge, from the daemon's history and from git."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from fusty.errors import UsageError
from fusty.evidence.git import GitError, repository_of
from fusty.history.changes import Change
from fusty.history.committed import Committed
from fusty.history.entry_diff import changes_in
from fusty.history.seen_changes import SeenChanges
from fusty.history.store import History
from fusty.history.timeline import Span, Timeline
from fusty.model import Scope
from fusty.operations.catch_up import refresh_watched
from fusty.operations.session import Session
from fusty.operations.targets import project_at, scopes_for, unfollowed
from fusty.projects.scopes import Target
from fusty.scan import Scan
from fusty.store.state import DAY_SECONDS
from fusty.system.locations import resolved
from fusty.system.sandbox import REFUSALS
from fusty.text.times import moment_of

DEFAULT_DAYS = 30
_SINCE_REMEDY = (
    "Give a while ago such as 7d, a date such as 2026-03-01, or a commit. In CI, fetch the history (`fetch-depth: 0`)."
)


def list_changes(session: Session, path: Path | None, since: str | None, *, ci: bool, net: bool) -> list[Change]:
    """Return the changes under a path, or in this project and the global roots, newest first.

    With `ci`, only git is asked. If `net` is wanted too, all since a commit is told as one step.
    """
    place = place_of(session, path)
    scopes = [project_at(session, _nearest_existing(place))] if ci else scopes_around(session, place)
    changes: list[Change] = []
    with timelines(session, scopes, git_only=ci) as found:
        if ci and not found[0].committed:
            raise UsageError("--ci needs a git repository", "Run it inside one.", path=scopes[0].path)
        span = _span(session, since, found[0].committed)
        for timeline in found:
            own_span = span if timeline is found[0] else Span(span.since)
            changes += _changes_of(session, timeline, own_span, place, ci=ci, net=net)
    if place:
        changes = [change for change in changes if any(side.file.is_relative_to(place) for side in change.sides)]
        if not changes and not os.path.lexists(place):
            raise UsageError("no such file or folder, now or in that time", "Check the path, or --since.", path=path)
    return newest_first(changes)


def recent_changes(session: Session, scans: Sequence[Scan]) -> dict[str, list[Change]]:
    """Return the changes of the usual span in each scan's scope, by its key. It stores nothing."""
    span = Span(session.now - DEFAULT_DAYS * DAY_SECONDS)
    watched = {record.scope.key for record in session.records()}
    recent: dict[str, list[Change]] = {}
    with _history(session) as history:
        for scan in scans:
            timeline = _timeline(session, scan, history, is_watched=scan.scope.key in watched)
            recent[scan.scope.key] = newest_first(_changes_of(session, timeline, span, None, ci=False, net=False))
    return recent


def newest_first(changes: list[Change]) -> list[Change]:
    """Return the changes by their time. One that two scopes share is given once."""
    unique = {(change.id, change.place.file): change for change in changes}
    return sorted(unique.values(), key=lambda change: -change.origin.at)


def _changes_of(
    session: Session, timeline: Timeline, span: Span, place: Path | None, *, ci: bool, net: bool
) -> list[Change]:
    seen = timeline.seen_changes(span, place)
    try:
        if ci and net and span.commit and timeline.committed:
            return changes_in(timeline.committed.step_to_work_tree(span.commit, session.now))
        return seen + timeline.filled_in(span, seen, session.now, place)
    except GitError as error:
        if ci:
            raise UsageError(
                f"git could not give the history: {error}", "In CI, drop the checkout's `filter`."
            ) from None
        session.warn([f"changes that only git knows of are left out: {error}"])
        return seen
    except OSError as error:
        if ci or error.errno not in REFUSALS:
            raise
        session.warn(["changes that only git knows of are left out, since no scratch folder can be written here"])
        return seen


def _span(session: Session, since: str | None, committed: Committed | None) -> Span:
    if since is None:
        return Span(session.now - DEFAULT_DAYS * DAY_SECONDS)
    if (moment := moment_of(since, session.now)) is not None:
        return Span(moment)
    with contextlib.suppress(GitError):
        if committed and (base := committed.merge_base(since)):
            tree = session.scanner.git.tree(committed.repository, base.id)
            blobs = {committed.repository.top / name: tree[name].object_id for name in committed.files if name in tree}
            return Span(base.at, base.id, blobs)
    raise UsageError(f"`{since}` is neither a time nor a commit that git knows", _SINCE_REMEDY)


def place_of(session: Session, path: Path | None) -> Path | None:
    """Return the absolute form of a path, which may have been deleted. A memory may go by its name alone."""
    if path is None:
        return None
    place = resolved(path) if os.path.isdir(path) else unfollowed(path)
    if os.path.lexists(place) or path.is_absolute() or not session.records():
        return place
    with _history(session) as history:
        roots = [tracked for scope in scopes_for(session) for tracked in history.roots(scope.key)] if history else []
        known = {t.root.absolute(str(path)) for t in roots if history and history.latest(t.id, str(path))}
    return known.pop() if len(known) == 1 else place


def scopes_around(session: Session, place: Path | None) -> list[Scope]:
    """Return the scopes whose history covers a place. A project's memory lies outside its folder."""
    if place is None:
        return scopes_for(session)
    owners = [
        record.scope
        for record in session.records()
        if not place.is_relative_to(record.scope.path)
        and any(place.is_relative_to(known.root.location) for known in record.roots)
    ]
    return owners or scopes_for(session, _nearest_existing(place))


def _nearest_existing(place: Path | None) -> Path | None:
    return next(folder for folder in (place, *place.parents) if os.path.exists(folder)) if place else None


@contextlib.contextmanager
def timelines(session: Session, scopes: Sequence[Scope], *, git_only: bool = False) -> Iterator[list[Timeline]]:
    """Give each scope's timeline, after a fresh look at those that are watched. `git_only` reads no state at all."""
    has_history = not git_only and History.path(session.locations).exists()
    fresh = refresh_watched(session.refresher, scopes, even_if_empty=True) if has_history else {}
    scans = [fresh.get(scope.key) or session.scan([Target(scope)])[0] for scope in scopes]
    with _history(session) if has_history else contextlib.nullcontext() as history:
        yield [_timeline(session, scan, history, is_watched=scan.scope.key in fresh) for scan in scans]


def _history(session: Session) -> contextlib.AbstractContextManager[History | None]:
    """Open the history, unless that would create it."""
    return History(session.locations) if History.path(session.locations).exists() else contextlib.nullcontext()


def _timeline(session: Session, scan: Scan, history: History | None, *, is_watched: bool) -> Timeline:
    seen = SeenChanges(history, scan.scope.key) if history else None
    committed = None
    if repository := repository_of(scan.scope.path):
        with contextlib.suppress(GitError):
            committed = Committed(session.scanner, scan, repository, session.today)
    is_kept = session.config.layered(scan.scope.path).values.backups.enabled and bool(seen and seen.roots)
    return Timeline(seen=seen, committed=committed, is_watched=is_watched and is_kept)
