"""Claude Code: CLAUDE.md with its imports, rule files, and a memory folder for each project."""

import json
import os
import string
from collections.abc import Iterator, Mapping
from pathlib import Path

from fusty.agents.base import SHARED_INSTRUCTIONS, Agent, Hook, Memory, ScopedRules
from fusty.agents.loading import Cut, InstructionFile, InstructionFiles, LoadedFile, ShadowedFile
from fusty.system.locations import Locations

_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")  # in the order in which they load
_MOST_BYTES = 4 * 1024 * 1024  # a larger file is skipped whole
_LONGEST_FOLDER_NAME = 200
_BASE_36 = string.digits + string.ascii_lowercase


class ClaudeCode(Agent):
    """Anthropic's Claude Code."""

    name = "claude"
    title = "Claude Code"
    default_folder = ".claude"
    folder_variable = "CLAUDE_CONFIG_DIR"

    instruction_names = ("CLAUDE.md", "CLAUDE.local.md")
    project_files = (".claude/CLAUDE.md",)
    rule_folders = (".claude/rules",)
    skill_folders = (".claude/skills",)
    definition_folders = (".claude/agents", ".claude/commands")
    user_files = ("CLAUDE.md",)
    user_rule_folders = ("rules",)
    import_depth = 4

    memory: Memory = Memory(
        root_variant="memory", index_lines=200, index_characters=25_000, project_folders=(".claude/agent-memory",)
    )
    scoped_rules = ScopedRules(
        project_folder=".claude/rules", user_folder="rules", split_from=("CLAUDE.md", ".claude/CLAUDE.md")
    )
    hook = Hook(
        settings_file="settings.json",
        shim_name="claude",
        prompt_event="UserPromptSubmit",
        project_settings_files=(".claude/settings.json", ".claude/settings.local.json"),
    )

    def memory_folder(self, locations: Locations, main_checkout: Path) -> Path:
        usual = self.folder(locations) / "projects" / project_folder_name(main_checkout) / "memory"
        return self._chosen_memory_folder(locations) or usual

    def _chosen_memory_folder(self, locations: Locations) -> Path | None:
        """Return the folder that `autoMemoryDirectory` names, if the person's settings have a usable one."""
        try:
            settings = json.loads((self.folder(locations) / "settings.json").read_bytes())
            folder = locations.expand(settings["autoMemoryDirectory"])
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None
        return folder if os.path.isabs(folder) else None

    def skills_folder(self, locations: Locations) -> Path:
        return self.folder(locations) / "skills"

    def plan_files(self, locations: Locations) -> list[Path]:
        return sorted((self.folder(locations) / "plans").glob("*"))

    def hooks_are_off(self, settings: Mapping[str, object]) -> bool:
        return bool(settings.get("disableAllHooks"))

    def enabled_plugins(self, settings: Mapping[str, object]) -> list[str]:
        plugins = settings.get("enabledPlugins")
        if not isinstance(plugins, dict):
            return []
        return [name for name, enabled in plugins.items() if enabled]

    def starting_files(self, files: InstructionFiles) -> list[InstructionFile]:
        instructions = files.existing(*_OWN_FILES) or files.existing(SHARED_INSTRUCTIONS)
        return instructions + self.standing_rules(files)

    def loaded_files(self, files: InstructionFiles) -> list[LoadedFile]:
        return [loaded for loaded in super().loaded_files(files) if loaded.file.size <= _MOST_BYTES]

    def cuts(self, files: InstructionFiles) -> Iterator[Cut]:
        for document in files.documents:
            if isinstance(document, InstructionFile) and document.role == "memory":
                yield self._memory_index_cut(document)
        if files.reader.root.variant != self.memory.root_variant:
            yield from self._oversized_files(files)
            yield from self._imports_too_deep(files)

    def _memory_index_cut(self, index: InstructionFile) -> Cut:
        """Measure a memory index against whichever of its two limits it is nearer to."""
        memory = self.memory
        lines = len(index.running_sizes)
        first_lost = 0
        for count, running in enumerate(index.running_sizes, 1):
            if count > memory.index_lines or running.characters > memory.index_characters:
                first_lost = running.line
                break
        if lines / memory.index_lines >= index.characters / memory.index_characters:
            size, limit, unit = lines, memory.index_lines, "lines"
        else:
            size, limit, unit = index.characters, memory.index_characters, "characters"
        return Cut(agent=self.name, path=index.path, size=size, limit=limit, unit=unit, first_lost_line=first_lost)

    def _oversized_files(self, files: InstructionFiles) -> Iterator[Cut]:
        for file in self.starting_files(files):
            if file.size > _MOST_BYTES:
                yield Cut(
                    agent=self.name, path=file.path, size=file.size, limit=_MOST_BYTES, unit="bytes", first_lost_line=1
                )

    def _imports_too_deep(self, files: InstructionFiles) -> Iterator[Cut]:
        loaded = self.loaded_files(files)
        loaded_paths = {item.file.path for item in loaded}
        deepest = [item.file for item in loaded if item.depth == self.import_depth]
        for importer in deepest:
            for found in files.imports_of(importer):
                if found.target.path not in loaded_paths:
                    yield Cut(
                        agent=self.name,
                        path=found.target.path,
                        size=self.import_depth + 1,
                        limit=self.import_depth,
                        unit="imports deep",
                        first_lost_line=1,
                        why=f"{importer.path}:{found.link.line} imports it",
                    )

    def shadowed_file(self, files: InstructionFiles) -> ShadowedFile | None:
        """Return AGENTS.md, if a CLAUDE.md stands in its way that neither imports it nor is a copy of it."""
        shared = files.existing(SHARED_INSTRUCTIONS)
        own = files.existing(*_OWN_FILES)
        if not shared or not own or shared[0].digest == own[0].digest:
            return None
        if any(loaded.file is shared[0] for loaded in self.loaded_files(files)):
            return None
        return ShadowedFile(agent=self.name, path=shared[0].path, hidden_by=own[0].path)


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
