"""What agents load by themselves: instruction files with their imports, rules, memory, and skills.

This is how such files are found, read and edited. Each agent's own rules of loading are in `fusty.agents`.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from fusty.agents import AGENTS
from fusty.agents.base import MEMORY_INDEX
from fusty.agents.context import Kind
from fusty.agents.skill_folders import SKILL_FILE
from fusty.formats.agent import layout, procedures
from fusty.formats.agent.files import AgentFiles, parser_for
from fusty.formats.agent.installed import installed_folders
from fusty.formats.agent.loading import RootContexts
from fusty.formats.base import FileNames, Format, LeftBehindRoot, Traits
from fusty.formats.parsed_root import Limit, LinkRules, Measure, ParsedRoot, Trend, Unit
from fusty.formats.shared.topic_links import linked_files
from fusty.model import Document, Root
from fusty.reading.reader import Parser, Reader, Surroundings
from fusty.reading.search_folder import SearchFolder
from fusty.settings.schema import Limits
from fusty.system.locations import Locations
from fusty.text.source import count_lines

if TYPE_CHECKING:
    from fusty.formats.editor import Editor

_MOST_FILES_IN_A_TREND = 50


class AgentRoot(ParsedRoot, frozen=True, kw_only=True):
    """A project's instruction files, an agent's user-wide ones, or its memory of a project."""

    side_files: frozenset[str]  # no agent loads these at its start, so no limit or count takes them in

    def measures(self, limits: Limits) -> Iterator[Measure]:
        limit = Limit(limits.instruction_lines, "limits.instruction_lines")
        for document in self.documents:
            if document.role == "instructions" and document.path not in self.side_files:
                yield Measure(path=document.path, unit=Unit.LINES, value=document.lines, limit=limit, minor=True)
        in_bytes = Limit(limits.file_bytes, "limits.file_bytes")
        for document in self.live_documents():
            # An index has a tighter limit, in what its agent loads.
            if document.role == "memory" and os.path.basename(document.path) != MEMORY_INDEX:
                yield Measure(path=document.path, unit=Unit.BYTES, value=document.size, limit=in_bytes)

    def trends(self, limits: Limits) -> Iterator[Trend]:
        paths = [document.path for document in self.live_documents() if document.path not in self.side_files]
        # The limit is for one file, so it says nothing about the sum of several.
        limit = limits.instruction_lines if len(paths) == 1 else 0
        paths = paths[:_MOST_FILES_IN_A_TREND]
        yield Trend(count_name="lines", label="Lines", limit=limit, paths=paths, count_in=count_lines)

    def mergeable_files(self) -> list[Document]:
        own = (document for document in self.live_documents() if not self.is_managed(document.path))
        return [doc for doc in own if doc.role == "memory" and len(doc.entries) == 1 and doc.entries[0].is_file]

    def memories(self) -> list[Document]:
        if not layout.memory_owner(self.root) or self.root.rewritten_by:
            return []
        return [document for document in self.live_documents() if document.path != MEMORY_INDEX]


class AgentFormat(Format):
    """The files of every agent in `fusty.agents`."""

    name = layout.FORMAT_NAME
    traits = Traits(shares_folder=True, links_outside_are_usual=True, describes_code=True, has_unique_ids=True)

    def file_names(self) -> FileNames:
        names = tuple(layout.instruction_names())
        with_index = (*names, MEMORY_INDEX)
        return FileNames(
            well_known=(*with_index, SKILL_FILE),
            reserved=with_index,
            nested=names,
            nested_folders=tuple(layout.nested_folders()),
            weak_project_marks=names,
            watched_suffixes=(*layout.RULE_SUFFIXES, *procedures.DEFINITION_SUFFIXES),
        )

    def find(self, search: SearchFolder) -> Iterator[Root]:
        if layout.project_files(search.reader) or _side_file_paths(search.reader) or procedures.paths_in(search.reader):
            yield search.root("", self.name)
        locations = search.surroundings.locations
        if not locations:
            return
        checkout = search.surroundings.main_checkout(search.path)
        for agent in AGENTS.values():
            memory = layout.memory_root(agent, locations, checkout, search.reader.root.project)
            if memory and search.reader.is_folder(str(memory.path)):
                yield memory

    def find_global(self, home: Reader, locations: Locations) -> Iterator[Root]:
        for root in _global_roots(locations):
            reader = Reader(root, home.cache, home.surroundings)
            if reader.is_folder("") and (layout.files_of(reader) or procedures.paths_in(reader)):
                yield root

    def find_left_behind(
        self, project: Path, former_project: Path, surroundings: Surroundings
    ) -> Iterator[LeftBehindRoot]:
        locations = surroundings.locations
        if not locations:
            return
        for agent in AGENTS.values():
            old = layout.memory_root(agent, locations, former_project, project)
            new = agent.memory_folder(locations, surroundings.main_checkout(project))
            if old and new and os.path.isdir(old.path):
                yield LeftBehindRoot(root=old, former_project=former_project, destination=new, owner=agent.title)

    def parser_for(self, root: Root, path: str) -> Parser[Document]:
        return parser_for(root, path)

    def read(self, reader: Reader) -> AgentRoot:
        paths = layout.files_of(reader)
        files = AgentFiles(reader, paths)
        procedure_paths = procedures.paths_in(reader)
        contexts = RootContexts(reader, paths + procedure_paths)
        reached = contexts.files_in_root()
        files.add_reached([path for path, kind in reached.items() if kind is not Kind.SKILL])
        procedure_paths += [path for path, kind in reached.items() if kind is Kind.SKILL]
        on_request = procedures.read(reader, procedure_paths, taken=files.documents)
        archives = self.read_files(
            reader, reader.walk(layout.archive_folder(reader.root), layout.RULE_SUFFIXES), Document
        )
        loaded = {document.path for document in files.documents}
        topics = _side_file_paths(reader, paths) + _linked_memories(files)
        side_files = self.read_files(reader, [path for path in topics if path not in loaded], Document)
        return AgentRoot(
            root=reader.root,
            documents=[*files.documents, *side_files, *on_request, *archives],
            managed=_managed(reader, files.documents, on_request),
            counts={"files": len(files.documents), "lines": sum(document.lines for document in files.documents)},
            link_rules=_link_rules(files),
            side_files=frozenset(document.path for document in (*side_files, *on_request)),
            loading=contexts.loading([*files.documents, *on_request]),
        )

    def editor(self) -> "Editor":
        from fusty.formats.agent.editing import AgentEditor

        return AgentEditor()

    def covers(self, root: Root, path: Path) -> bool:
        if layout.is_user_wide(root):  # an agent's own folder has much in it besides these
            folders = (root.path / folder for folder in procedures.folders_of(root))
            return root.path in (path, path.parent) or any(map(path.is_relative_to, folders))
        return super().covers(root, path)

    def memory_elsewhere(self, root: Root, locations: Locations, but: Sequence[Path] = ()) -> list[Root]:
        owner = layout.memory_owner(root)
        if owner is None or root.path == root.project:  # the second is memory for every project
            return []
        # Several projects may share one folder through links.
        folders = {os.path.realpath(folder): folder for folder in owner.memory_folders(locations)}
        of_projects = (owner.memory_folder(locations, project) for project in but)
        for unwanted in (root.path, *but, *filter(None, of_projects)):
            folders.pop(os.path.realpath(unwanted), None)
        return [replace(root, path=folder, project=folder, exclude=()) for folder in folders.values()]

    def rewritten_folders(self, locations: Locations) -> dict[Path, str]:
        return layout.rewritten_stores(locations)

    def is_kept_when_empty(self, root: Root, locations: Locations) -> bool:
        return any(kept.path == root.path for kept in _global_roots(locations))

    def noun_for(self, root: Root, path: str) -> str:
        if layout.is_memory(root, path):
            return "a memory"
        return "a rule" if layout.is_rule(root, path) else procedures.noun_for(root, path)

    def title_of(self, root: Root) -> str:
        return "Instructions" if root.location == root.project else ""


def _global_roots(locations: Locations) -> list[Root]:
    """Return every root that would speak in all projects, whether or not it has any files."""
    # Memory comes first, since the first root that covers a path is the one that a command is taken to mean.
    memory = [root for agent in AGENTS.values() for root in layout.user_memory_roots(agent, locations)]
    own = [layout.user_root(agent, locations) for agent in AGENTS.values()]
    return [*memory, *own, layout.shared_root(locations)]


def _managed(reader: Reader, loaded: list[Document], on_request: list[Document]) -> tuple[str, ...]:
    """Return how the paths begin of those of a root's files that are a tool's to write."""
    if reader.root.rewritten_by:
        return ("",)
    installed = installed_folders(reader, on_request)
    locations = reader.surroundings.locations
    if locations is None or not layout.is_user_wide(reader.root):
        return installed
    # The person may have one agent's instructions import the memory of another.
    stores = tuple(f"{folder}/" for folder in layout.rewritten_stores(locations))
    paths = (document.path for document in loaded)
    return (*installed, *(path for path in paths if os.path.realpath(reader.absolute(path)).startswith(stores)))


def _side_file_paths(reader: Reader, origins: Sequence[str] = ()) -> list[str]:
    """Return the side files at the top of a root, and beside any of these files that lies in a subfolder."""
    beside = filter(None, (layout.topic_folder_beside(reader.root, origin) for origin in origins))
    folders = dict.fromkeys((*layout.topic_folders(reader.root), *beside))
    return [path for folder in folders for path in reader.walk(folder, deep=False)]


def _linked_memories(files: AgentFiles) -> list[str]:
    """Return the files in and below its folder that an index links to, if the root is that index alone."""
    if files.reader.root.file != MEMORY_INDEX:
        return []
    linked = (path for index in files.existing(MEMORY_INDEX) for path, _ in linked_files(index))
    return [path for path in dict.fromkeys(linked) if not path.startswith("../") and files.reader.inside(path)]


def _link_rules(files: AgentFiles) -> LinkRules:
    folders = {os.path.dirname(document.path) for document in files.documents if document.role == "instructions"}
    return LinkRules(
        follows_imports=layout.follows_imports,
        side_folder=layout.topic_folders(files.reader.root)[0],
        origin_folders=tuple(sorted(folders)),
        package_of=layout.package_of,
    )
