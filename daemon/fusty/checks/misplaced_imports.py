"""For `broken-link`: imports of a file that exists, written from a folder in which the agent does not look."""

import os
from collections.abc import Iterator
from pathlib import Path
from posixpath import dirname

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.agents.context import Kind, Loaded
from fusty.evidence.links import import_from
from fusty.evidence.snapshot import Snapshot
from fusty.model import Document, Link


class MisplacedImport(Struct, frozen=True, kw_only=True):
    """All of one file's imports of one target, which an agent in use does not find."""

    document: Document
    links: list[Link]
    agent: str
    looked_for: str
    right_target: str  # empty if no one spelling serves every agent


def misplaced_imports(snapshot: Snapshot) -> Iterator[MisplacedImport]:
    """Yield the imports that lead to nothing as written, and to a Markdown file from the top of the project."""
    follows_imports = snapshot.parsed.link_rules.follows_imports
    if follows_imports is None:
        return
    for document in snapshot.parsed.live_documents():
        by_target: dict[str, list[Link]] = {}
        for link in document.links:
            if link.kind == "import" and link.target.lower().endswith(".md") and link.target[0] not in "/~":
                by_target.setdefault(link.target, []).append(link)
        for links in by_target.values() if follows_imports(document.path) else ():
            if misplaced := _judge(snapshot, document, links):
                yield misplaced


def _judge(snapshot: Snapshot, document: Document, links: list[Link]) -> MisplacedImport | None:
    reader = snapshot.reader
    target = links[0].target
    looked_for = import_from(reader, document.path, target)
    if not reader.inside(looked_for) or reader.cache.glance(reader.absolute(looked_for)):
        return None
    places = (reader.absolute(os.path.join(folder, target)) for folder in (dirname(document.path), ""))
    meant = next((place for place in places if reader.inside(place) and reader.cache.glance(place)), None)
    if meant is None:
        return None
    importer = Path(os.path.realpath(reader.absolute(document.path)))
    real_meant = Path(os.path.realpath(meant))
    agent = next((agent for agent in snapshot.agents if _misses(snapshot, agent, importer, real_meant)), None)
    if agent is None:
        return None
    right_target = os.path.relpath(real_meant, importer.parent)
    # Agents disagree on where the imports of a linked file start.
    is_disputed = os.path.islink(reader.absolute(document.path)) and len(_importing(snapshot, importer)) > 1
    return MisplacedImport(
        document=document,
        links=links,
        agent=agent,
        looked_for=looked_for,
        right_target="" if is_disputed or " " in right_target + target else right_target,
    )


def _importing(snapshot: Snapshot, importer: Path) -> list[str]:
    """Return the agents in use that load a file as instructions, and follow imports."""
    loading = snapshot.parsed.loading
    return [
        agent
        for agent in snapshot.agents
        if AGENTS[agent].import_depth
        for file in loading.context(agent).files
        if file.real_path == importer and file.loaded is not Loaded.NEVER and file.kind not in (Kind.SKILL, Kind.MEMORY)
    ]


def _misses(snapshot: Snapshot, agent: str, importer: Path, meant: Path) -> bool:
    """Whether an agent follows a file's imports, and gets the file that was meant in no other way."""
    files = snapshot.parsed.loading.context(agent).files
    gets_it = any(file.real_path == meant and file.loaded is not Loaded.NEVER for file in files)
    return not gets_it and agent in _importing(snapshot, importer)
