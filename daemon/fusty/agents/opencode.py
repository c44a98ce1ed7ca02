"""OpenCode: AGENTS.md or else CLAUDE.md on the way up, and the files that its settings list."""

import os
from pathlib import Path

from fusty.agents import expanding
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent
from fusty.agents.builder import ContextBuilder
from fusty.agents.context import Kind, Loaded
from fusty.agents.hooks import PluginHook
from fusty.agents.settings import parse_json_with_comments
from fusty.agents.skill_text import Fault
from fusty.agents.skills import INVALID_YAML, UNDESCRIBED, UNREAD_HEADER, Base, Listing, Place, SkillRules
from fusty.agents.start import Start
from fusty.system.locations import Locations

_CLAUDES = "CLAUDE.md"
_BY_PREFERENCE = (SHARED_INSTRUCTIONS, _CLAUDES, "CONTEXT.md")
_SETTINGS_NAMES = ("opencode.json", "opencode.jsonc")
_MOST_PATTERNS = 200


class OpenCode(Agent):
    """The OpenCode CLI."""

    name = "opencode"
    title = "OpenCode"
    default_folder = ".config/opencode"
    folder_variable = "OPENCODE_CONFIG_DIR"
    prompted_by = ("opencode", "--prompt")

    skill_folders = (".opencode/skills", ".opencode/skill")
    definition_folders = (".opencode/agents", ".opencode/agent", ".opencode/commands", ".opencode/command")
    user_files = (SHARED_INSTRUCTIONS,)
    others_names = (SHARED_INSTRUCTIONS, _CLAUDES)
    skills = SkillRules(
        places=(
            Place(Base.UPWARD, ".opencode/skills"),
            Place(Base.UPWARD, ".opencode/skill"),
            Place(Base.UPWARD, ".agents/skills"),
            Place(Base.UPWARD, ".claude/skills"),
            Place(Base.OWN, "skills"),
            Place(Base.OWN, "skill"),
            Place(Base.HOME, ".opencode/skills"),
            Place(Base.HOME, ".agents/skills"),
            Place(Base.HOME, ".claude/skills"),
        ),
        listing=Listing(markup=150),
        lost=UNREAD_HEADER
        | UNDESCRIBED
        | (INVALID_YAML - {Fault.UNQUOTED_COLON})
        | {Fault.LIST_AS_DESCRIPTION, Fault.NO_NAME},
        junk=frozenset({Fault.UNQUOTED_HASH}),
        looks_deeper=True,
        looks_in_skills=True,
    )
    hook = PluginHook(settings_file="plugins/fusty.js", shim_name="opencode")

    def folder(self, locations: Locations) -> Path:
        return locations.folder(self.folder_variable, str(_usual_folder(locations)))

    def add_user_files(self, builder: ContextBuilder, own_folder: Path) -> None:
        own = builder.load(own_folder / SHARED_INSTRUCTIONS, "user-wide instructions")
        if not own and (locations := builder.start.locations):
            builder.load(locations.home / ".claude" / _CLAUDES, "user-wide instructions, as it has none of its own")

    def add_project_files(self, builder: ContextBuilder) -> None:
        start = builder.start
        # Outside git it goes all the way up.
        nearest_first = start.folders_from(start.git_top or Path("/"))[::-1]
        _load_instructions(builder, nearest_first)
        for settings_file in self._settings_files(builder, nearest_first):
            _load_listed(builder, settings_file, nearest_first)
        _offer_nested(builder)

    def _settings_files(self, builder: ContextBuilder, nearest_first: list[Path]) -> list[Path]:
        """Return the settings files whose `instructions` it joins, in its order."""
        folders = [*reversed(nearest_first), *(folder / ".opencode" for folder in nearest_first)]
        locations = builder.start.locations
        if not locations:
            return [folder / name for folder in folders for name in _SETTINGS_NAMES]
        usual_folder = _usual_folder(locations)
        folders.append(locations.home / ".opencode")
        if self.folder(locations) != usual_folder:
            folders.append(self.folder(locations))
        # Among the user-wide files, a later list replaces an earlier one.
        user_wide = [usual_folder / name for name in ("config.json", *_SETTINGS_NAMES)]
        with_list = [path for path in user_wide if _listed_in(builder, path) is not None]
        return with_list[-1:] + [folder / name for folder in folders for name in _SETTINGS_NAMES]


def _usual_folder(locations: Locations) -> Path:
    return locations.config_home / "opencode"


def _load_instructions(builder: ContextBuilder, folders: list[Path]) -> None:
    """Load every file with the first name that any of these folders has."""
    start = builder.start
    for name in _BY_PREFERENCE:
        found = [folder / name for folder in folders if builder.load(folder / name, "project instructions")]
        if found:
            for folder in folders:
                builder.hide(folder / _CLAUDES, by=found[0])
            return
    builder.skip_other_spellings(start.folder, SHARED_INSTRUCTIONS, _CLAUDES)


def _offer_nested(builder: ContextBuilder) -> None:
    """Add the instructions of the folders below, each of which chooses between the names by itself."""
    for path in builder.start.nested(SHARED_INSTRUCTIONS, _CLAUDES):
        preferred = path.with_name(SHARED_INSTRUCTIONS)
        if path != preferred and builder.start.find(preferred):
            builder.hide(path, by=preferred)
        else:
            builder.offer(path, "when it reads a file in that folder")


def _listed_in(builder: ContextBuilder, settings_file: Path) -> list[str] | None:
    """Return the paths and globs under `instructions` in a settings file, or None if it has no such list."""
    if not builder.start.find(settings_file):  # most are absent, and not worth a watch
        return None
    settings = builder.settings(settings_file, parse_json_with_comments)
    if not isinstance(settings.get("instructions"), list):
        return None
    return [entry for entry in settings.strings("instructions") if not entry.startswith(("http://", "https://"))]


def _load_listed(builder: ContextBuilder, settings_file: Path, folders: list[Path]) -> None:
    """Load the files that a settings file lists. A relative path is tried from each of the folders."""
    start = builder.start
    entries = _listed_in(builder, settings_file)
    if not entries:
        return
    why = f"listed in {builder.name_of(settings_file)}"
    named_in = start.find(settings_file)
    patterns = [pattern for entry in entries[:_MOST_PATTERNS] for pattern in expanding.alternatives(entry)]
    for pattern in patterns[:_MOST_PATTERNS]:
        for path in _matches(start, pattern, folders, settings_file):
            if file := start.find(path, named_in=named_in):
                builder.add(builder.describe(file, Kind.INSTRUCTIONS, Loaded.START, why))


def _matches(start: Start, pattern: str, folders: list[Path], settings_file: Path) -> list[Path]:
    """Return the paths that a pattern matches. One from a tracked file matches nothing outside the repository."""
    paths = []
    for top, glob in _searches(start, pattern, folders):
        if start.is_in_repository(top) or not start.is_tracked(settings_file):
            paths += expanding.files_matching(start, top, glob)
    sees_hidden = not pattern.startswith(("/", "~/")) or os.path.basename(pattern).startswith(".")
    return [path for path in paths if sees_hidden or not path.name.startswith(".")]


def _searches(start: Start, pattern: str, folders: list[Path]) -> list[tuple[Path, str]]:
    """Return each folder in which a pattern is matched, with the glob that is left from there."""
    if pattern.startswith("~/"):
        if not start.locations:
            return []
        pattern = str(start.locations.expand(pattern))
    pattern = os.path.normpath(pattern)
    if os.path.isabs(pattern):  # then only its last part may be a glob
        return [(Path(pattern).parent, Path(pattern).name)]
    fixed, glob = expanding.split_fixed(pattern)
    return [(Path(os.path.normpath(folder / fixed)), glob) for folder in folders]
