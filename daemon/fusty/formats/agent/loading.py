"""What each agent loads at every start, and what it silently leaves out."""

import os
import re
from collections.abc import Iterator
from posixpath import basename, dirname

from msgspec import Struct

from fusty.formats.agent import layout
from fusty.formats.agent.collection import Collection
from fusty.formats.agent.parsing import MEMORY_CHARACTERS, MEMORY_LINES, Instructions
from fusty.model import Root
from fusty.reading.reader import Reader

_IMPORT_DEPTH = 4
_CLAUDE_MOST_BYTES = 4 * 1024 * 1024
_CODEX_BYTES = 32_768


class Load(Struct, frozen=True):
    agent: str
    files: dict[str, int]  # characters, by path in the root
    elsewhere: int = 0  # characters from user-wide files, memory and folders above

    @property
    def total(self) -> int:
        return sum(self.files.values()) + self.elsewhere


class Cut(Struct, frozen=True):
    """How near a file is to where an agent stops reading."""

    agent: str
    path: str
    size: int
    limit: int
    unit: str
    line: int = 0  # the first one lost; 0 while all of it fits
    why: str = ""


def at_start(files: Collection) -> list[Load]:
    root = files.reader.root
    if root.variant == "memory":
        index = files.get(layout.MEMORY_INDEX)
        return [Load("claude", {index.path: min(index.characters, MEMORY_CHARACTERS)})] if index else []
    agents = [root.variant] if root.variant else ["claude", "codex", "gemini", "cursor", "copilot", "kiro", "cline"]
    loads = []
    for agent in agents:
        loaded = {document.path: document.characters for document, _ in _loaded(files, agent)}
        if agent == "codex" and not root.variant:
            loaded = {path: min(size, _codex_limit(files.reader)[0]) for path, size in loaded.items()}
        if loaded:
            loads.append(Load(agent, loaded, 0 if root.variant else _elsewhere(files.reader, agent)))
    return loads


def _first(files: Collection, *paths: str) -> list[Instructions]:
    return list(filter(None, map(files.get, paths)))[:1]


def _agents_file(files: Collection, folder: str = "") -> list[Instructions]:
    return _first(files, os.path.join(folder, "AGENTS.override.md"), os.path.join(folder, "AGENTS.md"))


def _starting_points(files: Collection, agent: str) -> list[Instructions]:
    if agent == "codex":
        return _agents_file(files)
    if agent == "gemini":
        return _first(files, "GEMINI.md")
    folders = tuple(f"{folder}/" for folder, owner in layout.RULE_FOLDERS.items() if owner == agent)
    singles = [path for path, owner in layout.SINGLE_FILES.items() if owner == agent]
    rules = [path for path in files.paths if path.startswith((*folders, "rules/")) or path in singles]
    found = [document for document in map(files.get, rules) if document and document.always]
    if agent != "claude":
        return found + (_first(files, "AGENTS.md") if found else [])
    own = list(filter(None, map(files.get, layout.CLAUDE_FILES)))
    return (own or _first(files, "AGENTS.md")) + found


def _loaded(files: Collection, agent: str) -> list[tuple[Instructions, int]]:
    """Each file with the number of imports that lead to it."""
    found = {document.path: (document, 0) for document in _starting_points(files, agent)}
    pending = list(found.values()) if agent in ("claude", "gemini") else []
    for document, depth in pending:
        for _, target in files.imports.get(document.path, ()):
            if target.path not in found and depth < _IMPORT_DEPTH:
                found[target.path] = (target, depth + 1)
                pending.append(found[target.path])
    return [pair for pair in found.values() if agent != "claude" or pair[0].size <= _CLAUDE_MOST_BYTES]


def _elsewhere(reader: Reader, agent: str) -> int:
    root, locations = reader.root, reader.surroundings.locations
    others = []
    if locations and agent in ("claude", "codex", "gemini"):
        others.append(layout.user_root(locations, agent))
    if locations and agent == "claude":
        folder = layout.memory_folder(locations, reader.surroundings.main_checkout(root.path))
        others.append(Root(folder, "agent", root.project, None, layout.MEMORY_INDEX, "memory"))
    above = [folder for folder in root.path.parents if root.boundary and folder.is_relative_to(root.boundary)]
    others += [Root(folder, "agent", folder, root.boundary, variant=agent) for folder in above]
    total = 0
    for other in others:
        outer = Reader(other, reader.cache, reader.surroundings)
        paths = (
            layout.files_of(outer) if other.boundary is None else list(filter(outer.exists, layout.INSTRUCTION_NAMES))
        )
        total += sum(load.total for load in at_start(Collection(outer, paths)))
    return total


def cuts(files: Collection) -> list[Cut]:
    found = [*_memory_cuts(files), *_claude_cuts(files)]
    return found if files.reader.root.variant else [*found, *_codex_cuts(files)]


def _memory_cuts(files: Collection) -> Iterator[Cut]:
    for document in files.documents:
        if isinstance(document, Instructions) and document.role == "memory":
            by_lines = (document.loaded_lines, MEMORY_LINES, "lines")
            by_characters = (document.characters, MEMORY_CHARACTERS, "characters")
            size, limit, unit = max(by_lines, by_characters, key=lambda measure: measure[0] / measure[1])
            yield Cut("claude", document.path, size, limit, unit, document.first_lost)


def _claude_cuts(files: Collection) -> Iterator[Cut]:
    if files.reader.root.variant not in ("", "claude"):
        return
    for document in _starting_points(files, "claude"):
        if document.size > _CLAUDE_MOST_BYTES:
            yield Cut("claude", document.path, document.size, _CLAUDE_MOST_BYTES, "bytes", 1)
    loaded = _loaded(files, "claude")
    paths = {document.path for document, _ in loaded}
    for document, depth in loaded:
        for link, target in files.imports.get(document.path, ()):
            if depth == _IMPORT_DEPTH and target.path not in paths:
                why = f"{document.path}:{link.line} imports it"
                yield Cut("claude", target.path, depth + 1, _IMPORT_DEPTH, "imports deep", 1, why)


def _codex_limit(reader: Reader) -> tuple[int, str]:
    locations = reader.surroundings.locations
    personal = Reader(layout.user_root(locations, "codex"), reader.cache, reader.surroundings) if locations else None
    for source, path in ((reader, ".codex/config.toml"), (personal, "config.toml")):
        if source and source.inside(path) and (limit := source.parse(path, _configured_limit)):
            return limit, f"project_doc_max_bytes in {source.absolute(path)}"
    return _CODEX_BYTES, "Codex's default project_doc_max_bytes"


def _configured_limit(path: str, text: str) -> int:
    match = re.search(r"^[ \t]*project_doc_max_bytes[ \t]*=[ \t]*(\d[\d_]{0,15})", text, re.MULTILINE)
    return int(match[1].replace("_", "")) if match else 0


def _codex_cuts(files: Collection) -> Iterator[Cut]:
    """Codex joins the files from the top of the project down to its working folder, under one limit."""
    folders = sorted({dirname(path) for path in files.paths if basename(path).startswith("AGENTS.")})
    if not folders:
        return
    limit, source = _codex_limit(files.reader)
    for folder in folders:
        chain = [
            document
            for outer in folders
            if not outer or f"{folder}/".startswith(f"{outer}/")
            for document in _agents_file(files, outer)
        ]
        if not chain or not _agents_file(files, folder):
            continue
        last, before = chain[-1], sum(document.size for document in chain[:-1])
        if before > limit:
            continue  # the file above is already reported, and fixing it comes first
        over = before + last.size > limit
        line = (files.reader.read(last.path) or b"")[: limit - before].count(b"\n") + 1 if over else 0
        why = f"{' + '.join(document.path for document in chain)}; {source}"
        if over or before < 0.9 * limit:
            yield Cut("codex", last.path, before + last.size, limit, "bytes", line, why)


def shadowed(files: Collection) -> tuple[str, str] | None:
    agents, claude = files.get("AGENTS.md"), _first(files, *layout.CLAUDE_FILES)
    if not agents or not claude or any(document is agents for document, _ in _loaded(files, "claude")):
        return None
    return (agents.path, claude[0].path) if agents.digest != claude[0].digest else None
