"""What the history remembers of a root, and of each version of its files."""

from enum import StrEnum, auto

from msgspec import Struct

from fusty.model import Root


class Cause(StrEnum):
    """How a version came to be."""

    FIRST = auto()  # it was there when fusty first looked, so it is no change
    EDIT = auto()  # a person or an agent wrote it
    FUSTY = auto()
    GIT = auto()  # a pull, a merge or the like brought it in
    SWITCH = auto()  # git swapped it in: another branch, a stash, or a merge that is under way


class Version(Struct, kw_only=True):
    """A file as fusty once read it. Its fields are the columns of the `versions` table, in order."""

    id: int = 0
    root: int
    path: str
    at: float
    digest: str  # empty if the file has gone, or is no longer text
    mode: int = 0  # 0 if it is not known
    parent: int = 0  # the version that it replaced, which may have expired since
    cause: Cause = Cause.EDIT
    until: float | None = None  # when it was replaced, or its file left the root
    kept: bool = True  # whether there was room for its bytes
    judged: bool = False  # whether it has been compared with its parent, which also settles its cause
    written: int = 0  # the characters in its lines that its parent did not have
    own_change: float = 0  # when fusty announced the write that made it
    reviewed: bool = False


class RootState(Struct, frozen=True):
    """A root and its repository when its versions were last judged."""

    root: Root
    at: float  # by the real clock, for comparing with the times of files
    head: str = ""
    device: int = 0
    # While a merge, a rebase or the like is under way: HEAD, and the commits that it is bringing in.
    merging: tuple[str, ...] = ()
    managed: tuple[str, ...] = ()  # as `ParsedRoot.managed`, which forgets a skill once it is uninstalled


class TrackedRoot(Struct):
    """A root of which the history has versions."""

    id: int
    scope: str  # the scope's key
    state: RootState

    @property
    def root(self) -> Root:
        """The root, as it was last found."""
        return self.state.root
