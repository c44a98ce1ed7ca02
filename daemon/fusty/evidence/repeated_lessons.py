"""Lessons that were saved again and again, in one project's memory or in that of several.

Of each other project only the index is read, and then the few memories whose lines there resemble a lesson here.
"""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from msgspec import Struct

from fusty.agents.base import MEMORY_INDEX
from fusty.evidence.memories import memory_documents, own_entries
from fusty.evidence.snapshot import Snapshot
from fusty.model import Root, Shape
from fusty.reading.cache import stamp_of
from fusty.reading.reader import MAX_FILE_BYTES, Parser
from fusty.text.fields import TooLargeError
from fusty.text.lessons import Statement, best_sentence, statements_in, statements_of_memory, terms_of
from fusty.text.patterns import lazy
from fusty.text.source import decode_text

TIMES = 3
_LEAST_SHARED_TERMS = 2
_MOST_READ_OF_A_PROJECT = 10
_FILES_REMEMBERED = 1024
_LINK_BESIDE = lazy(r"\]\((?:\./)?([^()/\s]+\.md)\)")

T = TypeVar("T")
_IndexLine = tuple[str, tuple[str, ...]]  # the file that it leads to, and its terms


class SavedLesson(Struct, frozen=True):
    """One memory that holds a lesson."""

    root: Root
    path: str
    line: int
    key: str
    statements: tuple[Statement, ...]

    @property
    def file(self) -> Path:
        """The full path of its file."""
        return self.root.absolute(self.path)


class RepeatedLesson(Struct, frozen=True):
    """The memories that hold one lesson, with those of the scanned root first."""

    saved: tuple[SavedLesson, ...]
    rule: str  # the sentence of theirs that puts it best

    @property
    def projects(self) -> int:
        """In how many projects it was saved."""
        return len({lesson.root.path for lesson in self.saved})


def repeated_lessons(snapshot: Snapshot) -> list[RepeatedLesson]:
    """Return the root's lessons that were saved three times in it, or in three projects. No memory is in two."""
    own = list(_own_lessons(snapshot))
    if not own:
        return []
    lessons = own + list(_alike_elsewhere(snapshot, own))
    taken: set[int] = set()
    found = []
    for order, sayers in sorted(_sayers_of_orders(lessons), key=lambda item: (-len(item[1]), len(item[0].terms))):
        positions = [position for position in sayers if position not in taken]
        here = [position for position in positions if position < len(own)]
        if len({lessons[position].root.path for position in positions}) < TIMES:
            positions = here
        if here and len(positions) >= TIMES:
            taken.update(positions)
            saved = tuple(lessons[position] for position in positions)
            statements = [statement for lesson in saved for statement in lesson.statements]
            found.append(RepeatedLesson(saved, best_sentence(filter(order.is_said_by, statements))))
    for position in taken:
        if position >= len(own):  # so that the daemon notices when another project's memory goes
            snapshot.reader.cache.glance_at_contents(str(lessons[position].file))
    return found


def _own_lessons(snapshot: Snapshot) -> Iterator[SavedLesson]:
    if not snapshot.parsed.loading.agents:
        return
    for document in memory_documents(snapshot.parsed):
        for entry in own_entries(document):
            statements: tuple[Statement, ...] = ()
            if entry.is_file:
                statements = snapshot.reader.parse(document.path, statements_of_memory) or ()
            elif entry.shape is Shape.BULLET:
                statements = tuple(statements_in(entry.title))
            if statements:
                yield SavedLesson(snapshot.root, document.path, entry.line, entry.key, statements)


def _sayers_of_orders(lessons: Sequence[SavedLesson]) -> Iterator[tuple[Statement, list[int]]]:
    """Yield each order that enough of the lessons say, with their positions."""
    with_term: dict[str, list[tuple[int, Statement]]] = {}
    for position, lesson in enumerate(lessons):
        for statement in lesson.statements:
            for term in statement.terms:
                with_term.setdefault(term, []).append((position, statement))
    orders = {(s.terms, s.forbidden): s for lesson in lessons for s in lesson.statements if s.is_order}
    for order in orders.values():
        with_rarest_term = min((with_term[term] for term in order.terms), key=len)
        sayers = {position for position, statement in with_rarest_term if order.is_said_by(statement)}
        if len(sayers) >= TIMES:
            yield order, sorted(sayers)


def _alike_elsewhere(snapshot: Snapshot, own: Sequence[SavedLesson]) -> Iterator[SavedLesson]:
    """Yield the lessons of other projects whose index lines resemble one of these."""
    surroundings = snapshot.reader.surroundings
    locations = surroundings.locations
    others = snapshot.format.memory_elsewhere(snapshot.root, locations, but=surroundings.removed) if locations else []
    if len(others) < TIMES - 1:
        return
    terms = tuple(statement.terms for lesson in own for statement in lesson.statements)
    likeness = _Likeness(terms)
    for root in others:
        # These files are kept out of the scan's stamps, or every project would be rescanned when any saved a memory.
        lines = _parsed(f"{root.path}/{MEMORY_INDEX}", _index_lines)
        most_alike = partial(likeness.most_alike, lines)
        for name in snapshot.reader.cache.derived(("alike", root.path), hash((terms, lines)), most_alike):
            if statements := _parsed(f"{root.path}/{name}", statements_of_memory):
                yield SavedLesson(root, name, line=1, key="", statements=statements)


class _Likeness:
    """Tells how much of some statement an index line has, without comparing it with every one."""

    def __init__(self, statements: Sequence[frozenset[str]]) -> None:
        self._sizes = [len(terms) for terms in statements]
        self._with_term: dict[str, list[int]] = {}
        for position, terms in enumerate(statements):
            for term in terms:
                self._with_term.setdefault(term, []).append(position)

    def most_alike(self, lines: Sequence[_IndexLine]) -> list[str]:
        """Return the few files whose lines are most like a statement."""
        scores = {name: score for name, terms in lines if (score := self._score(terms))}
        return sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_READ_OF_A_PROJECT]

    def _score(self, terms: Sequence[str]) -> float:
        """Return the largest share of a statement that is among the terms, or 0 if that is under half."""
        known = [term for term in terms if term in self._with_term]
        if len(known) < _LEAST_SHARED_TERMS:
            return 0
        shared = Counter(position for term in known for position in self._with_term[term])
        shares = (count / self._sizes[position] for position, count in shared.items() if count >= _LEAST_SHARED_TERMS)
        best = max(shares, default=0)
        return best if best >= 1 / 2 else 0


def _index_lines(path: str, text: str) -> tuple[_IndexLine, ...]:
    linking = ((link, line) for line in text.split("\n") for link in _LINK_BESIDE.findall(line))
    return tuple((os.path.basename(unquote(link)), tuple(map(sys.intern, terms_of(line)))) for link, line in linking)


def _parsed(path: str, parser: Parser[tuple[T, ...]]) -> tuple[T, ...]:
    """Return what a parser makes of another project's file, or nothing. That project's own scan reports any fault."""
    try:
        return _parsed_once(path, stamp_of(os.stat(path)), parser) if os.path.isfile(path) else ()
    except (OSError, TooLargeError):
        return ()


@lru_cache(maxsize=_FILES_REMEMBERED)
def _parsed_once(path: str, stamp: int, parser: Parser[tuple[Any, ...]]) -> tuple[Any, ...]:
    """Parse a file once for each `stamp`, however many projects ask for it."""
    with open(path, "rb") as file:
        return parser(path, decode_text(file.read(MAX_FILE_BYTES)))
