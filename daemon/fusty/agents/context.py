"""The values in which an agent says what it loads, and what it silently leaves out."""

from enum import StrEnum, auto
from pathlib import Path

from msgspec import Struct

# From this share of a limit on, a file counts as near it.
NEAR_LIMIT = 0.9


class Loaded(StrEnum):
    """When a file reaches the model."""

    START = "start"
    ON_DEMAND = "on-demand"
    NEVER = "never"


class Kind(StrEnum):
    """What a file is to the agent."""

    INSTRUCTIONS = auto()
    RULE = auto()
    IMPORT = auto()
    MEMORY = auto()
    SKILL = auto()


class Flaw(StrEnum):
    """Why a file that was meant to load does not, or is offered to the model badly."""

    MISNAMED = auto()
    MISPLACED = auto()
    LINKED = auto()
    BYTE_ORDER_MARK = auto()
    NO_HEADER = auto()
    HEADER_NOT_FIRST = auto()
    HEADER_NOT_CLOSED = auto()
    INVALID_HEADER = auto()
    UNQUOTED_COLON = auto()
    UNQUOTED_HASH = auto()
    NO_NAME = auto()
    NO_DESCRIPTION = auto()
    LONG_NAME = auto()
    LONG_DESCRIPTION = auto()
    MANUAL = auto()  # it loads only when the person asks for it
    OVER_BUDGET = auto()  # there are more skills than the agent lists

    @property
    def may_be_meant(self) -> bool:
        """Whether a person may well have it so on purpose."""
        return self in (Flaw.MANUAL, Flaw.OVER_BUDGET)


class LimitSetting(Struct, frozen=True):
    """Where a limit can be raised: a key at the top of one of the agent's TOML files."""

    file: Path
    key: str


class Cut(Struct, frozen=True, kw_only=True):
    """How near a file is to where an agent stops reading."""

    size: int
    limit: int
    unit: str
    first_lost_line: int = 0  # 0 while all of it fits
    why: str = ""
    setting: LimitSetting | None = None


class ContextFile(Struct, frozen=True, kw_only=True):
    """What one agent makes of one file."""

    path: Path  # absolute, and as the agent finds it
    real_path: Path  # with its links followed
    kind: Kind
    loaded: Loaded
    why: str  # a phrase in lower case
    characters: int  # those that reach the model once it is loaded
    cut: Cut | None = None
    hidden_by: Path | None = None  # the file that is read in its place
    flaw: Flaw | None = None
    right_path: Path | None = None  # where it would load, if it is misnamed or misplaced
    missing_line: str = ""  # what its front matter must gain too, for it to load by itself at `right_path`
    globs: tuple[str, ...] = ()  # of the paths for which it loads, from `globs_folder`
    globs_folder: Path | None = None
    listed_characters: int = 0  # of a skill: its name and description, which are sent at the start

    @property
    def cut_at_line(self) -> int | None:
        """The first line that is lost in whole or in part, of a file that does load."""
        if self.cut and self.loaded is not Loaded.NEVER:
            return self.cut.first_lost_line or None
        return None


class BadSettings(Struct, frozen=True):
    """An agent's settings file that does not parse, so that its defaults are assumed."""

    path: Path
    cause: str


class Context(Struct, frozen=True):
    """All that one agent loads when it is started in one folder, in order, and what it passes over."""

    agent: str
    files: list[ContextFile]
    bad_settings: list[BadSettings] = []

    def at_start(self) -> list[ContextFile]:
        """Return the files that are sent with the first prompt."""
        return [file for file in self.files if file.loaded is Loaded.START]

    @property
    def characters(self) -> int:
        """How much of these files is sent with the first prompt."""
        return sum(file.characters for file in self.at_start())
