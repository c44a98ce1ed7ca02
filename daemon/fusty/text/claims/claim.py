"""What a text can say about its repository."""

from enum import Enum, auto

from msgspec import Struct

# Their first number hardly ever changes, so it is the second that tells versions apart.
LANGUAGES = frozenset({"go", "python", "rust", "php", "ruby", "elixir"})


class PathForm(Enum):
    """How a path is written, which decides what it may be short for and how it can be mended."""

    PLAIN = auto()  # in prose, a code span or a command
    GLOB = auto()  # the folders at the start of a pattern
    TREE = auto()  # put together from the indentation of a directory tree
    LINK = auto()  # the target of an `mdc:` link, which is short for nothing


class PathClaim(Struct, frozen=True, gc=False):
    """That a file or folder exists."""

    line: int
    name: str
    form: PathForm = PathForm.PLAIN
    folder: str = ""  # where a command that names it is run
    tree: int = 0  # the first line of the directory tree that it stands in


class CommandClaim(Struct, frozen=True, gc=False):
    """That a manifest has a script, a target or a recipe."""

    line: int
    name: str
    runner: str  # the program, such as `npm` or `make`
    folder: str = ""  # where it is run
    in_workspace: bool = False  # an option says which packages it is run in
    is_shorthand: bool = False  # a package manager is given it without the word `run`
    package: str = ""  # the name or folder of the workspace package that it is run in, if it gives just one


class SymbolClaim(Struct, frozen=True, gc=False):
    """That the code has an identifier or an environment variable."""

    line: int
    name: str


class VersionClaim(Struct, frozen=True, gc=False):
    """That a tool or a dependency has a version."""

    line: int
    name: str  # as it is written, without the version
    written: str  # the version, as it is written
    version: tuple[int, ...]
    or_later: bool = False


class Claims(Struct, frozen=True):
    """All that one text says about its repository as it is now."""

    paths: tuple[PathClaim, ...] = ()
    commands: tuple[CommandClaim, ...] = ()
    symbols: tuple[SymbolClaim, ...] = ()
    versions: tuple[VersionClaim, ...] = ()
