"""What fusty's model of an agent says of some files, without running the agent or the command."""

from fusty.agents.context import Loaded
from support.scanned import snapshots
from support.world import write


def header(*lines):
    """Return the text of a file with these lines of front matter, for a `Layout`."""
    return "\n".join(["---", *lines, "---", "\0"])


def context_of(world, agent, files):
    """Write files, by their path from the project or from `~/`, and return the agent's context at the project's top."""
    project = world.project()
    for path, text in files.items():
        folder = world.home if path.startswith("~/") else project
        write(folder, {path.removeprefix("~/"): text.replace("\0", "Be brief.\n")})
    (snapshot,) = (found for found in snapshots(world, project) if found.root.path == project)
    return snapshot.parsed.loading.context(agent)


def entries(world, agent, files):
    """Return what an agent makes of each file, by the path that `context_of` takes."""

    def name(path):
        is_inside = path.is_relative_to(world.project())
        return str(path.relative_to(world.project())) if is_inside else f"~/{path.relative_to(world.home)}"

    return {name(file.path): file for file in context_of(world, agent, files).files}


def at_start(found):
    """Return the paths of the entries that load at the start."""
    return [path for path, file in found.items() if file.loaded is Loaded.START]


def flaws(found):
    """Return the flaw of each entry that has one."""
    return {path: file.flaw for path, file in found.items() if file.flaw}
