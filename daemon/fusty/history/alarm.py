"""The finding that says that knowledge was lost."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from fusty.checks.knowledge_lost import LOSS
from fusty.checks.registry import CHECKS, Hit
from fusty.checks.runner import complete
from fusty.history.file_text import FileText
from fusty.history.removals import Removal
from fusty.model import Finding, Level, Root
from fusty.settings.layers import Layered
from fusty.text.words import plural, shorten

_TITLES_LISTED = 10
_TITLE_WIDTH = 60

OldText = Callable[[Removal], FileText]  # gives the version that held a removal's text


class _Summary(Struct, frozen=True):
    message: str
    wording_key: str
    value: int


def alarm_for(members: Sequence[Removal], root: Root, settings: Layered, old_text: OldText) -> list[Finding]:
    """Return the finding for the removals of one alarm, oldest first, or nothing if the settings ignore it."""
    by_file: Counter[str] = Counter()
    for removal in members:
        by_file[removal.path] += removal.characters
    ((worst, _),) = by_file.most_common(1)
    summary = _summary(members, worst)
    first = members[0]
    is_in_git = all(removal.committed for removal in members)
    evidence = [
        _titles(sorted(members, key=lambda removal: removal.path != worst), old_text),
        "git still has the text" if is_in_git else "some of the text is in no commit or stash",
        f"noticed {datetime.fromtimestamp(first.at):%Y-%m-%d %H:%M}" if first.at else "",
    ]
    is_rootless = all(removal.rootless for removal in members)
    hit: Hit[None] = Hit(
        path=worst,
        message=summary.message,
        value=summary.value,
        key=first.loss,
        evidence="; ".join(filter(None, evidence)),
        wording_key=summary.wording_key,
        wait_seconds=settings.values.daemon.missing_root_seconds if is_rootless else 0,
        level=Level.NOTICE if is_in_git else Level.URGENT,
    )
    return [replace(held.finding, id=first.loss) for held in complete(CHECKS[LOSS], [hit], root, settings)]


def _summary(members: Sequence[Removal], worst: str) -> _Summary:
    """Say what the file that lost most has lost, in entries if most of that was whole entries, and else in lines."""
    own = [removal for removal in members if removal.path == worst]
    other_files = {removal.path for removal in members} - {worst}
    entries = sum(len(removal.counted_entries) for removal in own)
    is_in_entries = entries > 0 and all(map(_is_mostly_entries, own))
    with_entries = {removal.path for removal in members if removal.counted_entries}
    if is_in_entries and len(with_entries) > 1:
        total = sum(len(removal.counted_entries) for removal in members)
        message = f"{plural(total, 'entry')} have gone from {len(with_entries)} files, most of the text from {worst}."
        return _Summary(message, "lost-across", total)
    value = entries if is_in_entries else sum(len(removal.lost) for removal in own)
    message = f"{worst} lost {plural(value, 'entry' if is_in_entries else 'line')}"
    if other_files:
        message += f", and text has gone from {plural(len(other_files), 'other file')}"
    return _Summary(f"{message}.", "lost-entries" if is_in_entries else "lost-lines", value)


def _is_mostly_entries(removal: Removal) -> bool:
    """Whether counting a removal's entries tells the truth. An overwritten note is one entry, but many lines."""
    if removal.file_entries == 1 and not removal.deleted and not removal.emptied:
        return False
    in_entries = removal.lines_of_entries()
    return sum(line.characters for line in removal.lost if line.number in in_entries) * 2 >= removal.characters


def _titles(members: Sequence[Removal], old_text: OldText) -> str:
    """List the first few of the entries that went."""
    titles: list[str] = []
    for removal in members:
        if removal.entries and len(titles) < _TITLES_LISTED:
            titles += removal.titles(old_text(removal))
    if not titles:
        return ""
    listed = [f'"{shorten(title, _TITLE_WIDTH)}"' for title in titles[:_TITLES_LISTED]]
    others = sum(len(removal.entries) for removal in members) - len(listed)
    return f"gone: {', '.join(listed)}" + (f" and {others} more" if others else "")
