"""What instruction files and memory say more than once, and where they may contradict each other."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.evidence.contradictions import Difference, contradictions
from fusty.evidence.similarity import EntryText, SimilarityIndex
from fusty.evidence.snapshot import Snapshot
from fusty.model import Document
from fusty.operations.audit.items import Item, PlacesFacts
from fusty.text import frontmatter
from fusty.text.firm_rules import has_negation, is_firm
from fusty.text.statements import Statement, statements_in
from fusty.text.words import Stems, shorten, words

_SUMMARIES: dict[Difference, str] = {
    "negation": "One forbids what the other says.",
    "number": "They give different numbers.",
    "tool": "They name different tools.",
}
_MOST_CONTRADICTIONS = 20
_FEWEST_WORDS_IN_A_REPEAT = 4
_LEAST_SIMILARITY_OF_MEMORIES = 0.5
_MOST_MEMORIES_IN_A_REPEAT = 8
_SENTENCE_WIDTH = 400


class _Place(Struct, frozen=True, kw_only=True):
    """A sentence in its file."""

    file: Path
    package: str  # the folder that the file speaks for, or nothing if that is the whole project
    is_memory: bool
    statement: Statement

    @property
    def section(self) -> tuple[Path, int]:
        return self.file, self.statement.section


class Said:
    """The sentences of a catalogue's instruction files and memory."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._places = [place for snapshot, document in catalogue.documents() for place in _places(snapshot, document)]

    def contradictions(self) -> list[Item]:
        """Return the pairs of sentences that may contradict each other, those with a memory first."""
        by_text = defaultdict(list)
        for place in self._places:
            if not place.statement.is_counterexample:
                by_text[place.statement.text].append(place)
        found = []
        paired: set[str] = set()  # one figure that stands in ten places is one question
        for first, second, differs_in in contradictions(list(by_text)):
            candidates = product(by_text[first], by_text[second])
            places = next((pair for pair in candidates if _could_clash(*pair, differs_in)), None)
            if places and paired.isdisjoint((first, second)):
                paired.update((first, second))
                found.append((places, differs_in))
        ranked = sorted(found, key=lambda pair: not any(place.is_memory for place in pair[0]))
        return [_item(_SUMMARIES[kind], places, kind) for places, kind in ranked[:_MOST_CONTRADICTIONS]]

    def repeats(self) -> list[Item]:
        """Return the memories that are alike, and then the sentences that are said again."""
        return [*self._alike_memories(), *self._repeated_sentences()]

    def _alike_memories(self) -> Iterator[Item]:
        memories = [
            item
            for snapshot in self._catalogue.snapshots()
            for document in snapshot.parsed.memories()
            for item in snapshot.refs(document)
        ]
        bodies = [frontmatter.split(item.text()).body for item in memories]
        index = SimilarityIndex([EntryText(title="", body=body) for body in bodies])
        for members, _ in index.clusters(cut=_LEAST_SIMILARITY_OF_MEMORIES, largest=_MOST_MEMORIES_IN_A_REPEAT):
            places = [f"{memories[member].file}:{memories[member].entry.line}" for member in members]
            text = "\n".join(shorten(bodies[member], _SENTENCE_WIDTH) for member in members)
            yield Item(f"{len(members)} memories are much alike.", text=text, facts=PlacesFacts(places))

    def _repeated_sentences(self) -> Iterator[Item]:
        """Yield what a memory repeats from the instructions, and the firm rules that one file gives twice.

        Two instruction files are often alike on purpose, one for each agent, so those are left to the checks.
        """
        stems = Stems()
        by_meaning = defaultdict(list)
        for place in self._places:
            text = place.statement.text
            subject = frozenset(stems.of(text))
            if len(subject) >= _FEWEST_WORDS_IN_A_REPEAT and not text.rstrip("*_ ").endswith(":"):
                numbers = frozenset(word for word in words(text) if any(map(str.isdigit, word)))
                by_meaning[subject | numbers, has_negation(text)].append(place)
        for places in by_meaning.values():
            instructions = [place for place in places if not place.is_memory]
            if instructions and len(instructions) < len(places):
                yield _item("A memory says what the instructions say.", places)
            elif (again := _first_repeat_in_one_file(instructions)) and is_firm(again[0].statement.text):
                yield _item(f"One file says this {len(again)} times.", again)


def _places(snapshot: Snapshot, document: Document) -> Iterator[_Place]:
    """Yield the sentences of a file that an agent takes as its instructions or memory, and that are in force."""
    is_memory = document.role == "memory"
    if not (is_memory or document.role == "instructions") or snapshot.parsed.is_managed(document.path):
        return
    package = "" if is_memory else _package_of(snapshot, document.path)
    is_index = is_memory and not any(entry.is_file for entry in document.entries)
    # An index line only sums up the memory that it leads to.
    pointers = {link.line for link in document.links} if is_index else set()
    file = snapshot.root.absolute(document.path)
    for statement in statements_in(snapshot.text_of(document.path)):
        if statement.line not in pointers and document.is_in_force(statement.line):
            yield _Place(file=file, package=package, is_memory=is_memory, statement=statement)


def _package_of(snapshot: Snapshot, path: str) -> str:
    """Return the folder that an instruction file speaks for, or nothing if that is the whole project."""
    if snapshot.root.boundary is None or any(path in load.files for load in snapshot.loads):
        return ""
    before_hidden_folder, _, _ = f"/{os.path.dirname(path)}".partition("/.")
    return before_hidden_folder.strip("/")


def _could_clash(first: _Place, second: _Place, differs_in: Difference) -> bool:
    """Whether two sentences speak for the same part of the project, and were not written side by side as two cases."""
    is_one_part = first.package == second.package or first.is_memory or second.is_memory
    # Sections of one file often give the same figure for each of several things.
    is_apart = first.file != second.file if differs_in == "number" else first.section != second.section
    return is_one_part and is_apart


def _first_repeat_in_one_file(places: list[_Place]) -> list[_Place]:
    by_file = defaultdict(list)
    for place in places:
        by_file[place.file].append(place)
    return next((same for same in by_file.values() if len(same) > 1), [])


def _item(summary: str, places: Sequence[_Place], differs_in: str = "") -> Item:
    text = "\n".join(shorten(place.statement.text, _SENTENCE_WIDTH) for place in places)
    names = [f"{place.file}:{place.statement.line}" for place in places]
    return Item(summary, text=text, facts=PlacesFacts(names, differs_in))
