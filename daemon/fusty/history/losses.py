"""When removals amount to a loss, and which of them the alarm is then about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from fusty.history.file_text import FileKind
from fusty.history.removals import Removal
from fusty.store.state import DAY_SECONDS

WINDOW_SECONDS = 600
SLOW_WINDOW_SECONDS = 7 * DAY_SECONDS
LEAST_ENTRIES = 3
LEAST_CHARACTERS = 400
LEAST_SLOW_CHARACTERS = 2000
_SHARE_OF_NOTE = 0.9


def unexcused(removals: Iterable[Removal]) -> list[Removal]:
    """Return the removals that still lack some text, and have no excuse."""
    return [removal for removal in removals if removal.characters and not removal.excuse]


def loss_in(removals: Sequence[Removal]) -> list[Removal]:
    """Return those of a root's recent removals that an alarm would cover, or none if they are no loss."""
    counted = [removal for removal in unexcused(removals) if not _is_correction(removal)]
    wiped = wiped_files(counted)
    # One memory rewritten is upkeep, but several at once are not.
    rewritten = [removal for removal in counted if _is_rewritten_memory(removal)]
    if len({removal.path for removal in rewritten}) < LEAST_ENTRIES:
        counted = [removal for removal in counted if not _is_rewritten_memory(removal)]
    entries = [span for removal in counted for span in removal.counted_entries]
    if not wiped and _count_entries(counted) < LEAST_ENTRIES and not any(span.hidden for span in entries):
        return []
    return [removal for removal in counted if removal.counted_entries or removal.id in wiped]


def wiped_files(removals: Sequence[Removal]) -> set[str]:
    """Return the ids of the removals by which single files have lost enough to be a loss by themselves."""
    by_file: dict[str, list[Removal]] = defaultdict(list)
    for removal in removals:
        by_file[removal.path].append(removal)
    wiped: set[str] = set()
    for of_file in by_file.values():
        large = [removal for removal in of_file if not _is_small_edit(removal)]
        # A small edit belongs to a wipe only if it took many of those to make one.
        for candidates in (large, of_file):
            if candidates and _is_wipe(candidates):
                wiped.update(removal.id for removal in candidates)
                break
    return wiped


def _is_small_edit(removal: Removal) -> bool:
    return removal.characters < LEAST_CHARACTERS and not removal.entries and not removal.emptied


def _is_wipe(removals: Sequence[Removal]) -> bool:
    """Whether these removals from one file, oldest first, are a loss."""
    last = removals[-1]
    gone = sum(removal.characters for removal in removals)
    whole = max(removal.file_characters for removal in removals)
    is_half = gone * 2 >= whole
    match last.kind:
        case FileKind.INSTRUCTIONS:
            return is_half and (gone >= LEAST_CHARACTERS or last.emptied)
        case FileKind.LOG | FileKind.INDEX:
            had = max(removal.file_entries for removal in removals)
            has_lost_all = _count_entries(removals) >= had > 1
            return has_lost_all or (is_half and gone >= LEAST_CHARACTERS)
        case FileKind.NOTE:
            return not last.deleted and gone >= max(LEAST_CHARACTERS, _SHARE_OF_NOTE * whole)
    return False


def _count_entries(removals: Sequence[Removal]) -> int:
    """Return how many entries went. A file that is one entry counts once, however often it was written."""
    whole_files = {removal.path for removal in removals if removal.entries and _is_one_entry(removal)}
    return len(whole_files) + sum(len(removal.counted_entries) for removal in removals if not _is_one_entry(removal))


def _is_one_entry(removal: Removal) -> bool:
    return removal.kind in (FileKind.MEMORY, FileKind.NOTE)


def _is_replaced(removal: Removal) -> bool:
    return removal.written * 2 >= removal.characters and not removal.emptied


def _is_correction(removal: Removal) -> bool:
    """Whether it is a little text, of one entry at most, that made way for about as much."""
    is_small = removal.characters < LEAST_CHARACTERS and len(removal.entries) <= 1
    return is_small and _is_replaced(removal) and not any(span.hidden for span in removal.entries)


def _is_rewritten_memory(removal: Removal) -> bool:
    return removal.kind is FileKind.MEMORY and _is_replaced(removal)


def slow_loss_in(removals: Sequence[Removal], written: Sequence[tuple[float, int]], size_now: int) -> list[Removal]:
    """Return the removals by which half of a root has gone, net of what was added, or none if it has not.

    `removals` and `written` are those of the last seven days, oldest first. `written` is pairs of time and characters.
    """
    counted = [removal for removal in unexcused(removals) if not removal.loss]
    additions = list(written)
    net = 0
    best_net = 0
    best_start = len(counted)
    # Any moment of those days may be the start, so that what was added before the decline hides nothing.
    for start in reversed(range(len(counted))):
        net += counted[start].characters
        while additions and additions[-1][0] >= counted[start].at:
            net -= additions.pop()[1]
        if net > best_net:
            best_net = net
            best_start = start
    members = [removal for removal in counted[best_start:] if not _is_correction(removal)]
    is_one_memory = len({removal.path for removal in members}) == 1 and members[0].kind is FileKind.MEMORY
    if best_net < max(LEAST_SLOW_CHARACTERS, size_now) or is_one_memory:
        return []
    return members


def still_stands(members: Sequence[Removal]) -> bool:
    """Whether an alarm is still called for, now that some of its text has turned up."""
    left = sum(removal.characters for removal in unexcused(members))
    return left >= LEAST_SLOW_CHARACTERS or bool(loss_in(members))


def excuse_by_git(removal: Removal) -> None:
    """Excuse a removal whose text git is known to hold, if it was a rewrite or the trimming of a file too big."""
    if not removal.committed or removal.excuse or removal.loss:
        return
    if removal.written * 2 >= removal.characters:
        removal.excuse = "rewritten"
    elif removal.trimmed:
        removal.excuse = "trimmed"
