"""The link graph: one for all formats. After an edit, only the links that it may have changed are resolved again."""

from msgspec import Struct

from fusty.evidence.links import Linker, Names, Resolved
from fusty.formats.parsed_root import ParsedRoot
from fusty.formats.pyrite import PyriteRoot
from fusty.model import Document, Link
from fusty.reading.reader import Reader

Edges = dict[str, list[tuple[Document, Link]]]


class Graph(Struct):
    inbound: Edges = {}
    outbound: Edges = {}
    broken: list[tuple[Document, Link, str]] = []  # with the absolute path looked for, if it is a path


class _Memo(Struct, frozen=True):
    """Never altered, because a scan that made a newer one may be thrown away."""

    documents: list[Document]
    names: Names
    inbound: Edges = {}
    outbound: Edges = {}
    unsure: dict[int, Resolved] = {}  # by position: those with a link that is broken, or that the disk decided


def graph_of(parsed: ParsedRoot, reader: Reader) -> Graph:
    key, documents = ("graph", parsed.root, _setting(parsed, reader)), parsed.documents
    memo = reader.cache.recall(key, _Memo)
    if memo is None or (stale := _stale(memo, documents, reader)) is None:
        memo, stale = _Memo(documents, Names.of(documents)), set(range(len(documents)))
    memo = _renewed(memo, documents, stale, Linker(parsed, reader, memo.names))
    reader.cache.remember(key, memo)
    broken = [item for at in sorted(memo.unsure) for item in memo.unsure[at].broken]
    return Graph(memo.inbound, memo.outbound, broken)


def _setting(parsed: ParsedRoot, reader: Reader) -> object:
    """What every link depends on, besides the names of the documents."""
    if isinstance(parsed, PyriteRoot):
        return parsed.name
    return hash(tuple(reader.walk("", ("",)))) if parsed.root.variant == "vault" else None


def _called(document: Document) -> object:
    return document.path, [(entry.name, entry.title, entry.aliases) for entry in document.entries[:2]]


def _stale(memo: _Memo, documents: list[Document], reader: Reader) -> set[int] | None:
    """The positions of the documents to resolve again. None if a name has changed, which may affect any link."""
    if len(documents) != len(memo.documents):
        return None
    edited = [at for at, old in enumerate(memo.documents) if old is not documents[at]]
    if any(_called(memo.documents[at]) != _called(documents[at]) for at in edited):
        return None
    referring = {source.path for at in edited for source, _ in memo.inbound.get(documents[at].path, ())}
    glance = reader.cache.glance
    return {
        *edited,
        *(at for at, document in enumerate(documents) if document.path in referring),
        *(at for at, found in memo.unsure.items() if any(glance(path) != was for path, was in found.glanced.items())),
    }


def _renewed(memo: _Memo, documents: list[Document], stale: set[int], linker: Linker) -> _Memo:
    outbound, unsure = dict(memo.outbound), {at: found for at, found in memo.unsure.items() if at not in stale}
    sources = {documents[at].path for at in stale}
    arriving: Edges = {target.path: [] for path in sources for target, _ in outbound.pop(path, ())}
    for at in sorted(stale):
        source = documents[at]
        found = linker.resolve(source)
        if found.targets:
            outbound[source.path] = found.targets
        if found.broken or found.glanced:
            unsure[at] = found
        for target, link in found.targets:
            arriving.setdefault(target.path, []).append((source, link))
    inbound = memo.inbound | arriving
    for path, edges in arriving.items():
        if kept := [edge for edge in memo.inbound.get(path, ()) if edge[0].path not in sources]:
            edges += kept
        if edges:
            edges.sort(key=lambda edge: edge[0].path)  # the same order, however it was arrived at
        else:
            del inbound[path]
    return _Memo(documents, memo.names, inbound, outbound, unsure)
