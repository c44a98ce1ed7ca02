"""What agents load by themselves: instruction files with their imports, rules, and memory."""

import os
from collections.abc import Iterator
from pathlib import Path

from fusty.formats import markdown
from fusty.formats.agent import layout, loading, parsing
from fusty.formats.agent.collection import Collection
from fusty.formats.agent.loading import Cut, Load
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Root
from fusty.reading.reader import Reader
from fusty.reading.search_folder import SearchFolder


class AgentRoot(ParsedRoot, frozen=True, kw_only=True):
    loads: list[Load]
    cuts: list[Cut]
    installed: frozenset[str]  # the agents with a folder in the person's home
    shadowed: tuple[str, str] | None  # an AGENTS.md, and the CLAUDE.md that hides it


def find(search: SearchFolder) -> Iterator[Root]:
    if layout.project_files(search.reader):
        yield search.root("", "agent")
    if locations := search.surroundings.locations:
        folder = layout.memory_folder(locations, search.surroundings.main_checkout(search.path))
        if search.reader.is_folder(str(folder)):
            yield memory_root(folder, search.reader.root.project)


def memory_root(folder: Path, project: Path) -> Root:
    return Root(folder, "agent", project, None, variant="memory")


def read(reader: Reader) -> ParsedRoot:
    root = reader.root
    files = Collection(reader, layout.files_of(reader))
    loads, cuts = loading.at_start(files), loading.cuts(files)
    locations = reader.surroundings.locations
    installed = [name for name, folder in locations.agents.items() if folder.is_dir()] if locations else []
    archives: list[Document] = []
    for path in reader.walk(layout.archive_folder(root), (".md", ".mdc")):
        parser = parsing.archived if os.path.basename(path).startswith(layout.SECTIONS_PREFIX) else markdown.archived
        archives += reader.documents([path], parser)
    loaded = {document.path for document in files.documents}
    pages = [path for path in reader.walk(layout.topic_folder(root), deep=False) if path not in loaded]
    return AgentRoot(
        root=root,
        documents=[*files.documents, *reader.documents(pages, markdown.page), *archives],
        counts={"files": len(files.documents), "lines": sum(document.lines for document in files.documents)},
        loads=loads,
        cuts=cuts,
        installed=frozenset(installed),
        shadowed=loading.shadowed(files),
    )
