"""Claude Code: CLAUDE.md with its imports, rule files, and a memory folder for each project."""

import json
import os
import string
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from fusty.agents import hook_rules, measuring, skill_rules
from fusty.agents.base import MEMORY_INDEX, SHARED_INSTRUCTIONS, Agent, Memory, ScopedRules
from fusty.agents.builder import ContextBuilder, Text
from fusty.agents.context import ContextFile, Cut, Kind, Loaded
from fusty.agents.measuring import RunningSize
from fusty.agents.start import FoundFile
from fusty.system.locations import Locations
from fusty.text.source import decode_text

_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")  # in the order in which they load
_MOST_BYTES = 4 * 1024 * 1024  # a larger file is skipped whole
_INDEX_LINES = 200
_INDEX_CHARACTERS = 25_000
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
        root_variant="memory",
        project_folders=(".claude/agent-memory", ".claude/agent-memory-local"),
        user_folders=("agent-memory",),
    )
    scoped_rules = ScopedRules(
        project_folder=".claude/rules", user_folder="rules", split_from=("CLAUDE.md", ".claude/CLAUDE.md")
    )
    skills = skill_rules.CLAUDE
    hook = hook_rules.CLAUDE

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

    def add_project_files(self, builder: ContextBuilder) -> None:
        start = builder.start
        folders = start.all_folders()
        own = [folder / name for folder in folders for name in _OWN_FILES if start.find(folder / name)]
        if start.locations:
            own = [path for path in own if path.parent != self.folder(start.locations)]
        for folder in folders:
            for name in _OWN_FILES if own else (SHARED_INSTRUCTIONS,):
                builder.load(folder / name, "project instructions")
            for rule in start.files_below(folder / ".claude/rules"):
                self.add_rule(builder, rule, folder)
        if own:
            builder.hide(start.folder / SHARED_INSTRUCTIONS, by=own[-1])
        for path in start.nested(*self.instruction_names):
            builder.offer(path, "when it reads a file in that folder")

    def add_memory(self, builder: ContextBuilder) -> None:
        super().add_memory(builder)
        for name in self.memory.project_folders:
            for path in builder.start.files_below(builder.start.folder / name, (MEMORY_INDEX,)):
                _add_index(builder, path, Loaded.ON_DEMAND, "the memory of a subagent")

    def add_memory_index(self, builder: ContextBuilder, path: Path) -> None:
        _add_index(builder, path, Loaded.START, "the index of its memory")

    def read(self, data: bytes) -> Text:
        text = decode_text(data)
        sizes = measuring.running_sizes(text)
        characters = sizes[-1].characters if sizes else 0
        return Text(characters=characters, imports=measuring.imports_in(text), header=measuring.header_of(text))

    def on_loading(self, entry: ContextFile, file: FoundFile, builder: ContextBuilder) -> ContextFile:
        if file.size <= _MOST_BYTES:
            return entry
        cut = Cut(size=file.size, limit=_MOST_BYTES, unit="bytes", first_lost_line=1)
        return replace(entry, loaded=Loaded.NEVER, why="it is over 4 MiB", cut=cut)


def _add_index(builder: ContextBuilder, path: Path, loaded: Loaded, why: str) -> None:
    """Add a memory index, measured against whichever of its two limits it is nearer to."""
    file = builder.start.find(path)
    if file is None:
        return
    sizes = builder.start.parse(file, _running_sizes) or ()
    fitting = [size for size in sizes[:_INDEX_LINES] if size.characters <= _INDEX_CHARACTERS]
    first_lost = sizes[len(fitting)].line if len(fitting) < len(sizes) else 0
    entry = builder.describe(file, Kind.MEMORY, loaded, why)
    if len(sizes) / _INDEX_LINES >= entry.characters / _INDEX_CHARACTERS:
        cut = Cut(size=len(sizes), limit=_INDEX_LINES, unit="lines", first_lost_line=first_lost)
    else:
        cut = Cut(size=entry.characters, limit=_INDEX_CHARACTERS, unit="characters", first_lost_line=first_lost)
    builder.add(replace(entry, characters=fitting[-1].characters if fitting else 0, cut=cut))


def _running_sizes(data: bytes) -> tuple[RunningSize, ...]:
    return measuring.running_sizes(decode_text(data))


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
