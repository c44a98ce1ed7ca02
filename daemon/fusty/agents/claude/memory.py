"""Where Claude Code keeps its memory of a project, and how much of the index it reads."""

import os
import string
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.agents.builder import ContextBuilder
from fusty.agents.claude.reading import sent_lines
from fusty.agents.claude.settings import LOCAL_SETTINGS, USER_SETTINGS, local_settings_may_be_tracked, parse_settings
from fusty.agents.context import Cut, Kind, Loaded
from fusty.agents.measuring import length
from fusty.reading.reader import MAX_FILE_BYTES
from fusty.system.locations import Locations

FOLDER_SETTING = "autoMemoryDirectory"

_INDEX_LINES = 200
_INDEX_CHARACTERS = 25_000
_LONGEST_FOLDER_NAME = 200
_BASE_36 = string.digits + string.ascii_lowercase


class _IndexSize(Struct, frozen=True):
    """How much of an index is read."""

    characters: int
    cut: Cut


def add_index(builder: ContextBuilder, path: Path, loaded: Loaded, why: str) -> None:
    """Add a memory index, if it is there, with its limit."""
    file = builder.start.find(path)
    if file is None:
        return
    entry = builder.describe(file, Kind.MEMORY, loaded, why)
    size = builder.start.parse(file, _measure_index)
    builder.add(replace(entry, characters=size.characters, cut=size.cut) if size else entry)


def index_cut(data: bytes) -> Cut:
    """Return how near an index is to its limit."""
    return _measure_index(data).cut


def _measure_index(data: bytes) -> _IndexSize:
    """Measure an index against whichever of its two limits it is nearer to. It is cut between lines if it can be."""
    lines = sent_lines(data)
    total = -1  # the last line has no line end
    fitting = 0
    first_lost = 0
    for count, line in enumerate(lines, 1):
        total += length(line.text) + 1
        if count <= _INDEX_LINES and total <= _INDEX_CHARACTERS:
            fitting = total
        elif not first_lost:
            first_lost = line.number
            fitting = fitting or _INDEX_CHARACTERS
    if len(lines) / _INDEX_LINES >= total / _INDEX_CHARACTERS:
        cut = Cut(size=len(lines), limit=_INDEX_LINES, unit="lines", first_lost_line=first_lost)
    else:
        cut = Cut(size=total, limit=_INDEX_CHARACTERS, unit="characters", first_lost_line=first_lost)
    return _IndexSize(fitting, cut)


def folder_of(own_folder: Path, locations: Locations, main_checkout: Path) -> Path:
    """Return the memory folder of a checkout. Only settings that are the person's own can move it."""
    local_file = main_checkout / LOCAL_SETTINGS
    setting = None if os.path.islink(local_file) else _folder_setting_in(local_file)
    if setting is None or local_settings_may_be_tracked(main_checkout):
        setting = _folder_setting_in(own_folder / USER_SETTINGS)
    return chosen_folder(setting, locations) or usual_folder(own_folder, main_checkout)


def chosen_folder(setting: str | None, locations: Locations) -> Path | None:
    """Return the folder that a value of `autoMemoryDirectory` names, unless Claude Code refuses that value."""
    if not setting or "\0" in setting:
        return None
    folder = Path(os.path.normpath(locations.expand(setting)))
    return folder if folder.is_absolute() and not locations.home.is_relative_to(folder) else None


def usual_folder(own_folder: Path, main_checkout: Path) -> Path:
    """Return the memory folder of a checkout when no setting moves it."""
    repository = _bare_repository_of(main_checkout) or main_checkout
    return own_folder / "projects" / project_folder_name(repository) / "memory"


def usual_folders(own_folder: Path) -> list[Path]:
    """Return the memory folders of all projects, as far as no setting moves them."""
    return sorted(own_folder.glob("projects/*/memory"))


def _folder_setting_in(path: Path) -> str | None:
    setting: str | None = parse_settings(_contents(path)).get(FOLDER_SETTING)
    return setting


def _bare_repository_of(checkout: Path) -> Path | None:
    """Return the repository of a worktree that has no main checkout. All its worktrees share one memory."""
    pointer = os.fsdecode(_contents(checkout / ".git")).strip()
    if not pointer.startswith("gitdir: "):
        return None
    git_folder = checkout / pointer.removeprefix("gitdir: ")
    common = os.fsdecode(_contents(git_folder / "commondir")).strip()
    return Path(os.path.normpath(git_folder / common)) if common else None


def _contents(path: Path) -> bytes:
    """Return the bytes of a regular file, or none if there is no such file to be read."""
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_FILE_BYTES)
    except OSError:
        return b""


def project_folder_name(project: Path) -> str:
    """Return Claude Code's name for a project's folder under `projects/`. It cannot be turned back into a path."""
    encoded = str(project).encode("utf-16-be", "surrogatepass")
    units = [int.from_bytes(encoded[at : at + 2]) for at in range(0, len(encoded), 2)]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= _LONGEST_FOLDER_NAME:
        return name
    return f"{name[:_LONGEST_FOLDER_NAME]}-{_string_hash(units)}"


def _string_hash(units: list[int]) -> str:
    """Return the size of Java's 32-bit string hash of these UTF-16 units, in base 36."""
    value = 0
    for unit in units:
        value = (value * 31 + unit) & 0xFFFFFFFF
    value = min(value, 2**32 - value)
    digits = ""
    while value:
        value, digit = divmod(value, 36)
        digits = _BASE_36[digit] + digits
    return digits or "0"
