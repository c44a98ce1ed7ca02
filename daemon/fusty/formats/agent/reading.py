"""Reading a root of agents' files: those that load, their side files and archives, and the skills."""

import os
from collections.abc import Iterator

from fusty.agents.base import MEMORY_INDEX
from fusty.agents.context import Kind
from fusty.formats.agent import layout, procedures
from fusty.formats.agent.files import AgentFiles
from fusty.formats.agent.installed import installed_folders
from fusty.formats.agent.loading import RootContexts
from fusty.formats.base import Format
from fusty.formats.parsed_root import Limit, LinkRules, Measure, ParsedRoot, Trend, Unit
from fusty.formats.shared.topic_links import linked_files
from fusty.model import Document
from fusty.reading.reader import Reader
from fusty.settings.schema import Limits
from fusty.text.source import count_lines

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


def read(agent_format: Format, reader: Reader) -> AgentRoot:
    """Return all that the root holds, and what each agent loads of it."""
    paths = layout.files_of(reader)
    files = AgentFiles(reader, paths)
    procedure_paths = procedures.paths_in(reader)
    contexts = RootContexts(reader, paths + procedure_paths)
    reached = contexts.files_in_root()
    files.add_reached([path for path, kind in reached.items() if kind is not Kind.SKILL])
    procedure_paths += [path for path, kind in reached.items() if kind is Kind.SKILL]
    on_request = procedures.read(reader, procedure_paths, taken=files.documents)
    archives = agent_format.read_files(
        reader, reader.walk(layout.archive_folder(reader.root), layout.RULE_SUFFIXES), Document
    )
    loaded = {document.path for document in files.documents}
    topics = layout.side_file_paths(reader, paths) + _linked_memories(files)
    side_files = agent_format.read_files(reader, [path for path in topics if path not in loaded], Document)
    return AgentRoot(
        root=reader.root,
        documents=[*files.documents, *side_files, *on_request, *archives],
        managed=_managed(reader, files.documents, on_request),
        counts={"files": len(files.documents), "lines": sum(document.lines for document in files.documents)},
        link_rules=_link_rules(files),
        side_files=frozenset(document.path for document in (*side_files, *on_request)),
        loading=contexts.loading([*files.documents, *on_request]),
    )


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
