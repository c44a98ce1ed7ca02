"""The link graph: one for all formats. After an edit, only the links that it may have changed are resolved again."""

from collections.abc import Iterator

from msgspec import Struct

from fusty.evidence.links import BrokenLink, Edge, LinkResolver, NoteNames, ResolvedLinks
from fusty.formats.parsed_root import LinkRules, ParsedRoot
from fusty.model import Document
from fusty.reading.reader import Reader

EdgesByPath = dict[str, list[Edge]]


class Graph(Struct, frozen=True):
    """The links between a root's files. A file that has none is no key."""

    inbound: EdgesByPath
    outbound: EdgesByPath
    broken: list[BrokenLink]
    on_boards: frozenset[str]  # the files that a board links to

    def is_linked(self, path: str) -> bool:
        """Whether another file or a board links to this one."""
        return path in self.inbound or path in self.on_boards


class _Resolution(Struct, frozen=True):
    """A graph with what it was made from. It is never altered, as a scan that made a newer one may be thrown away."""

    documents: list[Document]
    names: NoteNames
    inbound: EdgesByPath = {}
    outbound: EdgesByPath = {}
    # By position in `documents`: those with a link that is broken, or that the disk decided.
    doubtful: dict[int, ResolvedLinks] = {}


def graph_of(parsed: ParsedRoot, reader: Reader) -> Graph:
    """Return a root's graph, starting from the last scan's where that still holds."""
    documents = parsed.documents
    all_files = reader.walk("", ("",)) if parsed.link_rules.matches_path_endings else []
    key = ("graph", parsed.root, _shared_context(parsed.link_rules, all_files))
    earlier = reader.cache.recall(key, _Resolution)
    outdated = _outdated_positions(earlier, documents, reader) if earlier else None
    if earlier is None or outdated is None:
        earlier = _Resolution(documents, NoteNames.of(documents, all_files))
        outdated = set(range(len(documents)))
    resolver = LinkResolver(parsed, reader, earlier.names)
    current = _resolved_again(earlier, documents, outdated, resolver)
    reader.cache.remember(key, current)
    broken = [link for position in sorted(current.doubtful) for link in current.doubtful[position].broken]
    boards = [resolver.resolve(board) for board in _boards(parsed.link_rules, all_files, reader)]
    on_boards = frozenset(edge.target.path for board in boards for edge in board.edges)
    broken += [link for board in boards for link in board.broken if reader.wanted(link.document.path)]
    return Graph(current.inbound, current.outbound, broken, on_boards)


def _shared_context(rules: LinkRules, all_files: list[str]) -> tuple[str, int]:
    """Return what every link depends on, besides the names of the documents."""
    return rules.own_prefix, hash((tuple(all_files), rules.origin_folders))


def _boards(rules: LinkRules, all_files: list[str], reader: Reader) -> Iterator[Document]:
    """Yield each of a root's boards as a document that has only links."""
    if rules.links_on_board is None:
        return
    for path in all_files:
        if path.endswith(rules.board_suffix) and (links := reader.parse(path, rules.links_on_board)):
            yield Document(path=path, role="other", links=tuple(links))


def _names_of(document: Document) -> object:
    """Return all that a link may call a document. Two entries are enough to tell that it is not a single note."""
    return document.path, [(entry.name, entry.title, entry.aliases) for entry in document.entries[:2]]


def _outdated_positions(earlier: _Resolution, documents: list[Document], reader: Reader) -> set[int] | None:
    """Return the positions of the documents to resolve again. None if a name has changed, which may affect any link."""
    if len(documents) != len(earlier.documents):
        return None
    edited = {position for position, old in enumerate(earlier.documents) if old is not documents[position]}
    if any(_names_of(earlier.documents[position]) != _names_of(documents[position]) for position in edited):
        return None
    # Their edges hold the edited document's old version.
    referrers = {edge.source.path for position in edited for edge in earlier.inbound.get(documents[position].path, ())}
    referring = {position for position, document in enumerate(documents) if document.path in referrers}
    changed_on_disk = {position for position, links in earlier.doubtful.items() if _disk_has_changed(links, reader)}
    return edited | referring | changed_on_disk


def _disk_has_changed(links: ResolvedLinks, reader: Reader) -> bool:
    return any(reader.cache.glance(path) != was_there for path, was_there in links.looked_for.items())


def _resolved_again(
    earlier: _Resolution, documents: list[Document], outdated: set[int], resolver: LinkResolver
) -> _Resolution:
    """Return the earlier resolution with the links of the outdated documents followed afresh."""
    sources = {documents[position].path for position in outdated}
    outbound = dict(earlier.outbound)
    doubtful = {position: links for position, links in earlier.doubtful.items() if position not in outdated}
    # The new edges into every file that those documents linked to before, or link to now.
    arriving: EdgesByPath = {edge.target.path: [] for path in sources for edge in outbound.pop(path, ())}
    for position in sorted(outdated):
        links = resolver.resolve(documents[position])
        if links.edges:
            outbound[documents[position].path] = links.edges
        if links.broken or links.looked_for:
            doubtful[position] = links
        for edge in links.edges:
            arriving.setdefault(edge.target.path, []).append(edge)
    inbound = _with_edges_replaced(earlier.inbound, sources, arriving)
    return _Resolution(documents, earlier.names, inbound, outbound, doubtful)


def _with_edges_replaced(inbound: EdgesByPath, sources: set[str], arriving: EdgesByPath) -> EdgesByPath:
    """Return the inbound edges, with those from these source files replaced by the arriving ones."""
    result = dict(inbound)
    for path, edges in arriving.items():
        edges += [edge for edge in result.pop(path, ()) if edge.source.path not in sources]
        if edges:
            edges.sort(key=lambda edge: edge.source.path)  # the same order, however it was arrived at
            result[path] = edges
    return result
