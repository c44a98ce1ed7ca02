"""Gemini CLI: each GEMINI.md from the top of the project down, with its imports, and a memory for each folder."""

import os
import re
from itertools import chain, count
from pathlib import Path

import msgspec

from fusty.agents import gemini_family, measuring
from fusty.agents.base import MEMORY_INDEX, Agent, Memory
from fusty.agents.builder import ContextBuilder, Text
from fusty.agents.context import Kind
from fusty.agents.gemini_family import FamilyBuilder
from fusty.agents.hooks import Hook, Switch
from fusty.agents.skill_text import Fault
from fusty.agents.skills import UNREAD_HEADER, Base, Listing, Place, SkillRules
from fusty.agents.start import FoundFile, Start
from fusty.system.locations import Locations, machine_settings_file
from fusty.text.source import decode_text

_OWN_NAME = "GEMINI.md"
_FLAT_IMPORT_DEPTH = 100  # Gemini has no limit there, but Python's stack does


class _Builder(FamilyBuilder):
    """A context for Gemini, with its settings."""

    system_settings_variable = "GEMINI_CLI_SYSTEM_SETTINGS_PATH"
    system_settings_file = machine_settings_file(
        on_macos="GeminiCli/settings.json", elsewhere="gemini-cli/settings.json"
    )
    asks_for_trust = True

    @property
    def names(self) -> list[str]:
        """The names of its instruction files. Its settings add to its own name, and never replace it."""
        return [*self.chosen_names, _OWN_NAME]

    def top_of(self, folder: Path) -> Path | None:
        key = "context.memoryBoundaryMarkers"
        layer = self.layer_with(key)
        if layer is None:
            return super().top_of(folder)
        markers = [name for name in layer.settings.strings(key) if not name.startswith("/") and ".." not in name]
        top = self.start.marked_top(folder, markers)
        return top if top and self.may_follow(layer, top) else None

    def folders_above(self, folder: Path) -> list[Path]:
        """Return the folders in which it looks for instructions, from the top down to this one."""
        return self.start.at(folder).folders_from(self.top_of(folder))

    @property
    def import_depth(self) -> int:
        return _FLAT_IMPORT_DEPTH if self.value("context.importFormat") == "flat" else super().import_depth

    def may_import(self, file: FoundFile, top: Path) -> bool:
        return file.real_path.is_relative_to(os.path.realpath(top))


class Gemini(Agent):
    """Google's Gemini CLI."""

    name = "gemini"
    title = "Gemini"
    default_folder = ".gemini"
    folder_variable = "GEMINI_CLI_HOME"
    prompted_by = ("gemini", "--prompt-interactive")

    instruction_names = (_OWN_NAME,)
    skill_folders = (".gemini/skills",)
    definition_folders = (".gemini/agents", ".gemini/commands")
    user_files = (_OWN_NAME,)
    import_depth = gemini_family.IMPORT_DEPTH

    memory = Memory(root_variant="gemini-memory")
    skills = SkillRules(
        places=(
            Place(Base.START, ".agents/skills"),
            Place(Base.START, ".gemini/skills"),
            Place(Base.HOME, ".agents/skills"),
            Place(Base.OWN, "skills"),
        ),
        listing=Listing(markup=150),
        lost=(UNREAD_HEADER - {Fault.UTF_16}) | {Fault.NO_DESCRIPTION, Fault.NO_NAME},
        junk=frozenset({Fault.EMPTY_DESCRIPTION, Fault.UNQUOTED_HASH}),
    )
    hook = Hook(
        settings_file="settings.json",
        shim_name="gemini",
        prompt_event="BeforeAgent",
        timeout=5000,
        allows_comments=True,
        switch=Switch(file="settings.json", key="hooksConfig.enabled", off=False),
    )

    def folder(self, locations: Locations) -> Path:
        """Return its own folder. Its variable stands for the home folder, and not for this one."""
        return locations.folder(self.folder_variable, "") / self.default_folder

    def builder(self, start: Start) -> ContextBuilder:
        return _Builder(self, start)

    def read(self, data: bytes) -> Text:
        text = decode_text(data)
        imports = gemini_family.imports_in(gemini_family.without_backticked(text)) if "@" in text else ()
        return Text(characters=measuring.length(text.strip()), imports=imports)

    def add_user_files(self, builder: ContextBuilder, own_folder: Path) -> None:
        assert isinstance(builder, _Builder)
        for path in builder.paths_in([own_folder], builder.names):
            builder.load(path, "user-wide instructions")

    def add_project_files(self, builder: ContextBuilder) -> None:
        assert isinstance(builder, _Builder)
        start = builder.start
        workspace = [start.folder, *builder.included_folders()]
        folders = [above for folder in workspace for above in builder.folders_above(folder)]
        for path in sorted(builder.paths_in(folders, builder.names), key=str):
            builder.load_if_trusted(path)
        for path in start.nested(*builder.names) if builder.is_trusted else ():
            builder.offer(path, "when it works on a file in that folder")
        builder.skip_other_spellings(start.project, _OWN_NAME)
        builder.skip_misplaced(start.project / self.default_folder / _OWN_NAME, start.project / _OWN_NAME)

    def add_memory(self, builder: ContextBuilder) -> None:
        """Add its memory of the very folder in which it is started. A subfolder or a worktree has its own."""
        start = builder.start
        if start.locations:
            self.add_memory_index(builder, self.memory_folder(start.locations, start.folder) / MEMORY_INDEX)

    def add_memory_index(self, builder: ContextBuilder, path: Path) -> None:
        assert isinstance(builder, _Builder)
        index = builder.load(path, "the index of its memory", Kind.MEMORY)
        for older in builder.paths_in([path.parent], builder.names):
            if index:
                builder.skip(older, f"{MEMORY_INDEX} is read in its place", Kind.MEMORY)
            else:
                builder.load(older, "its memory, under an older name", Kind.MEMORY)

    def memory_folder(self, locations: Locations, main_checkout: Path) -> Path:
        own_folder = self.folder(locations)
        return own_folder / "tmp" / _short_name(main_checkout, own_folder) / "memory"


class _Registry(msgspec.Struct):
    """Its `projects.json`: the short name that it gave to each folder in which it was started."""

    projects: dict[str, str] = {}


def _short_name(project: Path, own_folder: Path) -> str:
    """Return the name under which Gemini keeps a project's state, or would at its next start there."""
    given = _given_names(own_folder / "projects.json")
    if name := given.get(str(project)):
        return name
    stem = re.sub("[^a-z0-9]+", "-", project.name.lower()).strip("-") or "project"
    names = chain([stem], (f"{stem}-{number}" for number in count(1)))
    unlisted = (name for name in names if name not in given.values())
    return next(name for name in unlisted if _owner_of(own_folder / "tmp" / name) in ("", str(project)))


def _given_names(registry: Path) -> dict[str, str]:
    """Return the short names in its registry. Like Gemini, take a damaged one as empty."""
    try:
        names = msgspec.json.decode(registry.read_bytes(), type=_Registry).projects
    except (OSError, ValueError):
        return {}
    return names if all(re.fullmatch("[a-z0-9-]+", name) for name in names.values()) else {}


def _owner_of(state_folder: Path) -> str:
    """Return the project that a folder of its state is marked with, if any."""
    try:
        return (state_folder / ".project_root").read_text(errors="replace").strip()
    except OSError:
        return ""
