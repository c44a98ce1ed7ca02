"""What agents load by themselves: instruction files with their imports, rules, and memory."""

import os
from collections.abc import Iterator
from pathlib import Path

from fusty.formats import markdown
from fusty.formats.agent import layout, loading, parsing
from fusty.formats.agent.collection import Collection
from fusty.formats.agent.loading import Cut, Load
from fusty.model import Document, Root
from fusty.reading.reader import Reader, Reading
from fusty.reading.search_folder import Site


class AgentReading(Reading, frozen=True, kw_only=True):
    loads: list[Load]
    cuts: list[Cut]
    installed: frozenset[str]  # the agents with a folder in the person's home
    shadowed: tuple[str, str] | None  # an AGENTS.md, and the CLAUDE.md that hides it


def find(site: Site) -> Iterator[Root]:
    if layout.project_files(site.reader):
        yield site.root("", "agent")
    if places := site.around.places:
        folder = layout.memory_folder(places, site.around.main_checkout(site.path))
        if site.reader.is_folder(str(folder)):
            yield memory_root(folder, site.reader.root.project)


def memory_root(folder: Path, project: Path) -> Root:
    return Root(folder, "agent", project, None, style="memory")


def read(reader: Reader) -> Reading:
    root = reader.root
    files = Collection(reader, layout.files_of(reader))
    loads, cuts = loading.at_start(files), loading.cuts(files)
    places = reader.around.places
    installed = [name for name, folder in places.agents.items() if folder.is_dir()] if places else []
    archives: list[Document] = []
    for path in reader.walk(layout.archive_folder(root), (".md", ".mdc")):
        parser = parsing.archived if os.path.basename(path).startswith(layout.SECTIONS_PREFIX) else markdown.archived
        archives += reader.documents([path], parser)
    loaded = {document.path for document in files.documents}
    pages = [path for path in reader.walk(layout.topic_folder(root), deep=False) if path not in loaded]
    return AgentReading(
        root=root,
        documents=[*files.documents, *reader.documents(pages, markdown.page), *archives],
        counts={"files": len(files.documents), "lines": sum(document.lines for document in files.documents)},
        loads=loads,
        cuts=cuts,
        installed=frozenset(installed),
        shadowed=loading.shadowed(files),
    )
