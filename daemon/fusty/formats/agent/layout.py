"""Where each agent looks for instructions and memory."""

import json
import os
from pathlib import Path
from posixpath import basename

from fusty.model import Root
from fusty.reading.cache import ScanCache
from fusty.reading.reader import Reader, Surroundings
from fusty.system.locations import Locations

INSTRUCTION_NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md")
CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
MEMORY_INDEX = "MEMORY.md"
SECTIONS_PREFIX = "sections-"  # archives of sections, as opposed to whole files moved aside
RULE_FOLDERS = {
    ".claude/rules": "claude",
    ".cursor/rules": "cursor",
    ".kiro/steering": "kiro",
    ".clinerules": "cline",
    ".github/instructions": "copilot",
}
SINGLE_FILES = {".github/copilot-instructions.md": "copilot", ".cursorrules": "cursor", ".clinerules": "cline"}
_USER_FILES = {"claude": ("CLAUDE.md",), "codex": ("AGENTS.override.md", "AGENTS.md"), "gemini": ("GEMINI.md",)}


def files_of(reader: Reader) -> list[str]:
    root = reader.root
    if root.file:
        return [root.file]
    if root.variant == "memory":
        return reader.walk()
    if root.variant in _USER_FILES:
        rules = reader.walk("rules") if root.variant == "claude" else []
        return [*filter(reader.exists, _USER_FILES[root.variant]), *rules]
    return project_files(reader)


def project_files(reader: Reader) -> list[str]:
    named = [path for path in (*INSTRUCTION_NAMES, ".claude/CLAUDE.md", *SINGLE_FILES) if reader.exists(path)]
    nested = reader.surroundings.nested(reader.root.path)
    return [
        *(path for path in named if path != ".clinerules" or not reader.is_folder(path)),
        *(path for folder in RULE_FOLDERS for path in reader.walk(folder, (".md", ".mdc"))),
        *reader.walk(".claude/agent-memory"),
        *(path for path in nested if "/" in path and basename(path) in INSTRUCTION_NAMES),
    ]


def user_root(locations: Locations, agent: str) -> Root:
    folder = locations.agents[agent]
    return Root(folder, "agent", folder, None, variant=agent)


def user_roots(locations: Locations, cache: ScanCache, surroundings: Surroundings) -> list[Root]:
    roots = (user_root(locations, agent) for agent in _USER_FILES)
    return [root for root in roots if files_of(Reader(root, cache, surroundings))]


def archive_folder(root: Root) -> str:
    """Beside what the agent reads, never in it."""
    if root.variant == "memory":
        return f"../{root.path.name}-archive"
    return "instructions-archive" if root.variant else ".claude/instructions-archive"


def topic_folder(root: Root) -> str:
    """For sections that `split` moved out, where no agent loads them by itself."""
    return "agent-topics" if root.variant else "docs/agent-topics"


def memory_name(project: Path) -> str:
    """Claude Code's name for a project. It is lossy, so it is only ever computed forwards."""
    encoded = str(project).encode("utf-16-be", "surrogatepass")
    units = [int.from_bytes(encoded[at : at + 2]) for at in range(0, len(encoded), 2)]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= 200:
        return name
    value = 0
    for unit in units:
        value = (value * 31 + unit) & 0xFFFFFFFF
    value, digits = min(value, 2**32 - value), ""
    while value:
        value, digit = divmod(value, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:200]}-{digits or 0}"


def memory_folder(locations: Locations, main_checkout: Path) -> Path:
    claude = locations.agents["claude"]
    try:
        chosen = json.loads((claude / "settings.json").read_bytes())["autoMemoryDirectory"]
        if os.path.isabs(folder := locations.expand(chosen)):
            return folder
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    return claude / "projects" / memory_name(main_checkout) / "memory"
