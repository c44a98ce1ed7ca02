"""Taking back one entry's change, around whatever has been written since."""

from collections.abc import Iterator
from pathlib import Path

from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.history.changes import Change, Kind, Side
from fusty.history.file_text import FileText, characters_in
from fusty.history.merging import with_lines_back
from fusty.history.passages import Pairing, Passage, passages_of, whole_file
from fusty.history.store import History
from fusty.text.alignment import align
from fusty.text.source import Source
from fusty.text.words import shorten

_TITLE_WIDTH = 60


def draft_reverting(history: History, change: Change) -> Draft:
    """Return a draft that takes back a change that the daemon saw, and nothing else."""
    draft = Draft(f'Revert the change to "{shorten(change.place.title, _TITLE_WIDTH)}"')
    reverter = _Reverter(draft, history)
    before = change.before
    after = change.after
    try:
        if before and after and change.kind is Kind.CHANGED:
            reverter.rewrite(before, after)
        elif before and after and before.is_file and after.is_file and before.lines == after.lines:
            draft.move(draft.within(after.root, after.path), draft.within(before.root, before.path))
        else:
            if after:
                reverter.take_out(after)
            if before:
                reverter.put_back(before)
    except UnicodeError:
        cause = "it is damaged UTF-16, so an edit would change other bytes"
        raise FustyError(cause, _whole_file_remedy(change), path=change.place.file) from None
    except _EditedSinceError:
        cause = "those lines have been changed again since"
        raise FustyError(cause, f"Edit it instead. {_whole_file_remedy(change)}", path=change.place.file) from None
    return draft


def _whole_file_remedy(change: Change) -> str:
    return f"`fusty restore PATH --at {change.id}` puts back the whole file."


class _EditedSinceError(Exception):
    """What a change wrote is no longer there as it was written."""


class _Reverter:
    """Adds to a draft the edits that undo each side of a change."""

    def __init__(self, draft: Draft, history: History) -> None:
        self._draft = draft
        self._history = history

    def put_back(self, before: Side) -> None:
        """Put an entry back where it stood."""
        path = self._path(before)
        old = self._bytes(before)
        present = self._draft.content(path)
        if present or not before.is_file:
            old = with_lines_back(before.root, before.path, old, present or b"", before.block.numbers)
        version = self._history.version(before.version)
        self._draft.overwrite(path, old, version.mode if version and version.mode else None)

    def take_out(self, after: Side) -> None:
        """Remove an entry's lines. If more has been written in it since, that stays, with its heading."""
        path = self._path(after)
        present = self._draft.content(path)
        passage = self._find(after, present)
        if present is None or passage is None:
            return
        own = set(self._places(after, passage).values())
        text = passage.text
        if any(characters_in(text.line(number)) for number in passage.block.numbers if number not in own):
            body = (number for number in own if number >= text.body_line and not text.is_heading(number))
            doomed = {number for number in body if text.line(number).strip()}
            if not doomed:
                raise _EditedSinceError
        elif after.is_file:
            self._draft.delete(path)
            return
        else:
            doomed = _with_spacing(passage)
        source = Source.of(present)
        kept = [line for number, line in enumerate(source.lines, 1) if number not in doomed]
        self._draft.overwrite(path, source.splice(1, len(source.lines), kept).encode())

    def rewrite(self, before: Side, after: Side) -> None:
        """Turn each run of lines that the change wrote back into what it replaced."""
        path = self._path(after)
        present = self._draft.content(path)
        passage = self._find(after, present)
        if present is None or passage is None:
            raise _EditedSinceError
        if passage.lines == before.lines:
            return
        places = self._places(after, passage)
        old_lines = Source.of(self._bytes(before)).between(before.block.first, before.block.last)
        source = Source.of(present)
        for old_run, new_run in reversed(list(_differing_runs(before.lines, after.lines))):
            if any(after.lines[index] and index not in places for index in new_run):
                raise _EditedSinceError
            written = [places[index] for index in new_run if index in places]
            for number in reversed(written):
                source = source.splice(number, number)
            at = written[0] if written else _place_below(places, new_run.start, passage)
            source = source.insert(at, old_lines[old_run.start : old_run.stop])
        self._draft.overwrite(path, source.encode())

    def _path(self, side: Side) -> Path:
        return self._draft.within(side.root, side.path)

    def _bytes(self, side: Side) -> bytes:
        data = self._history.bytes_of(self._history.version(side.version))
        if data is None:
            raise FustyError("its earlier version has expired or is damaged", "Look for it in git.", path=side.file)
        return data

    def _find(self, after: Side, present: bytes | None) -> Passage | None:
        """Return what a change's entry has become in the present file, unless it has gone."""
        now = FileText(after.root, after.path, present)
        if after.is_file:
            return whole_file(now) if now.exists else None
        then = passages_of(FileText(after.root, after.path, self._bytes(after)))
        pairs = Pairing(then, passages_of(now)).by_text().by_likeness().pairs
        return next((new for old, new in pairs.items() if old.block == after.block), None)

    def _places(self, after: Side, passage: Passage) -> dict[int, int]:
        """Return the present number of each line that a change left in its entry, by its index there."""
        return {index: passage.block.first + offset for index, offset in align(after.lines, passage.lines).items()}


def _with_spacing(passage: Passage) -> set[int]:
    """Return a passage's lines and the blank ones that go with it. Those that end a list stay."""
    text = passage.text
    first = passage.block.first
    last = passage.block.last
    if first > 1 and text.line(first - 1).strip() and characters_in(text.line(first - 1)):
        return set(range(first, first + len(passage.lines)))
    ends_file = not any(text.lines[last:])
    while ends_file and text.line(last).strip() and first > 1 and not text.line(first - 1).strip():
        first -= 1
    return set(range(first, last + 1))


def _place_below(places: dict[int, int], index: int, passage: Passage) -> int:
    """Return the line below the nearest one above an index that is still there."""
    return next((places[above] + 1 for above in reversed(range(index)) if above in places), passage.block.first)


def _differing_runs(old: list[str], new: list[str]) -> Iterator[tuple[range, range]]:
    """Yield the indexes of each run of old lines, and of the new ones that took its place."""
    old_start = 0
    new_start = 0
    for old_end, new_end in [*align(old, new).items(), (len(old), len(new))]:
        if old_end > old_start or new_end > new_start:
            yield range(old_start, old_end), range(new_start, new_end)
        old_start = old_end + 1
        new_start = new_end + 1
