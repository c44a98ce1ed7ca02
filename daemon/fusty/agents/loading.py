"""The values in which agents describe what they load, and what they silently leave out."""

from typing import Protocol

from msgspec import Struct, field

from fusty.model import Document, Link
from fusty.reading.reader import Reader
from fusty.text.fields import Fields

# From this share of a limit on, a file counts as near it.
NEAR_LIMIT = 0.9


class Statement(Struct, frozen=True, gc=False):
    """A line that says enough for a repeat of it to be worth reporting."""

    checksum: int  # of its words
    line: int


class RunningSize(Struct, frozen=True, gc=False):
    """How many characters of a file have been loaded by the end of a line."""

    line: int
    characters: int


class InstructionFile(Document, frozen=True, kw_only=True, gc=False):
    """An instruction file, a rule or a memory index, measured the way agents measure it."""

    characters: int = 0  # as loaded: without front matter and comments, in UTF-16 units
    front_matter: Fields = field(default_factory=Fields)
    statements: tuple[Statement, ...] = ()
    running_sizes: tuple[RunningSize, ...] = ()  # for each line that is loaded; kept only for a memory index


class Import(Struct, frozen=True):
    """An `@file` import that leads to a file."""

    link: Link
    target: InstructionFile


class InstructionFiles(Protocol):
    """The files of one root, from which an agent picks what it loads."""

    reader: Reader
    paths: list[str]  # those that agents find by themselves, as opposed to by an import
    documents: list[Document]  # the files at those paths, and all that they import

    @property
    def is_project(self) -> bool:
        """Whether these are a project's own files, as opposed to user-wide ones or memory."""

    def existing(self, *paths: str) -> list[InstructionFile]:
        """Return the files at those of these paths that have one."""

    def imports_of(self, file: InstructionFile) -> list[Import]:
        """Return what a file imports, in order."""


class LoadedFile(Struct, frozen=True):
    """A file that an agent loads, with the number of imports that lead to it."""

    file: InstructionFile
    depth: int


class Load(Struct, frozen=True):
    """What one agent loads at every start."""

    agent: str
    files: dict[str, int]  # characters, by path in the root
    elsewhere: int = 0  # characters from user-wide files, memory and folders above

    @property
    def total(self) -> int:
        """All the characters, from this root and from elsewhere."""
        return sum(self.files.values()) + self.elsewhere


class Cut(Struct, frozen=True, kw_only=True):
    """How near a file is to where an agent stops reading."""

    agent: str
    path: str
    size: int
    limit: int
    unit: str
    first_lost_line: int = 0  # 0 while all of it fits
    why: str = ""


class ShadowedFile(Struct, frozen=True, kw_only=True):
    """A file that an agent ignores because another one exists."""

    agent: str
    path: str
    hidden_by: str


class Loading(Struct, frozen=True, kw_only=True):
    """What the agents make of one root. It is empty for a root that no agent loads by itself."""

    loads: list[Load] = []
    cuts: list[Cut] = []
    shadowed: list[ShadowedFile] = []
    installed: frozenset[str] = frozenset()  # the agents with a folder in the person's home
