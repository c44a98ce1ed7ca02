"""A root with all the evidence about it, so that checks need neither the disk nor the clock."""

import os
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from fusty.evidence import paths, similarity
from fusty.evidence.ages import Age, FileAges, freshness_matters, own_age
from fusty.evidence.commits import CommitHistories
from fusty.evidence.git import Repository
from fusty.evidence.graph import Graph, graph_of
from fusty.evidence.paths import DeadPath
from fusty.evidence.similarity import Group
from fusty.formats.aria import AriaRoot
from fusty.formats.aria.index import IndexRow, listed_files
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Link, Root
from fusty.reading.reader import Reader
from fusty.settings.layers import Layered
from fusty.text.source import decode_text

R = TypeVar("R", bound=ParsedRoot)


class Snapshot(Struct, frozen=True):
    parsed: ParsedRoot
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
        return self.parsed.root

    def read_as(self, kind: type[R]) -> R:
        assert isinstance(self.parsed, kind)
        return self.parsed


def gather(
    parsed: ParsedRoot, reader: Reader, settings: Layered, repository: Repository | None, histories: CommitHistories
) -> Snapshot:
    root = parsed.root
    ages = FileAges(reader, repository, histories)
    live = [document for document in parsed.documents if not document.is_archive]
    current = {document.path: document for document in live if freshness_matters(document, settings.values)}
    if root.format in ("pyrite", "markdown", "codemap"):
        dated = live
    else:
        dated = [d for d in live if d.status_lines or (root.format == "aria" and d.path in current)]
    known = {d.path: (own_age(d.entries[0]) if d.entries else None) or ages.changed(d) for d in dated}
    drift = {}
    if root.format == "codemap":
        drift = {d.path: paths.files_changed_since(ages, d, day) for d in live if (day := known[d.path].day)}
    elif root.format in ("pyrite", "markdown", "agent") and repository:
        drift = {path: paths.commits_since_change(ages, document) for path, document in current.items()}
    graph = graph_of(parsed, reader)
    graph.broken = _unexcused(graph.broken, ages)
    index = parsed.index if isinstance(parsed, AriaRoot) else None
    overlaps = root.format in ("ctx", "log") and settings.values.checks.get("overlapping-entries") != "off"
    return Snapshot(
        parsed,
        settings,
        graph,
        known,
        current,
        drift,
        groups={d.path: groups_in(reader, d) for d in live if overlaps and d.role == "entries"},
        dead=paths.dead_paths(ages, list(current.values())),
        index_rows=list(listed_files(index, lambda path: _is_there(reader, path))) if index else [],
    )


def _is_there(reader: Reader, path: str) -> bool:
    return not path.isprintable() or not reader.inside(path) or reader.cache.glance(reader.absolute(path))


def groups_in(reader: Reader, document: Document) -> list[Group]:
    def compute() -> list[Group]:
        return similarity.overlapping(document.entries, decode_text(reader.read(document.path) or b"").split("\n"))

    if len(document.entries) < similarity.FEWEST_ENTRIES:
        return []
    return reader.cache.derived(("groups", reader.absolute(document.path)), hash(document.digest), compute)


def _unexcused(broken: list[tuple[Document, Link, str]], ages: FileAges) -> list[tuple[Document, Link, str]]:
    """A target that git ignores, or that is in a submodule or outside a sparse checkout, is not expected here."""
    repository = ages.repository
    inside = {path: name for *_, path in broken if repository and path and (name := repository.relative(path))}
    if not repository or not inside or not (history := ages.history):
        return broken
    excused = {name for name in inside.values() if history.submodule_of(name)}
    if os.path.exists(repository.git_dir / "info/sparse-checkout"):
        excused |= history.tree.keys() & inside.values()
    excused |= ages.histories.git.ignored(repository, set(inside.values()) - excused)
    return [item for item in broken if inside.get(item[2]) not in excused]
