"""Asking every agent what it makes of a root, and adding what it loads from elsewhere."""

from collections.abc import Iterator

from msgspec.structs import replace

from fusty.agents import AGENTS
from fusty.agents.base import MEMORY_INDEX, Agent
from fusty.agents.loading import Load, Loading
from fusty.formats.agent import layout
from fusty.formats.agent.files import AgentFiles
from fusty.model import Root
from fusty.reading.reader import Reader


def loading_of(files: AgentFiles) -> Loading:
    """Return what each agent loads from a root at every start, where it stops, and what it ignores."""
    agents = _agents_reading(files.reader.root)
    locations = files.reader.surroundings.locations
    installed = [name for name, agent in AGENTS.items() if locations and agent.folder(locations).is_dir()]
    return Loading(
        loads=[load for agent in agents if (load := _load(agent, files))],
        cuts=[cut for agent in agents for cut in agent.cuts(files)],
        shadowed=[shadowed for agent in agents if (shadowed := agent.shadowed_file(files))],
        installed=frozenset(installed),
    )


def _agents_reading(root: Root) -> list[Agent]:
    owner = layout.memory_owner(root) or AGENTS.get(root.variant)
    return [owner] if owner else list(AGENTS.values())


def _load(agent: Agent, files: AgentFiles) -> Load | None:
    sizes = _loaded_sizes(agent, files)
    if not sizes:
        return None
    elsewhere = 0
    if files.is_project:
        elsewhere = sum(sum(_loaded_sizes(agent, other).values()) for other in _loaded_beside(agent, files.reader))
    return Load(agent.name, sizes, elsewhere)


def _loaded_sizes(agent: Agent, files: AgentFiles) -> dict[str, int]:
    """Return the characters that an agent loads from each of a root's files."""
    if agent.memory and layout.memory_owner(files.reader.root):
        most = agent.memory.index_characters
        return {index.path: min(index.characters, most) for index in files.existing(MEMORY_INDEX)}
    return {loaded.file.path: agent.characters_loaded(loaded.file, files) for loaded in agent.loaded_files(files)}


def _loaded_beside(agent: Agent, project: Reader) -> Iterator[AgentFiles]:
    """Return the other roots from which an agent loads when it starts in a project."""
    for root in _personal_roots(agent, project):
        reader = Reader(root, project.cache, project.surroundings)
        yield AgentFiles(reader, layout.files_of(reader))
    boundary = project.root.boundary
    for folder in project.root.path.parents:
        if boundary and folder.is_relative_to(boundary):
            root = Root(folder, layout.FORMAT_NAME, project=folder, boundary=boundary, variant=agent.name)
            reader = Reader(root, project.cache, project.surroundings)
            yield AgentFiles(reader, [name for name in layout.instruction_names() if reader.exists(name)])


def _personal_roots(agent: Agent, project: Reader) -> Iterator[Root]:
    """Return an agent's user-wide files and its memory index for a project, unless only the repository may be read."""
    locations = project.surroundings.locations
    if not locations:
        return
    if agent.user_files:
        yield layout.user_root(agent, locations)
    checkout = project.surroundings.main_checkout(project.root.path)
    if memory := layout.memory_root(agent, locations, checkout, project.root.project):
        yield replace(memory, file=MEMORY_INDEX)
