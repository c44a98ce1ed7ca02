"""Telling what a step did, entry by entry."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from fusty.history.changes import Change, FileStep, Kind, Side, Step
from fusty.history.file_text import FileKind, FileText
from fusty.history.new_text import NewText
from fusty.history.passages import Pairing, Pairs, Passage, passages_of, whole_file
from fusty.model import short_id
from fusty.text.alignment import align
from fusty.text.firm_rules import Reversal, continues_negation, is_firm, reversals
from fusty.text.markdown import outline


class _Difference(Struct, frozen=True):
    kind: Kind
    old: Passage | None
    new: Passage | None


def changes_in(step: Step) -> list[Change]:
    """Return a step's changes, with those that removed or reversed a firm rule first."""
    renames, files = _renames(step.files)
    pairings = [Pairing(passages_of(file.old), passages_of(file.new)).by_text() for file in files]
    moves = _moves_between_files(pairings)
    differences = [_Difference(Kind.MOVED, old, new) for old, new in (renames | moves).items()]
    moved_texts = {passage.text for pair in moves.items() for passage in pair}
    for file, pairing in zip(files, pairings, strict=True):
        if _is_told_whole(file) and moved_texts.isdisjoint((file.old, file.new)):
            differences.append(_whole(file))
        else:
            differences += _within_file(pairing.by_likeness())
    describer = _Describer(step)
    changes = [describer.change_of(difference) for difference in differences]
    return sorted(changes, key=_order)


def reversals_between(file: FileStep) -> list[Reversal]:
    """Return the firm rules that a step reversed in one file."""
    removed = _own_statements(file.old, file.new)
    return reversals(removed, _own_statements(file.new, file.old)) if removed else []


def _own_statements(text: FileText, other: FileText) -> list[str]:
    """Return the lines that another version lacks, without those whose negation was wrapped onto the line above."""
    numbers = text.numbers_not_in(other)
    return [text.line(n) for n in numbers if n == 1 or not continues_negation(text.line(n - 1), text.line(n))]


def _order(change: Change) -> tuple[bool, bool, str, int]:
    place = change.place
    return (not change.reversed_rules, not change.removed_rules, str(place.file), place.block.first)


def _renames(files: list[FileStep]) -> tuple[Pairs, list[FileStep]]:
    """Return the files that only have a new name, and all the others."""
    deleted = defaultdict(list)
    for file in files:
        if not file.new.exists and file.old.text.strip():
            deleted[file.old.text].append(file)
    renames = {}
    for file in files:
        if not file.old.exists and deleted[file.new.text]:
            renames[whole_file(deleted[file.new.text].pop().old)] = whole_file(file.new)
    renamed = {passage.text for pair in renames.items() for passage in pair}
    return renames, [file for file in files if renamed.isdisjoint((file.old, file.new))]


def _moves_between_files(pairings: list[Pairing]) -> Pairs:
    """Pair what left one file with what joined another. A heading alone is too common to have moved."""
    olds = [old for pairing in pairings for old in pairing.olds if old.body or old.entry]
    news = [new for pairing in pairings for new in pairing.news if new.body or new.entry]
    moves = Pairing(olds, news).by_text().pairs
    moved = {*moves, *moves.values()}
    for pairing in pairings:
        pairing.leave_out(moved)
    return moves


def _is_told_whole(file: FileStep) -> bool:
    """Whether a file was made or deleted, and its parts are not entries that each matter by themselves."""
    text = file.new if file.new.exists else file.old
    is_list = text.kind is FileKind.LOG and bool(text.entries)
    return file.old.exists != file.new.exists and bool(text.text.strip()) and not is_list


def _whole(file: FileStep) -> _Difference:
    if file.new.exists:
        return _Difference(Kind.ADDED, None, whole_file(file.new))
    return _Difference(Kind.REMOVED, whole_file(file.old), None)


def _within_file(pairing: Pairing) -> Iterator[_Difference]:
    displaced = _out_of_order(pairing.pairs) | _under_another_heading(pairing.pairs)
    for old, new in pairing.pairs.items():
        if old.content != new.content:
            yield _Difference(Kind.CHANGED, old, new)
        elif old in displaced:
            yield _Difference(Kind.MOVED, old, new)
    yield from (_Difference(Kind.REMOVED, old, None) for old in pairing.olds)
    yield from (_Difference(Kind.ADDED, None, new) for new in pairing.news)


def _out_of_order(pairs: Pairs) -> set[Passage]:
    """Return the fewest old passages that, by moving, would give the new order."""
    olds = sorted((old for old in pairs if old.entry or old.body), key=lambda old: old.block.first)
    places = [pairs[old].block.first for old in olds]
    in_order = align([str(place) for place in places], [str(place) for place in sorted(places)])
    return {old for index, old in enumerate(olds) if index not in in_order}


def _under_another_heading(pairs: Pairs) -> set[Passage]:
    """Return the entries that went from one heading to another, as opposed to having theirs retitled."""
    old_titles = {old.title for old in pairs}
    new_titles = {new.title for new in pairs.values()}
    moved = set()
    for old, new in pairs.items():
        if not old.entry or not new.entry or old.entry.parent == new.entry.parent:
            continue
        if old.entry.parent in new_titles and new.entry.parent in old_titles:
            moved.add(old)
    return moved


class _Describer:
    """Makes changes of a step's differences. They keep only their own lines, so that a long log stays small."""

    def __init__(self, step: Step) -> None:
        self._origin = step.origin
        self._versions: dict[FileText, int] = {}
        self._reversed: dict[FileText, dict[str, Reversal]] = {}
        self._removed: dict[FileText, set[str]] = {}
        new_text = NewText([line for file in step.files for line in file.new.lines_not_in(file.old)])
        arrived = {line.strip() for line in new_text.lines}
        for file in step.files:
            self._versions |= {file.old: file.old_version, file.new: file.new_version}
            left = {number: file.old.line(number) for number in file.old.numbers_not_in(file.new)}
            gone = {number: line for number, line in left.items() if line.strip() not in arrived}
            found = reversals_between(file) if gone else []
            self._reversed[file.old] = {reversal.old.rstrip(): reversal for reversal in found}
            firm = _firm_rules_among(gone, file.old)
            reworded = new_text.rewordings(firm) if firm else set()
            self._removed[file.old] = {line.rstrip() for number, line in firm.items() if number not in reworded}

    def change_of(self, difference: _Difference) -> Change:
        """Return a difference as a change, with its id and the firm rules that it did away with."""
        old = difference.old
        known_by = old or difference.new
        assert known_by is not None
        text = known_by.text
        place = f"{'-' if old else '+'}{known_by.block.first}"
        lines = dict.fromkeys(old.content if old else ())
        reversed_rules = self._reversed.get(text, {})
        removed_rules = self._removed.get(text, set())
        return Change(
            id=short_id(self._origin.key, text.root.name, text.path, place),
            origin=self._origin,
            kind=difference.kind,
            before=self._side(old),
            after=self._side(difference.new),
            removed_rules=tuple(line for line in lines if line in removed_rules and line not in reversed_rules),
            reversed_rules=tuple(reversed_rules[line] for line in lines if line in reversed_rules),
        )

    def _side(self, passage: Passage | None) -> Side | None:
        if passage is None:
            return None
        return Side(
            root=passage.text.root,
            path=passage.text.path,
            version=self._versions[passage.text],
            block=passage.block,
            is_file=passage.is_file,
            title=passage.title,
            lines=passage.lines,
        )


def _firm_rules_among(lines: dict[int, str], text: FileText) -> dict[int, str]:
    """Return those of a version's lines that order or forbid. A heading, a comment or a code sample does neither."""
    firm = {number: line for number, line in lines.items() if is_firm(line) and not text.is_heading(number)}
    literal = outline(text.text).literal_lines() if firm else set()
    return {number: line for number, line in firm.items() if number not in literal}
