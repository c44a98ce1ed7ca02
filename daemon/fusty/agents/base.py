"""What an agent must say about itself, and the way of loading that most agents share."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from fusty.agents.loading import Cut, InstructionFile, InstructionFiles, LoadedFile, ShadowedFile
from fusty.system.locations import Locations

# The instruction file that several agents read, and the index at the top of a memory folder.
SHARED_INSTRUCTIONS = "AGENTS.md"
MEMORY_INDEX = "MEMORY.md"


class Hook(Struct, frozen=True, kw_only=True):
    """How fusty's hook is entered in an agent's JSON settings. `install/hooks.py` does the writing."""

    settings_file: str  # in the agent's own folder
    shim_name: str  # the first argument of hook.sh, which decides what it reads and prints
    prompt_event: str
    start_event: str = "SessionStart"
    timeout: int = 5  # in the agent's own unit
    project_settings_files: tuple[str, ...] = ()  # where a project may give it other hooks
    after_install: str = ""  # what the person must still do
    if_never_fired: str = "Start it in a folder that it trusts."


class Memory(Struct, frozen=True, kw_only=True):
    """The notes that an agent writes for itself, and how much of their index it loads."""

    root_variant: str  # marks the roots of this memory, in stored state too
    index_lines: int
    index_characters: int
    project_folders: tuple[str, ...] = ()  # where it keeps memory inside a project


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

    instruction_names: tuple[str, ...] = ()  # files that it reads at the top of a project, and in folders below
    project_files: tuple[str, ...] = ()  # files that it reads at one place in a project
    skill_folders: tuple[str, ...] = (".agents/skills",)  # in a project. Several agents share the default
    definition_folders: tuple[str, ...] = ()  # in a project, for its subagents and commands
    rule_folders: tuple[str, ...] = ()
    user_files: tuple[str, ...] = ()  # in its own folder, for every project
    user_rule_folders: tuple[str, ...] = ()
    import_depth: int = 0  # how many `@file` imports deep it goes

    memory: Memory | None = None
    scoped_rules: ScopedRules | None = None
    hook: Hook | None = None

    def folder(self, locations: Locations) -> Path:
        """Return its own folder, which holds its settings and the person's user-wide instructions."""
        return locations.folder(self.folder_variable, self.default_folder)

    def memory_folder(self, locations: Locations, main_checkout: Path) -> Path | None:
        """Return where it keeps its memory of a project, whether or not that exists yet."""
        return None

    def skills_folder(self, locations: Locations) -> Path:
        """Return where the person's own skills go. Several agents share the default."""
        return locations.home / ".agents/skills"

    def plan_files(self, locations: Locations) -> list[Path]:
        """Return the plans that it has saved, which an audit lists."""
        return []

    def hooks_are_off(self, settings: Mapping[str, object]) -> bool:
        """Whether these settings of its own switch every hook off."""
        return False

    def enabled_plugins(self, settings: Mapping[str, object]) -> list[str]:
        """Return the plug-ins that these settings of its own switch on."""
        return []

    def starting_files(self, files: InstructionFiles) -> list[InstructionFile]:
        """Return the files that it opens at every start, in order and before any import."""
        return files.existing(*self.instruction_names, *self.project_files) + self.standing_rules(files)

    def standing_rules(self, files: InstructionFiles) -> list[InstructionFile]:
        """Return the files in its rule folders that load at every start."""
        folders = self.rule_folders if files.is_project else self.user_rule_folders
        prefixes = tuple(f"{folder}/" for folder in folders)
        rules = files.existing(*(path for path in files.paths if path.startswith(prefixes)))
        return [rule for rule in rules if self.always_loads(rule)]

    def always_loads(self, rule: InstructionFile) -> bool:
        """Whether a rule file loads at every start, as opposed to waiting for a matching path or a request."""
        return not rule.front_matter.list_of("paths")

    def loaded_files(self, files: InstructionFiles) -> list[LoadedFile]:
        """Return all that it loads at a start: the starting files, then their imports, nearest first."""
        loaded = {file.path: LoadedFile(file, depth=0) for file in self.starting_files(files)}
        pending = list(loaded.values())
        for importer in pending:  # grows as imports are found
            if importer.depth >= self.import_depth:
                continue
            for found in files.imports_of(importer.file):
                if found.target.path not in loaded:
                    imported = LoadedFile(found.target, depth=importer.depth + 1)
                    loaded[found.target.path] = imported
                    pending.append(imported)
        return list(loaded.values())

    def characters_loaded(self, file: InstructionFile, files: InstructionFiles) -> int:
        """Return how much of a loaded file reaches the model."""
        return file.characters

    def cuts(self, files: InstructionFiles) -> Iterable[Cut]:
        """Return how near each file is to a point at which it stops reading."""
        return ()

    def shadowed_file(self, files: InstructionFiles) -> ShadowedFile | None:
        """Return a file that it would read, were it not for another."""
        return None


class RulesAgent(Agent):
    """An agent that is given its instructions as rule files, and reads the shared AGENTS.md beside them."""

    def starting_files(self, files: InstructionFiles) -> list[InstructionFile]:
        own = super().starting_files(files)
        # AGENTS.md alone is no sign that anyone uses this agent here.
        return own + files.existing(SHARED_INSTRUCTIONS) if own else []
