"""What an agent must say about itself, and the way of loading that most agents share."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from posixpath import basename

from msgspec import Struct

from fusty.agents import measuring
from fusty.agents.builder import ContextBuilder, Text
from fusty.agents.context import Context, ContextFile, Cut, Kind
from fusty.agents.hooks import Hook
from fusty.agents.skills import SkillRules
from fusty.agents.start import FoundFile, Start
from fusty.system.locations import Locations
from fusty.text.source import decode_text

# The instruction file that several agents read, and the index at the top of a memory folder.
SHARED_INSTRUCTIONS = "AGENTS.md"
MEMORY_INDEX = "MEMORY.md"


class Memory(Struct, frozen=True, kw_only=True):
    """The notes that an agent writes for itself."""

    root_variant: str  # marks the roots of this memory, in stored state too
    project_folders: tuple[str, ...] = ()  # where it keeps memory inside a project
    user_folders: tuple[str, ...] = ()  # in its own folder, where it keeps memory for every project
    is_rewritten_by_agent: bool = False  # then fusty never edits it, and its pruning is no alarm


class ScopedRules(Struct, frozen=True, kw_only=True):
    """Rule files that load only while the agent works on certain paths. `split` can move a section to one."""

    project_folder: str
    user_folder: str
    split_from: tuple[str, ...]  # the files that this agent alone reads, whose sections may become such rules


class Agent:
    """One coding agent. A subclass sets the attributes that apply to it, and overrides what it does differently."""

    name: str  # in settings, commands and ids
    title: str  # in messages
    default_folder: str  # its own folder, under the home folder
    folder_variable: str = ""  # the environment variable that moves that folder
    prompted_by: tuple[str, ...] = ()  # the program and options that open it at a terminal, given a first prompt
    is_from_docs: bool = False  # its rules come from its makers' docs, and were never compared with a run

    # Its own files. fusty finds and checks these, and under `--ci` one of them shows that the agent is in use.
    limit_spans_folders = False  # a subfolder's instructions get only what those above leave of its limit
    instruction_names: tuple[str, ...] = ()  # files that it reads at the top of a project, and in folders below
    project_files: tuple[str, ...] = ()  # files that it reads at one place in a project
    rule_folders: tuple[str, ...] = ()
    skill_folders: tuple[str, ...] = ()  # in a project
    definition_folders: tuple[str, ...] = ()  # in a project, for its subagents and commands
    user_files: tuple[str, ...] = ()  # in its own folder, for every project
    user_rule_folders: tuple[str, ...] = ()

    rule_suffixes: tuple[str, ...] = (".md",)
    others_names: tuple[str, ...] = ()  # other agents' instruction files, which it reads too
    import_depth: int = 0  # how many `@file` imports deep it goes
    importing_files: tuple[str, ...] = ()  # those of `project_files` that may import, though its rules may not

    memory: Memory | None = None
    scoped_rules: ScopedRules | None = None
    skills: SkillRules | None = None
    hook: Hook | None = None

    def folder(self, locations: Locations) -> Path:
        """Return its own folder, which holds its settings and the person's user-wide instructions."""
        return locations.folder(self.folder_variable, self.default_folder)

    def memory_folder(self, locations: Locations, main_checkout: Path) -> Path | None:
        """Return where it keeps its memory of a project, whether or not that exists yet."""
        return None

    def memory_folders(self, locations: Locations) -> list[Path]:
        """Return where it may keep its memory of every project that it has seen."""
        return []

    def index_cut(self, data: bytes) -> Cut | None:
        """Return how near a memory index with these bytes is to where it stops reading, if it ever does."""
        return None

    def skills_folder(self, locations: Locations) -> Path:
        """Return where the person's own skills go. Several agents share the default."""
        return locations.home / ".agents/skills"

    def plan_files(self, locations: Locations) -> list[Path]:
        """Return the plans that it has saved, which an audit lists."""
        return []

    def enabled_plugins(self, settings: Mapping[str, object]) -> list[str]:
        """Return the plug-ins that these settings of its own switch on."""
        return []

    def is_installed(self, locations: Locations) -> bool:
        """Whether the person's home shows that they use it."""
        return self.folder(locations).is_dir()

    def has_own_files(self, paths: Iterable[str]) -> bool:
        """Whether any of a project's files is written for it."""
        folders = [*self.rule_folders, *self.skill_folders, *self.definition_folders]
        if self.memory:
            folders += self.memory.project_folders
        prefixes = tuple(f"{folder}/" for folder in folders)
        names = {name.lower() for name in self.instruction_names}
        return any(
            basename(path).lower() in names or path in self.project_files or path.startswith(prefixes) for path in paths
        )

    def context(self, start: Start) -> Context:
        """Return all that it loads when it is started in a folder, and what it passes over."""
        builder = self.builder(start)
        if start.locations:
            self.add_user_files(builder, self.folder(start.locations))
        self.add_project_files(builder)
        self.add_memory(builder)
        if self.skills:
            self.skills.add_skills(builder)
        return builder.finish()

    def user_context(self, start: Start) -> Context:
        """Return what it loads in every project."""
        builder = self.builder(start)
        self.add_user_files(builder, start.folder)
        if self.skills:
            self.skills.add_user_skills(builder)
        return builder.finish()

    def builder(self, start: Start) -> ContextBuilder:
        """Return an empty context to fill. An agent may use a subclass that holds its settings."""
        return ContextBuilder(self, start)

    def add_user_files(self, builder: ContextBuilder, own_folder: Path) -> None:
        """Add the person's user-wide instructions and rules."""
        for name in self.user_files:
            builder.load(own_folder / name, "user-wide instructions")
        for name in self.user_rule_folders:
            for rule in builder.start.files_below(own_folder / name, self.rule_suffixes):
                self.add_rule(builder, rule, builder.start.folder)

    def add_project_files(self, builder: ContextBuilder) -> None:
        """Add the instructions and rules of the folder in which it is started."""
        folder = builder.start.folder
        for name in (*self.instruction_names, *self.project_files, *self.others_names):
            builder.load(folder / name, "project instructions")
        for name in self.rule_folders:
            for rule in builder.start.files_below(folder / name, self.rule_suffixes):
                self.add_rule(builder, rule, folder)

    def add_rule(self, builder: ContextBuilder, path: Path, folder: Path) -> None:
        """Add one rule file, whose globs start from `folder`. One with `paths` waits for a file that matches."""
        file = builder.start.find(path)
        globs = builder.text(file).header.list_of("paths") if file else ()
        if globs:
            builder.offer(path, f"for {', '.join(globs)}", Kind.RULE, globs=globs, globs_folder=folder)
        else:
            builder.load(path, "a rule for every path", Kind.RULE)

    def add_memory(self, builder: ContextBuilder) -> None:
        """Add the index of its memory of the project."""
        start = builder.start
        folder = self.memory_folder(start.locations, start.main_checkout) if start.locations else None
        if folder:
            self.add_memory_index(builder, folder / MEMORY_INDEX)

    def add_memory_index(self, builder: ContextBuilder, path: Path) -> None:
        """Add one index of memories, as far as it reads it."""
        builder.load(path, "the index of its memory", Kind.MEMORY)

    def read(self, data: bytes) -> Text:
        """Return what it takes from a file's bytes: by default all of the text."""
        text = decode_text(data)
        imports = measuring.imports_in(text) if self.import_depth else ()
        return Text(characters=measuring.length(text), imports=imports, header=measuring.header_of(text))

    def import_path(self, importer: FoundFile, target: str, start: Start) -> Path | None:
        """Return the path that an import names, or None if it follows no such import."""
        if target.startswith("~"):
            return start.locations.expand(target) if start.locations and target.startswith("~/") else None
        return Path(os.path.normpath(importer.path.parent / target))

    def on_loading(self, entry: ContextFile, file: FoundFile, builder: ContextBuilder) -> ContextFile:
        """Return the entry of a file that is about to load, changed if it cuts that file short or leaves it out."""
        return entry

    def limited_files(self, context: Context, start: Start) -> list[ContextFile]:
        """Return the files that have a limit, wherever in the project it is started. `context` is that of `start`."""
        return [file for file in context.files if file.cut]
