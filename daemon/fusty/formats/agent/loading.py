"""Asking the agents what they make of a root."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from fusty.agents import AGENTS
from fusty.agents.base import MEMORY_INDEX, Agent
from fusty.agents.context import Context, ContextFile, Kind
from fusty.agents.loading import Loading
from fusty.agents.start import Start
from fusty.formats.agent import layout
from fusty.model import Document, Root
from fusty.reading.reader import Reader


class RootContexts:
    """The contexts of the agents that may load a root, each worked out at most once."""

    def __init__(self, reader: Reader, paths: list[str]) -> None:
        self._reader = reader
        self._start = Start(reader.root.path, reader)
        self._owner = _owner_of(reader.root)
        locations = reader.surroundings.locations
        self._installed = frozenset(
            name for name, agent in AGENTS.items() if locations and agent.is_installed(locations)
        )
        with_files = [self._owner] if self._owner else [a for a in AGENTS.values() if a.has_own_files(paths)]
        self._with_own_files = frozenset(agent.name for agent in with_files)
        self._agents = (self._owner.name,) if self._owner else tuple(AGENTS)
        self._context = cache(self._work_out)

    def _work_out(self, name: str) -> Context:
        agent = AGENTS[name]
        root = self._reader.root
        if name not in self._agents:
            return Context(name, [])
        if not self._owner and not root.variant:
            return agent.context(self._start)
        if root.variant == name:
            return agent.user_context(self._start)
        builder = agent.builder(self._start)
        if self._owner:
            agent.add_memory_index(builder, root.path / MEMORY_INDEX)
        elif locations := self._start.locations:  # the root is the folder that agents share
            agent.add_user_files(builder, agent.folder(locations))
            if agent.skills:
                agent.skills.add_skills(builder)
        return builder.finish()

    def _limited_files(self, name: str) -> list[ContextFile]:
        context = self._context(name)
        return (
            context.files
            if self._owner or self._reader.root.variant
            else AGENTS[name].limited_files(context, self._start)
        )

    def files_in_root(self) -> dict[str, Kind]:
        """Return the root's files that its likely agents load, or were meant to, by whatever way."""
        root = self._reader.root
        if root.variant in AGENTS:
            return self._imported_by_user_files()
        if root.file or root.variant:
            return {}
        likely = [name for name in AGENTS if name in self._installed or name in self._with_own_files]
        files = [file for name in likely for file in self._context(name).files]
        inside = [file for file in files if file.path.is_relative_to(root.path)]
        return {str(file.path.relative_to(root.path)): file.kind for file in inside}

    def _imported_by_user_files(self) -> dict[str, Kind]:
        """Return what the person's user-wide files import, which may lie anywhere, as among their dotfiles."""
        root = self._reader.root
        imported = (file for file in self._context(root.variant).files if file.kind is Kind.IMPORT)
        return {os.path.relpath(file.path, root.path): file.kind for file in imported}

    def loading(self, documents: Iterable[Document]) -> Loading:
        """Return what the agents make of the root's files."""
        reader = self._reader
        return Loading(
            agents=self._agents,
            installed=self._installed,
            with_own_files=self._with_own_files,
            paths={Path(os.path.realpath(reader.absolute(document.path))): document.path for document in documents},
            excluded=self._is_excluded,
            context=self._context,
            limited_files=self._limited_files,
        )

    def _is_excluded(self, path: Path) -> bool:
        top = self._reader.root.path
        return path.is_relative_to(top) and not self._reader.wanted(str(path.relative_to(top)))


def _owner_of(root: Root) -> Agent | None:
    """Return the one agent that reads a root. An index that was named by itself is the first's that keeps memory."""
    if root.file == MEMORY_INDEX and not root.variant:
        return next(agent for agent in AGENTS.values() if agent.memory)
    return layout.memory_owner(root) or AGENTS.get(root.variant)
