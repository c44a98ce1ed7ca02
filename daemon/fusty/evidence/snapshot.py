"""A root with all the evidence about it, so that checks need neither the disk nor the clock."""

import os
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from fusty.evidence import paths, similarity
from fusty.evidence.ages import Age, Chronicle, freshness_matters, own_age
from fusty.evidence.commits import Histories
from fusty.evidence.git import Repository
from fusty.evidence.graph import Graph, graph_of
from fusty.evidence.paths import DeadPath
from fusty.evidence.similarity import Group
from fusty.formats.aria import AriaReading
from fusty.formats.aria.index import IndexRow, listed_files
from fusty.model import Document, Link, Root
from fusty.reading.reader import Reader, Reading
from fusty.settings.layers import Layered
from fusty.text.source import plain

R = TypeVar("R", bound=Reading)


class Snapshot(Struct, frozen=True):
    reading: Reading
    settings: Layered
    graph: Graph
    ages: dict[str, Age] = {}  # by path, as are the next three
    current: dict[str, Document] = {}  # those whose freshness matters
    drift: dict[str, int] = {}  # commits to what it names, or for a code map files changed
    groups: dict[str, list[Group]] = {}
    dead: list[DeadPath] = []
    index_rows: list[tuple[IndexRow, str, bool]] = []
    former_project: Path | None = None  # set on memory that was left behind when its project moved

    @property
    def root(self) -> Root:
        return self.reading.root

    def read_as(self, kind: type[R]) -> R:
        assert isinstance(self.reading, kind)
        return self.reading


def gather(
    reading: Reading, reader: Reader, settings: Layered, repository: Repository | None, histories: Histories
) -> Snapshot:
    root = reading.root
    chronicle = Chronicle(reader, repository, histories)
    live = [document for document in reading.documents if not document.archive]
    current = {document.path: document for document in live if freshness_matters(document, settings.values)}
    if root.format in ("pyrite", "markdown", "codemap"):
        dated = live
    else:
        dated = [d for d in live if d.status_lines or (root.format == "aria" and d.path in current)]
    ages = {d.path: (own_age(d.entries[0]) if d.entries else None) or chronicle.changed(d) for d in dated}
    drift = {}
    if root.format == "codemap":
        drift = {d.path: paths.files_changed_since(chronicle, d, day) for d in live if (day := ages[d.path].day)}
    elif root.format in ("pyrite", "markdown", "agent") and repository:
        drift = {path: paths.commits_since_change(chronicle, document) for path, document in current.items()}
    graph = graph_of(reading, reader)
    graph.broken = _unexcused(graph.broken, chronicle)
    index = reading.index if isinstance(reading, AriaReading) else None
    overlaps = root.format in ("ctx", "log") and settings.values.checks.get("overlapping-entries") != "off"
    return Snapshot(
        reading,
        settings,
        graph,
        ages,
        current,
        drift,
        groups={d.path: groups_in(reader, d) for d in live if overlaps and d.role == "entries"},
        dead=paths.dead_paths(chronicle, list(current.values())),
        index_rows=list(listed_files(index, lambda path: _is_there(reader, path))) if index else [],
    )


def _is_there(reader: Reader, path: str) -> bool:
    return not path.isprintable() or not reader.inside(path) or reader.disk.glance(reader.absolute(path))


def groups_in(reader: Reader, document: Document) -> list[Group]:
    def compute() -> list[Group]:
        return similarity.overlapping(document.entries, plain(reader.read(document.path) or b"").split("\n"))

    if len(document.entries) < similarity.FEWEST_ENTRIES:
        return []
    return reader.disk.derived(("groups", reader.absolute(document.path)), hash(document.digest), compute)


def _unexcused(broken: list[tuple[Document, Link, str]], chronicle: Chronicle) -> list[tuple[Document, Link, str]]:
    """A target that git ignores, or that is in a submodule or outside a sparse checkout, is not expected here."""
    repository = chronicle.repository
    inside = {path: name for *_, path in broken if repository and path and (name := repository.relative(path))}
    if not repository or not inside or not (history := chronicle.history):
        return broken
    excused = {name for name in inside.values() if history.submodule_of(name)}
    if os.path.exists(repository.git_dir / "info/sparse-checkout"):
        excused |= history.tree.keys() & inside.values()
    excused |= chronicle.histories.git.ignored(repository, set(inside.values()) - excused)
    return [item for item in broken if inside.get(item[2]) not in excused]
