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
from fusty.agents.skill_folders import SKILL_FILE
from fusty.formats.agent import layout, procedures
from fusty.formats.base import FileNames, Format, LeftBehindRoot, Traits
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Root
from fusty.reading.reader import Parser, Reader, Surroundings
from fusty.reading.search_folder import SearchFolder
from fusty.system.locations import Locations

if TYPE_CHECKING:
    from fusty.formats.editor import Editor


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
        if (
            layout.project_files(search.reader)
            or layout.side_file_paths(search.reader)
            or procedures.paths_in(search.reader)
        ):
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
        from fusty.formats.agent import files

        return files.parser_for(root, path)

    def read(self, reader: Reader) -> ParsedRoot:
        from fusty.formats.agent import reading

        return reading.read(self, reader)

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
