"""`fusty restore --lost`: choosing which removed text to put back. `lost` fits it into the files."""

from collections.abc import Collection, Sequence

from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.history.vault import Removal, RemovalReason, VersionStore
from fusty.model import Scope
from fusty.operations import lost
from fusty.operations.catch_up import refresh_watched
from fusty.operations.changing import Changer
from fusty.text.words import shorten

# These raise no alarm, and yet the person may well want the text back.
_WEAK_REASONS: tuple[RemovalReason, ...] = ("", "trimmed", "consolidated")
_TITLE_WIDTH = 80


def removals_in(changer: Changer, scopes: Sequence[Scope]) -> list[Removal]:
    """Return every removal in these scopes that can be put back, oldest first, after a fresh look at them."""
    session = changer.session
    if not VersionStore.path(session.locations).exists():
        return []
    refresh_watched(session.refresher, scopes, even_if_empty=True)
    changer.track(scopes)
    with VersionStore(session.locations) as versions:
        removals = [removal for scope in scopes for removal in versions.removals(scope.key)]
    return sorted(removals, key=lambda removal: removal.at)


def draft_putting_back(changer: Changer, scopes: Sequence[Scope], ids: Collection[str]) -> Draft:
    """Return a draft that puts back the removals and losses with these ids or, with none, what is likeliest meant."""
    removals = removals_in(changer, scopes)
    chosen = _with_ids(removals, ids) if ids else _likeliest(removals)
    paths = ", ".join(dict.fromkeys(removal.path for removal in chosen))
    draft = Draft(f"Put back what went from {shorten(paths, _TITLE_WIDTH)}")
    if chosen:
        with VersionStore(changer.session.locations) as versions:
            lost.put_back(draft, versions, chosen)
    return draft


def _with_ids(removals: Sequence[Removal], ids: Collection[str]) -> list[Removal]:
    """Return the removals that have one of the ids, or are part of a loss that has."""
    known = {removal.id for removal in removals} | {removal.loss for removal in removals}
    if unknown := sorted(set(ids) - known):
        cause = f"nothing that was removed has the id {', '.join(unknown)}"
        raise UsageError(cause, "See `fusty restore --lost --list`.")
    return [removal for removal in removals if removal.id in ids or removal.loss in ids]


def _likeliest(removals: Sequence[Removal]) -> list[Removal]:
    """Return every loss. With no alarm, return the last thing that went without a good reason."""
    losses = [removal for removal in removals if removal.loss]
    if losses:
        return losses
    for removal in reversed(removals):
        if removal.excuse in _WEAK_REASONS and (removal.entries or removal.emptied):
            return [removal]
    return []
