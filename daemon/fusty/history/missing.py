"""Comparing two versions of a file: which text is gone, as opposed to moved, retitled or reflowed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from fusty.history.vault import EntrySpan, FileOutline, Removal
from fusty.text.words import keywords, words

_MOSTLY = 0.6
Phrase = tuple[str, ...]


def said(line: str) -> str:
    """A line without its markup and spacing. Empty for a rule or a blank."""
    return " ".join(words(line))


def _phrases(lines: Iterable[str]) -> list[Phrase]:
    found = words("\n".join(lines))
    return list(zip(found, found[1:], found[2:], strict=False)) or ([tuple(found)] if found else [])


class Text:
    """Somewhere that removed text may have gone."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines

    @cached_property
    def statements(self) -> frozenset[str]:
        return frozenset(map(said, self.lines))

    @cached_property
    def phrases(self) -> Counter[Phrase]:
        return Counter(_phrases(self.lines))

    def of(self, piece: EntrySpan) -> Sequence[str]:
        return self.lines[piece.line - 1 : piece.end]

    def holds(self, lines: Iterable[str]) -> bool:
        return all(statement in self.statements for statement in filter(None, map(said, lines)))

    def echoes(self, phrases: Sequence[Phrase]) -> bool:
        return bool(phrases) and sum(phrase in self.phrases for phrase in phrases) >= _MOSTLY * len(phrases)

    def signature(self, piece: EntrySpan) -> list[Phrase]:
        """What only this entry says. Field names and other boilerplate would match any new entry."""
        own = Counter(_phrases(self.of(piece)))
        body = _phrases(self.of(piece)[1:])
        distinct = [phrase for phrase in body if own[phrase] >= self.phrases[phrase]]
        return distinct if len(distinct) >= 3 else [p for p in own if own[p] >= self.phrases[p]] or list(own)


def lists_entries(outline: FileOutline) -> bool:
    return outline.role in ("entries", "scratch") and any(piece.key for piece in outline.pieces)


def added_lines(old: Text, before: FileOutline, new: Text, after: FileOutline) -> list[str]:
    """New entries whole, so that a retitled one is among them, and any other new line."""
    keys = {piece.key for piece in before.pieces}
    fresh = {n for piece in after.pieces if piece.key not in keys for n in range(piece.line, piece.end + 1)}
    known = set(old.lines)
    return [line for number, line in enumerate(new.lines, 1) if number in fresh or line not in known]


def compare(removal: Removal, old: Text, new: Text, after: FileOutline | None) -> None:
    """Fill in what the new version lacks."""
    before, keys = removal.outline, {piece.key for piece in after.pieces} if after else set()
    filled = [number for number, line in enumerate(old.lines, 1) if said(line)]
    removal.of_lines, removal.emptied = len(filled), not any(map(said, new.lines))
    if lists_entries(before):
        known = {piece.key for piece in before.pieces}
        # A new heading over the same body or the same timestamp is a new title, not a new entry.
        arrivals = [piece for piece in (after.pieces if after else ()) if piece.key not in known]
        marks = Counter(mark for piece in arrivals for mark in _marks(new, piece))
        gone = []
        for piece in (piece for piece in before.pieces if piece.key not in keys):
            if mark := next((mark for mark in _marks(old, piece) if marks[mark]), None):
                marks[mark] -= 1
            else:
                gone.append(piece)
        removal.entries = tuple(gone)
        removal.emptied = len(gone) == len(before.pieces)
    elif removal.emptied and len(before.pieces) == 1 and before.role != "instructions":
        removal.entries = before.pieces
    if not removal.entries or not lists_entries(before):
        removal.lines = tuple(number for number in filled if not new.holds([old.lines[number - 1]]))
    strike(removal, old, new, exact=True)


def _marks(text: Text, piece: EntrySpan) -> list[str]:
    body = said(" ".join(text.of(piece)[1:]))
    return [mark for mark in (body, piece.name if len(piece.name) > len("YYYY-MM-DD") else "") if mark]


def strike(removal: Removal, old: Text, elsewhere: Text, *, exact: bool) -> None:
    """Take off the list whatever the other text has. Only newly written text earns a loose match."""
    removal.entries = tuple(
        piece
        for piece in removal.entries
        if not elsewhere.holds(old.of(piece)) and (exact or not elsewhere.echoes(old.signature(piece)))
    )
    lines = ([old.lines[number - 1]] for number in removal.lines)
    removal.lines = tuple(
        number
        for number, line in zip(removal.lines, lines, strict=True)
        if not elsewhere.holds(line) and (exact or not elsewhere.echoes(_phrases(line)))
    )
    if not removal.entries and removal.outline.role in ("note", "memory") and removal.emptied:
        removal.lines = removal.lines if len(removal.lines) * 2 >= removal.of_lines else ()


def was_consolidated(removal: Removal, added: Text) -> bool:
    """Another tool merged them and kept no archive: its new entry says so, and speaks of each of them."""
    if not removal.entries or not any("consolidated" in statement for statement in added.statements):
        return False
    spoken = set(keywords("\n".join(added.lines)))
    titles = [set(keywords(piece.title)) for piece in removal.entries]
    return sum(len(title & spoken) * 3 >= len(title) for title in titles) >= _MOSTLY * len(titles)
