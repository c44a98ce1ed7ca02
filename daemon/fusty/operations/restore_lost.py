"""`fusty restore --lost`: choosing which removed text to put back."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct

from fusty.edits.draft import Draft
from fusty.errors import FustyError, UsageError
from fusty.history import losses
from fusty.history.file_text import FileKind
from fusty.history.merging import with_cut_line_whole, with_lines_back
from fusty.history.removals import Excuse, Fate, Removal
from fusty.history.store import History
from fusty.model import Root, Scope
from fusty.operations.catch_up import refresh_watched
from fusty.operations.changing import Changer
from fusty.text.source import decode_text, is_binary
from fusty.text.words import shorten

# These raise no alarm, and yet the person may well want the text back.
_WEAK_EXCUSES: tuple[Excuse, ...] = ("", "trimmed", "consolidated", "rewritten")
# One `rm` of several files may be seen by more than one scan.
_TOGETHER_SECONDS = 5
_TITLE_WIDTH = 80
_NEAREST_IDS = 3


class ListedRemoval(Struct, frozen=True):
    """A removal, as `restore --lost --list` shows it."""

    removal: Removal
    root: Root
    titles: list[str]

    @property
    def excuse(self) -> Excuse:
        """Why it is no loss, if there is more to say than that it is small."""
        removal = self.removal
        is_edit = removal.kind in (FileKind.LOG, FileKind.NOTE) and not removal.entries and not removal.loss
        return removal.excuse or ("edited" if is_edit else "")


def list_removals(changer: Changer, scopes: Sequence[Scope]) -> list[ListedRemoval]:
    """Return every removal in these scopes that can be put back, oldest first, after a fresh look at them."""
    if not _catch_up(changer, scopes):
        return []
    with History(changer.session.locations) as history:
        listed = []
        for removal in _removals_in(history, scopes):
            if removal.characters:
                titles = removal.titles(history.text_that_held(removal)) if removal.entries else []
                listed.append(ListedRemoval(removal, history.root(removal.root).root, titles))
    return listed


def draft_putting_back(changer: Changer, scopes: Sequence[Scope], ids: Collection[str]) -> Draft:
    """Return a draft that puts back the removals and losses with these ids or, with none, what is likeliest meant."""
    if not _catch_up(changer, scopes):
        _with_ids([], ids)
        return Draft("Put back what went")
    with History(changer.session.locations) as history:
        removals = _removals_in(history, scopes)
        chosen = _with_ids(removals, ids) if ids else _likeliest(removals)
        paths = ", ".join(dict.fromkeys(removal.path for removal in chosen))
        draft = Draft(f"Put back what went from {shorten(paths, _TITLE_WIDTH)}")
        wanted = _wanted_lines(chosen, named=ids)
        for removal, pointers in _pointers_to(history, chosen, removals):
            wanted[removal.id] = wanted.get(removal.id, set()) | pointers
        # The newest goes first, so that each finds the neighbours that it had.
        for removal in reversed(removals):
            if removal.id in wanted:
                _put_back(draft, history, removal, wanted[removal.id])
    return draft


def _catch_up(changer: Changer, scopes: Sequence[Scope]) -> bool:
    """Take a fresh look at the scopes, and return whether there is a history at all."""
    session = changer.session
    if not History.path(session.locations).exists():
        return False
    refresh_watched(session.refresher, scopes, even_if_empty=True)
    changer.track(scopes)
    return True


def _removals_in(history: History, scopes: Sequence[Scope]) -> list[Removal]:
    roots = [tracked for scope in scopes for tracked in history.roots(scope.key)]
    removals = [removal for tracked in roots for removal in history.removals(tracked.id)]
    return sorted(removals, key=lambda removal: (removal.at, removal.source))


def _with_ids(removals: Sequence[Removal], ids: Collection[str]) -> list[Removal]:
    """Return the removals that have one of the ids, or are part of a loss that has."""
    known = {removal.id for removal in removals} | {removal.loss for removal in removals if removal.loss}
    if unknown := sorted(set(ids) - known):
        from difflib import get_close_matches

        nearest = get_close_matches(unknown[0], known, n=_NEAREST_IDS, cutoff=0)
        hint = f"The nearest: {', '.join(nearest)}. " if nearest else ""
        cause = f"nothing that was removed has the id {', '.join(unknown)}"
        raise UsageError(cause, f"{hint}See `fusty restore --lost --list`.")
    return [removal for removal in removals if removal.id in ids or removal.loss in ids]


def _likeliest(removals: Sequence[Removal]) -> list[Removal]:
    """Return every loss. With no alarm, return what last went without a good reason, and all that went with it."""
    in_alarms = [removal for removal in removals if removal.loss]
    if in_alarms:
        return in_alarms
    wanted = [removal for removal in removals if _may_be_wanted(removal)]
    if not wanted:
        return []
    last = wanted[-1]
    together = [removal for removal in wanted if removal.root == last.root and last.at - removal.at < _TOGETHER_SECONDS]
    return list({removal.path: removal for removal in together}.values())  # of each file, the last


def _may_be_wanted(removal: Removal) -> bool:
    return removal.excuse in _WEAK_EXCUSES and bool(removal.characters) and bool(removal.entries or removal.emptied)


def _wanted_lines(chosen: Sequence[Removal], *, named: Collection[str]) -> dict[str, set[int]]:
    """Return the lines to put back for each removal, by its id.

    That is its whole entries. Its other lines are a small edit, and stay as they are, unless the file was wiped,
    nothing was written in their place, or the person has named that very removal.
    """
    by_root: dict[int, list[Removal]] = defaultdict(list)
    for removal in chosen:
        by_root[removal.root].append(removal)
    wiped = {removal_id for removals in by_root.values() for removal_id in losses.wiped_files(removals)}
    wanted = {}
    for removal in chosen:
        wanted[removal.id] = removal.lines_of_entries()
        is_named = removal.id in named and removal.id != removal.loss
        if removal.id in wiped or is_named or not removal.written or not removal.counted_entries:
            wanted[removal.id] |= {line.number for line in removal.lines if line.fate in (Fate.LOST, Fate.COPIED)}
        if removal.id in wiped and removal.kind is FileKind.LOG and removal.touched:
            wanted[removal.id] |= _introduction(removal)
    return wanted


def _introduction(removal: Removal) -> set[int]:
    """Return the removed lines above a log's first entry, if half of that is lost: it comes back with no holes."""
    lines = [line for line in removal.lines if line.number < removal.touched[0].line]
    lost = sum(line.characters for line in lines if line.fate is not Fate.MOVED)
    return {line.number for line in lines} if lost * 2 >= sum(line.characters for line in lines) else set()


def _pointers_to(
    history: History, chosen: Sequence[Removal], removals: Sequence[Removal]
) -> list[tuple[Removal, set[int]]]:
    """Return the removed index lines that lead to files which are coming back."""
    returning = {(removal.root, removal.path) for removal in chosen if removal.deleted}
    found = []
    for removal in removals if returning else ():
        if removal.kind is FileKind.INDEX and not removal.excuse:
            targets = history.text_that_held(removal).pointers
            absent = [line.number for line in removal.lines if line.fate is not Fate.MOVED]
            pointers = {number for number in absent if (removal.root, targets.get(number)) in returning}
            if pointers:
                found.append((removal, pointers | (set(absent) - targets.keys() if removal.emptied else set())))
    return found


def _put_back(draft: Draft, history: History, removal: Removal, wanted: set[int]) -> None:
    """Add to the draft the file with these lines of a removal back in it."""
    root = history.root(removal.root).root
    path = draft.within(root, removal.path)
    source = history.version(removal.source)
    old = history.bytes_of(source)
    if source is None or old is None:
        raise FustyError("its backup has expired or is damaged", "Look for it in git.", path=path)
    is_there = path in draft.paths or path.exists()  # a link to nothing is not
    present = (draft.content(path) if is_there else None) or b""
    if is_binary(present, decode_text(present)):
        present = b""
    try:
        present = with_cut_line_whole(old, history.bytes_of(history.version(removal.version)) or b"", present)
        merged = with_lines_back(root, removal.path, old, present, wanted)
    except UnicodeError:
        cause = "it is damaged UTF-16, so an edit would change other bytes"
        raise FustyError(cause, "`fusty restore PATH --at WHEN` puts back a whole version.", path=path) from None
    draft.overwrite(path, merged, source.mode or None)
