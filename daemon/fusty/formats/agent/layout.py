"""Where the agents' files lie, put together from what each agent says of itself."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from posixpath import basename

from fusty.agents import AGENTS
from fusty.agents.base import MEMORY_INDEX, SHARED_INSTRUCTIONS, Agent, ScopedRules
from fusty.model import Root
from fusty.reading.reader import Reader
from fusty.system.locations import Locations, resolved

FORMAT_NAME = "agent"
RULE_SUFFIXES = (".md", ".mdc")
SECTIONS_PREFIX = "sections-"  # marks archives of sections, as opposed to whole files that were moved aside
TOPICS = "agent-topics"
_PROJECT_ARCHIVE = ".claude/instructions-archive"

# There are four kinds of root. A project's own files have no variant. An agent's user-wide files have its name as
# their variant, and those that all agents share have the one below. Its memory has the variant that its `Memory` gives.
_SHARED_VARIANT = "shared"


def user_root(agent: Agent, locations: Locations) -> Root:
    """Return the root of an agent's user-wide instructions."""
    folder = agent.folder(locations)
    return Root(folder, FORMAT_NAME, project=folder, boundary=None, variant=agent.name)


def shared_root(locations: Locations) -> Root:
    """Return the root of the user-wide skills and instructions that several agents read."""
    folder = locations.home / ".agents"
    return Root(folder, FORMAT_NAME, project=folder, boundary=None, variant=_SHARED_VARIANT)


def user_memory_roots(agent: Agent, locations: Locations) -> list[Root]:
    """Return the roots of the memory that an agent keeps for every project, whether or not they exist."""
    folders = [agent.folder(locations) / name for name in agent.memory.user_folders] if agent.memory else []
    return [_memory_root_at(agent, folder, project=folder) for folder in folders]


def rewritten_stores(locations: Locations) -> dict[Path, str]:
    """Return the real folders of memory that an agent rewrites as it sees fit, each with that agent's title."""
    roots = (root for agent in AGENTS.values() for root in user_memory_roots(agent, locations))
    return {resolved(root.path): root.rewritten_by for root in roots if root.rewritten_by}


def memory_root(agent: Agent, locations: Locations, main_checkout: Path, project: Path) -> Root | None:
    """Return the root of an agent's memory of a checkout, whether or not it exists, if that agent keeps any."""
    folder = agent.memory_folder(locations, main_checkout)
    return _memory_root_at(agent, folder, project) if folder and agent.memory else None


def _memory_root_at(agent: Agent, folder: Path, project: Path) -> Root:
    memory = agent.memory
    assert memory is not None
    rewritten_by = agent.title if memory.is_rewritten_by_agent else ""
    variant = memory.root_variant
    return Root(folder, FORMAT_NAME, project=project, boundary=None, variant=variant, rewritten_by=rewritten_by)


def is_projects_own(root: Root) -> bool:
    """Whether a root is all the files that a project has for its agents."""
    return not root.variant and not root.file


def is_user_wide(root: Root) -> bool:
    """Whether a root is an agent's own folder, or the one that agents share."""
    return root.variant in AGENTS or root.variant == _SHARED_VARIANT


def memory_owner(root: Root) -> Agent | None:
    """Return the agent whose memory this root is, if it is memory."""
    for agent in AGENTS.values():
        if agent.memory and agent.memory.root_variant == root.variant:
            return agent
    return None


def instruction_names() -> list[str]:
    """Return the names of the files that some agent reads in any folder of a project."""
    return list(dict.fromkeys(name for agent in AGENTS.values() for name in agent.instruction_names))


def nested_folders() -> list[str]:
    """Return the folders of rules, skills and definitions, which each package of a project may have for itself."""
    of_agents = ((*agent.rule_folders, *agent.skill_folders, *agent.definition_folders) for agent in AGENTS.values())
    return list(dict.fromkeys(folder for folders in of_agents for folder in folders))


def package_of(path: str) -> str:
    """Return the subfolder in whose hidden folder a file lies, such as `pkg` for `pkg/.claude/rules/a.md`, or ""."""
    package, has_hidden_folder, _ = path.partition("/.")
    return package if has_hidden_folder else ""


def is_rule(root: Root, path: str) -> bool:
    """Whether a file lies in some agent's folder of rules."""
    if agent := AGENTS.get(root.variant):
        return _is_under(path, list(agent.user_rule_folders))
    return is_projects_own(root) and is_in_any(path, _rule_folders()) and not is_in_any(path, _skill_folders())


def _rule_folders() -> list[str]:
    return list(dict.fromkeys(folder for agent in AGENTS.values() for folder in agent.rule_folders))


def _skill_folders() -> list[str]:
    return [folder for agent in AGENTS.values() for folder in agent.skill_folders]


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
        is_own = path in agent.project_files or is_in_any(path, agent.rule_folders)
        if is_own and not agent.import_depth and path not in agent.importing_files:
            return False
    return True


def _is_under(path: str, folders: list[str]) -> bool:
    return any(path.startswith(f"{folder}/") for folder in folders)


def is_in_any(path: str, folders: Iterable[str]) -> bool:
    """Whether a file lies below one of these folders, which may stand at the top of its root or further down."""
    rooted = f"/{path}"
    return any(f"/{folder}/" in rooted for folder in folders)


def is_found_by_name(root: Root, path: str) -> bool:
    """Whether a file is one that agents look for under this very name or in its folder, whatever its suffix."""
    return path == root.file or is_rule(root, path) or any(path in agent.project_files for agent in AGENTS.values())


def files_of(reader: Reader) -> list[str]:
    """Return the paths of the files that agents find by themselves in a root of any kind."""
    root = reader.root
    if root.file:
        return [root.file]
    if memory_owner(root):
        return reader.walk()
    if agent := AGENTS.get(root.variant):
        suffixes = (*RULE_SUFFIXES, *agent.rule_suffixes)
        rules = [path for folder in agent.user_rule_folders for path in reader.walk(folder, suffixes)]
        return [path for path in agent.user_files if reader.exists(path)] + rules
    if root.variant == _SHARED_VARIANT:
        return [SHARED_INSTRUCTIONS] if reader.exists(SHARED_INSTRUCTIONS) else []
    return project_files(reader)


def project_files(reader: Reader) -> list[str]:
    """Return the paths of a project's instruction files, rules and in-project memory."""
    memory = [path for folder in _project_memory_folders() for path in reader.walk(folder)]
    names = instruction_names()
    nested = reader.surroundings.nested(reader.root.path)
    named = [path for path in nested if "/" in path and basename(path) in names]
    rules = [path for path in reader.surroundings.in_nested_folders(reader.root.path) if is_rule(reader.root, path)]
    return top_instructions(reader) + memory + named + rules


def top_instructions(reader: Reader) -> list[str]:
    """Return the paths of the instruction files and rules that apply to a whole project."""
    rule_folders = _rule_folders()
    fixed = instruction_names() + [path for agent in AGENTS.values() for path in agent.project_files]
    # A name may serve for a file or for a folder of rules.
    files = [path for path in fixed if reader.exists(path) and not (path in rule_folders and reader.is_folder(path))]
    rules = [
        path
        for agent in AGENTS.values()
        for folder in agent.rule_folders
        for path in reader.walk(folder, (*RULE_SUFFIXES, *agent.rule_suffixes))
    ]
    return files + _misspelt_instructions(reader, files) + [path for path in rules if is_rule(reader.root, path)]


def _misspelt_instructions(reader: Reader, found: list[str]) -> list[str]:
    """Return the files at the top of a project that have an absent instruction file's name in another case."""
    absent = [name for name in instruction_names() if name not in found]
    spellings = [spelt for name in absent for spelt in (name.lower(), name.capitalize(), name.upper())]
    return [name for name in spellings if reader.exists(name)]


def archive_folder(root: Root) -> str:
    """Return where a root's archives go: beside what the agent reads, never in it."""
    if memory_owner(root):
        return f"../{root.path.name}-archive"
    return os.path.basename(_PROJECT_ARCHIVE) if root.variant else _PROJECT_ARCHIVE


def topic_folders(root: Root) -> tuple[str, ...]:
    """Return where `split` may put sections, so that no agent loads them by itself. The first is the usual place."""
    return (TOPICS,) if root.variant else (f"docs/{TOPICS}", TOPICS)


def topic_folder_beside(root: Root, path: str) -> str | None:
    """Return where the sections of a subfolder's own instruction file go, or None for any other file."""
    folder, name = os.path.split(path)
    package = package_of(path) or (folder if name in instruction_names() else "")
    if root.variant or not package:
        return None
    is_for_the_whole_project = any(path in agent.project_files for agent in AGENTS.values())
    if package.startswith(".") and (is_for_the_whole_project or is_rule(root, path)):
        return None
    return f"{package}/{TOPICS}"


def is_topic(path: str) -> bool:
    """Whether a file lies where `split` puts sections."""
    return path.endswith(".md") and os.path.basename(os.path.dirname(path)) == TOPICS


def scoped_rules() -> ScopedRules | None:
    """Return where rules that load only for certain paths go: with the first agent that has such rules."""
    return next((agent.scoped_rules for agent in AGENTS.values() if agent.scoped_rules), None)


def side_file_paths(reader: Reader, origins: Sequence[str] = ()) -> list[str]:
    """Return the side files at the top of a root, and beside any of these files that lies in a subfolder."""
    beside = filter(None, (topic_folder_beside(reader.root, origin) for origin in origins))
    folders = dict.fromkeys((*topic_folders(reader.root), *beside))
    return [path for folder in folders for path in reader.walk(folder, deep=False)]
