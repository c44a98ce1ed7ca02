"""Where the agents' files lie, put together from what each agent says of itself."""

import os
from pathlib import Path
from posixpath import basename

from fusty.agents import AGENTS
from fusty.agents.base import MEMORY_INDEX, Agent, ScopedRules
from fusty.model import Root
from fusty.reading.reader import Reader
from fusty.system.locations import Locations

FORMAT_NAME = "agent"
RULE_SUFFIXES = (".md", ".mdc")
SECTIONS_PREFIX = "sections-"  # marks archives of sections, as opposed to whole files that were moved aside
_PROJECT_ARCHIVE = ".claude/instructions-archive"

# There are three kinds of root. A project's own files have no variant. An agent's user-wide files have its name as
# their variant, and its memory of one project has the variant that its `Memory` gives.


def user_root(agent: Agent, locations: Locations) -> Root:
    """Return the root of an agent's user-wide instructions."""
    folder = agent.folder(locations)
    return Root(folder, FORMAT_NAME, project=folder, boundary=None, variant=agent.name)


def memory_root(agent: Agent, locations: Locations, main_checkout: Path, project: Path) -> Root | None:
    """Return the root of an agent's memory of a checkout, whether or not it exists, if that agent keeps any."""
    folder = agent.memory_folder(locations, main_checkout)
    if folder is None or agent.memory is None:
        return None
    return Root(folder, FORMAT_NAME, project=project, boundary=None, variant=agent.memory.root_variant)


def memory_owner(root: Root) -> Agent | None:
    """Return the agent whose memory this root is, if it is memory."""
    for agent in AGENTS.values():
        if agent.memory and agent.memory.root_variant == root.variant:
            return agent
    return None


def instruction_names() -> list[str]:
    """Return the names of the files that some agent reads in any folder of a project."""
    return list(dict.fromkeys(name for agent in AGENTS.values() for name in agent.instruction_names))


def _project_memory_folders() -> list[str]:
    return [folder for agent in AGENTS.values() if agent.memory for folder in agent.memory.project_folders]


def is_memory(root: Root, path: str) -> bool:
    """Whether a file is one that an agent wrote for itself, or the index of such files."""
    return root.file == MEMORY_INDEX or memory_owner(root) is not None or _is_under(path, _project_memory_folders())


def follows_imports(path: str) -> bool:
    """Whether `@file` is an import in this file. In memory, and in some agents' rules, it means something else."""
    if basename(path) == MEMORY_INDEX or _is_under(path, _project_memory_folders()):
        return False
    for agent in AGENTS.values():
        is_own = path in agent.project_files or _is_under(path, list(agent.rule_folders))
        if is_own and not agent.import_depth:
            return False
    return True


def _is_under(path: str, folders: list[str]) -> bool:
    return any(path.startswith(f"{folder}/") for folder in folders)


def is_found_by_name(root: Root, path: str) -> bool:
    """Whether a file is one that agents look for under this very name, whatever its suffix."""
    return path == root.file or any(path in agent.project_files for agent in AGENTS.values())


def files_of(reader: Reader) -> list[str]:
    """Return the paths of the files that agents find by themselves in a root of any kind."""
    root = reader.root
    if root.file:
        return [root.file]
    if memory_owner(root):
        return reader.walk()
    if agent := AGENTS.get(root.variant):
        rules = [path for folder in agent.user_rule_folders for path in reader.walk(folder)]
        return [path for path in agent.user_files if reader.exists(path)] + rules
    return project_files(reader)


def project_files(reader: Reader) -> list[str]:
    """Return the paths of a project's instruction files, rules and in-project memory."""
    memory = [path for folder in _project_memory_folders() for path in reader.walk(folder)]
    names = instruction_names()
    nested = reader.surroundings.nested(reader.root.path)
    return top_instructions(reader) + memory + [path for path in nested if "/" in path and basename(path) in names]


def top_instructions(reader: Reader) -> list[str]:
    """Return the paths of the instruction files and rules that apply to a whole project."""
    rule_folders = [folder for agent in AGENTS.values() for folder in agent.rule_folders]
    fixed = instruction_names() + [path for agent in AGENTS.values() for path in agent.project_files]
    # A name may serve for a file or for a folder of rules.
    files = [path for path in fixed if reader.exists(path) and not (path in rule_folders and reader.is_folder(path))]
    return files + [path for folder in rule_folders for path in reader.walk(folder, RULE_SUFFIXES)]


def archive_folder(root: Root) -> str:
    """Return where a root's archives go: beside what the agent reads, never in it."""
    if memory_owner(root):
        return f"../{root.path.name}-archive"
    return os.path.basename(_PROJECT_ARCHIVE) if root.variant else _PROJECT_ARCHIVE


def topic_folder(root: Root) -> str:
    """Return where `split` puts sections, so that no agent loads them by itself."""
    return "agent-topics" if root.variant else "docs/agent-topics"


def scoped_rules() -> ScopedRules | None:
    """Return where rules that load only for certain paths go: with the first agent that has such rules."""
    return next((agent.scoped_rules for agent in AGENTS.values() if agent.scoped_rules), None)
