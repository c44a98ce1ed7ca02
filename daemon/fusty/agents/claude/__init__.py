"""Claude Code: CLAUDE.md with its imports, rule files, and a memory folder for each project."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from fusty.agents.base import MEMORY_INDEX, Agent, Memory, ScopedRules
from fusty.agents.builder import ContextBuilder
from fusty.agents.claude.instructions import LOCAL_FILE, MAIN_FILE, RULES, Instructions
from fusty.agents.claude.memory import (
    FOLDER_SETTING,
    add_index,
    chosen_folder,
    folder_of,
    index_cut,
    project_folder_name,
    usual_folder,
    usual_folders,
)
from fusty.agents.claude.reading import read_text
from fusty.agents.claude.settings import Settings
from fusty.agents.claude.skills import Skills
from fusty.agents.context import Cut, Kind, Loaded
from fusty.agents.hooks import Hook, Switch
from fusty.agents.skill_text import Fault
from fusty.agents.skills import UNDESCRIBED, UNREAD_HEADER, Base, Listing, Place
from fusty.agents.start import FoundFile, Start
from fusty.system.locations import Locations

__all__ = ["ClaudeCode", "project_folder_name"]


class _Builder(ContextBuilder):
    """A context of Claude Code's, with what is worked out once for it."""

    @cached_property
    def layers(self) -> Settings:
        """The settings that apply to this start."""
        return Settings(self)

    @cached_property
    def instructions(self) -> Instructions:
        """The pass over the user-wide files and the project's, in which each file is opened once."""
        return Instructions(self, self.layers)


class ClaudeCode(Agent):
    """Anthropic's Claude Code."""

    name = "claude"
    title = "Claude Code"
    default_folder = ".claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    prompted_by = ("claude",)

    instruction_names = (MAIN_FILE, LOCAL_FILE)
    project_files = (".claude/CLAUDE.md",)
    rule_folders = (RULES,)
    skill_folders = (".claude/skills",)
    definition_folders = (".claude/agents", ".claude/commands")
    user_files = ("CLAUDE.md",)
    user_rule_folders = ("rules",)
    import_depth = 4

    memory: Memory = Memory(
        root_variant="memory",
        project_folders=(".claude/agent-memory", ".claude/agent-memory-local"),
        user_folders=("agent-memory",),
    )
    scoped_rules = ScopedRules(
        project_folder=".claude/rules", user_folder="rules", split_from=("CLAUDE.md", ".claude/CLAUDE.md")
    )
    skills = Skills(
        places=(Place(Base.OWN, "skills"), Place(Base.UPWARD, ".claude/skills")),
        listing=Listing(markup=5, longest_description=1536),
        junk=UNREAD_HEADER | UNDESCRIBED | {Fault.BROKEN_YAML, Fault.LIST_AS_DESCRIPTION, Fault.UNQUOTED_HASH},
        obeys_manual=True,
        looks_in_hidden=True,
        names_by_folder=True,
    )
    hook = Hook(
        settings_file="settings.json",
        shim_name="claude",
        prompt_event="UserPromptSubmit",
        switch=Switch(file="settings.json", key="disableAllHooks", off=True),
        project_settings_files=(".claude/settings.json", ".claude/settings.local.json"),
    )

    read = staticmethod(read_text)

    def memory_folder(self, locations: Locations, main_checkout: Path) -> Path:
        return folder_of(self.folder(locations), locations, main_checkout)

    def memory_folders(self, locations: Locations) -> list[Path]:
        return usual_folders(self.folder(locations))

    def index_cut(self, data: bytes) -> Cut:
        return index_cut(data)

    def skills_folder(self, locations: Locations) -> Path:
        return self.folder(locations) / "skills"

    def plan_files(self, locations: Locations) -> list[Path]:
        return sorted((self.folder(locations) / "plans").glob("*"))

    def enabled_plugins(self, settings: Mapping[str, object]) -> list[str]:
        plugins = settings.get("enabledPlugins")
        if not isinstance(plugins, dict):
            return []
        return [name for name, enabled in plugins.items() if enabled]

    def builder(self, start: Start) -> ContextBuilder:
        return _Builder(self, start)

    def add_user_files(self, builder: ContextBuilder, own_folder: Path) -> None:
        assert isinstance(builder, _Builder)
        builder.instructions.add_users(own_folder)
        for name in self.memory.user_folders:
            _add_subagents_memory(builder, own_folder / name)

    def add_project_files(self, builder: ContextBuilder) -> None:
        assert isinstance(builder, _Builder)
        builder.instructions.add_projects()

    def add_memory(self, builder: ContextBuilder) -> None:
        assert isinstance(builder, _Builder)
        if locations := builder.start.locations:
            self._add_own_memory(builder, locations)
        for name in self.memory.project_folders:
            _add_subagents_memory(builder, builder.start.folder / name)

    def _add_own_memory(self, builder: _Builder, locations: Locations) -> None:
        """Add the index in the folder that the person's settings choose, as unread if other settings overrule them."""
        start = builder.start
        choices = builder.layers.values_of(FOLDER_SETTING)
        own_choices = [(path, value) for path, value in choices if builder.layers.is_persons(path)]
        folder = chosen_folder(own_choices[0][1], locations) if own_choices else None
        index = (folder or usual_folder(self.folder(locations), start.main_checkout)) / MEMORY_INDEX
        if not builder.layers.keeps_memory:
            builder.skip(index, "its settings switch memory off", Kind.MEMORY)
        elif choices[:1] != own_choices[:1] and chosen_folder(choices[0][1], locations) != folder:
            why = f"{builder.name_of(choices[0][0])} moves its memory, and fusty follows no repository's settings"
            builder.skip(index, why, Kind.MEMORY)
        else:
            self.add_memory_index(builder, index)

    def add_memory_index(self, builder: ContextBuilder, path: Path) -> None:
        add_index(builder, path, Loaded.START, "the index of its memory")

    def import_path(self, importer: FoundFile, target: str, start: Start) -> Path | None:
        """Return the path that an import names. In a linked file, imports start beside the link's target."""
        if target.startswith("~/"):
            return Path(os.path.normpath(start.locations.expand(target))) if start.locations else None
        path = Path(os.path.normpath(importer.real_path.parent / target))
        real_project = os.path.realpath(start.project)
        # The project itself may be known by a path through a link.
        return start.project / path.relative_to(real_project) if path.is_relative_to(real_project) else path


def _add_subagents_memory(builder: ContextBuilder, folder: Path) -> None:
    for path in builder.start.files_below(folder, (MEMORY_INDEX,)):
        if path.name == MEMORY_INDEX and path.parent.parent == folder:
            add_index(builder, path, Loaded.ON_DEMAND, "the memory of a subagent")
