"""What the agents make of one root, in that root's own paths. Each agent is asked when a check first wants to know."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from msgspec import Struct

from fusty.agents.context import Context, ContextFile, Cut
from fusty.model import Document


class Statement(Struct, frozen=True, gc=False):
    """A line that says enough for a repeat of it to be worth reporting."""

    checksum: int  # of its words
    line: int


class InstructionFile(Document, frozen=True, kw_only=True, gc=False):
    """An instruction file, a rule or a memory index."""

    statements: tuple[Statement, ...] = ()


class Load(Struct, frozen=True):
    """What one agent loads at every start."""

    agent: str
    files: dict[str, int]  # characters, by path in the root
    elsewhere: int = 0  # characters from user-wide files, memory and folders above

    @property
    def total(self) -> int:
        """All the characters, from this root and from elsewhere."""
        return sum(self.files.values()) + self.elsewhere


class FileCut(Struct, frozen=True):
    """Where one agent stops reading one of a root's files."""

    agent: str
    path: str
    cut: Cut


class Loading(Struct, frozen=True, kw_only=True):
    """What the agents make of one root. It is empty for a root that no agent loads by itself."""

    agents: tuple[str, ...] = ()  # those that may load some of it
    installed: frozenset[str] = frozenset()  # the agents with a folder in the person's home
    with_own_files: frozenset[str] = frozenset()  # those that some of its files are written for
    paths: Mapping[Path, str] = {}  # the root's name for each of its files, by real path
    excluded: Callable[[Path], bool] = lambda path: False
    context: Callable[[str], Context] = lambda agent: Context(agent, [])  # of a start at the top of the root
    limited_files: Callable[[str], list[ContextFile]] = lambda agent: []  # wherever in the root it is started

    def in_use(self, chosen: Collection[str]) -> list[str]:
        """Return the agents that the settings choose, or else those installed, or else those with files here."""
        names = chosen or self.installed or self.with_own_files
        return [name for name in self.agents if name in names]

    def files(self, agent: str) -> list[tuple[str, ContextFile]]:
        """Return what an agent makes of each of the root's own files, with the root's name for it."""
        files = self.context(agent).files
        return [(self.paths[file.real_path], file) for file in files if file.real_path in self.paths]

    def load(self, agent: str) -> Load | None:
        """Return what an agent loads at every start, if any of that is from this root."""
        sizes = {}
        elsewhere = 0
        for file in self.context(agent).at_start():
            if path := self.paths.get(file.real_path):
                sizes[path] = file.characters
            elif not self.excluded(file.path):
                elsewhere += file.characters
        return Load(agent, sizes, elsewhere) if sizes else None

    def cuts(self, agent: str) -> list[FileCut]:
        """Return how near the root's files are to the points at which an agent stops reading."""
        files = [file for file in self.limited_files(agent) if file.real_path in self.paths]
        return [FileCut(agent, self.paths[file.real_path], file.cut) for file in files if file.cut]
