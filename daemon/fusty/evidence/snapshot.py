"""A root with the evidence about it. Each kind is gathered when a check first asks, so none can be forgotten."""

from datetime import date
from functools import cached_property

from fusty.agents.loading import Load
from fusty.evidence import named_paths, overlaps
from fusty.evidence.ages import Age, FileAges, freshness_matters, own_age
from fusty.evidence.claims.root_claims import RootClaims
from fusty.evidence.commits import CommitHistories
from fusty.evidence.git import Repository
from fusty.evidence.graph import Graph, graph_of
from fusty.evidence.links import BrokenLink
from fusty.evidence.similarity import Group
from fusty.formats import format_of
from fusty.formats.base import LeftBehindRoot
from fusty.formats.entry_ref import EntryRef
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Entry, Level
from fusty.reading.reader import Reader
from fusty.settings.layers import Layered
from fusty.text.source import decode_text


class Snapshot:
    """One root at one scan. A check reads the disk and git only through this, and never reads the clock."""

    def __init__(
        self,
        parsed: ParsedRoot,
        reader: Reader,
        settings: Layered,
        repository: Repository | None,
        histories: CommitHistories,
        left_behind: LeftBehindRoot | None = None,
        *,
        described: Repository | None = None,
    ) -> None:
        self.parsed = parsed
        self.root = parsed.root
        self.format = format_of(parsed.root)
        self.traits = self.format.traits
        self.reader = reader
        self.settings = settings
        self.left_behind = left_behind  # set if the root is only here because its project moved away from it
        self._repository = repository
        self._described = described  # the repository that its claims are about
        self._histories = histories

    def variation(self, parsed: ParsedRoot, settings: Layered) -> "Snapshot":
        """Return a snapshot of the same files, to see what the checks would say of other facts or settings."""
        return Snapshot(
            parsed,
            self.reader,
            settings,
            self._repository,
            self._histories,
            self.left_behind,
            described=self._described,
        )

    def ref(self, document: Document, entry: Entry) -> EntryRef:
        """Return an entry of this root in the form that edits take."""
        return EntryRef(self.parsed, self.reader, document, entry)

    def refs(self, document: Document) -> list[EntryRef]:
        """Return all the entries of a file in the form that edits take."""
        return [self.ref(document, entry) for entry in document.entries]

    def text_of(self, path: str) -> str:
        """Read a file of this root. It is empty if it cannot be read."""
        return decode_text(self.reader.read(path) or b"")

    def lines_of(self, document: Document) -> list[str]:
        """Return a file's lines, which are kept until it changes."""
        return self.reader.lines_of(document)

    def level_in(self, path: str) -> Level | None:
        """Return `info` for a file that may be a sample or about another project, and else leave it to the check."""
        return Level.INFO if path in self._borrowed_paths else None

    @cached_property
    def _borrowed_paths(self) -> set[str]:
        return {document.path for document in self.parsed.documents if document.is_often_borrowed}

    def level_of_link(self, document: Document) -> Level | None:
        """Like `level_in`, for a link. That of a user-wide skill may mean a file of whichever project it is used in."""
        is_user_wide_skill = document.role == "procedure" and self.root.boundary is None
        return Level.INFO if is_user_wide_skill else self.level_in(document.path)

    @cached_property
    def agents(self) -> list[str]:
        """The agents in use that may load this root. With no sign of any, as in CI, those with their own files here."""
        return self.parsed.loading.in_use(self.settings.values.agents)

    @property
    def loads(self) -> list[Load]:
        """What each agent in use loads at every start."""
        return [load for agent in self.agents if (load := self.parsed.loading.load(agent))]

    @cached_property
    def present_documents(self) -> list[Document]:
        """The files that speak of how things are now, and so can go out of date."""
        settings = self.settings.values
        return [document for document in self.parsed.live_documents() if freshness_matters(document, settings)]

    @cached_property
    def ages(self) -> FileAges:
        """When the root's files last changed."""
        return FileAges(self.reader, self._repository, self._histories)

    def age_of(self, document: Document) -> Age:
        """Return when a file was last known to hold: by its own date, or else by its last change."""
        own = own_age(document.entries[0]) if document.entries else None
        return own or self.ages.changed(document)

    def changes_since(self, document: Document, age: Age) -> named_paths.PathChanges:
        """Return the commits that have touched the paths that a file names, since one of its ages."""
        return named_paths.changes_since(self.ages, document, age)

    def files_changed_since(self, document: Document, day: date) -> int:
        """Return how many files in a document's folder, or below it, have been committed since a day."""
        return named_paths.files_changed_since(self.ages, document, day)

    @cached_property
    def claims(self) -> RootClaims:
        """What the files that speak of the present, and the memories, say about the project's repository."""
        memories = [document for document in self.parsed.live_documents() if document.role == "memory"]
        documents = {document.path: document for document in (*self.present_documents, *memories)}
        return RootClaims(self.reader, list(documents.values()), self._described, self._histories)

    @cached_property
    def graph(self) -> Graph:
        """Which files link to which."""
        return graph_of(self.parsed, self.reader)

    @cached_property
    def broken_links(self) -> list[BrokenLink]:
        """The links that lead to nothing, less those whose target is not expected in this checkout."""
        broken = self.graph.broken
        excused = self._not_expected({link.looked_for for link in broken if link.looked_for})
        return [link for link in broken if link.looked_for not in excused]

    def _not_expected(self, paths: set[str]) -> set[str]:
        """Return those paths that git ignores, or that are in a submodule or outside a sparse checkout."""
        repository = self._repository
        if repository is None:
            return set()
        names = {path: name for path in paths if (name := repository.relative(path))}
        if not names or not (history := self.ages.history):
            return set()
        excused = {name for name in names.values() if history.submodule_of(name)}
        if repository.is_sparse():
            excused |= history.tree.keys() & names.values()
        excused |= self._histories.git.ignored(repository, set(names.values()) - excused)
        return {path for path, name in names.items() if name in excused}

    def groups_in(self, document: Document) -> list[Group]:
        """Return the groups of a file's entries that seem to be about one thing, if its format merges entries."""
        return overlaps.groups_in_file(document, self.reader, self.traits) if self._can_merge_in(document) else []

    def _can_merge_in(self, document: Document) -> bool:
        return self.traits.merges_entries and document.role == "entries" and not document.is_archive

    def ungrouped(self) -> list[overlaps.Ungrouped]:
        """Return the files and folders that have no groups only because they are too large to compare."""
        return list(overlaps.too_large(self.parsed, filter(self._can_merge_in, self.parsed.documents)))

    @cached_property
    def groups_of_files(self) -> list[Group]:
        """The groups of memories that say much the same."""
        return overlaps.groups_of_files(self.parsed, self.reader)
