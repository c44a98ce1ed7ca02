"""What fusty's model says that an agent loads from a layout, worked out in this process and with no real agent."""

from posixpath import dirname, relpath

from fusty.agents import AGENTS
from fusty.agents.start import Start
from support.real_agents import WHOLE, build
from support.scanned import snapshots


def context_of(world, agent, layout):
    """Write a layout, and return the agent's context in it."""
    place = build(world, layout)
    (snapshot,) = (found for found in snapshots(world, place(".")) if found.root.path == place("."))
    return AGENTS[agent].context(Start(place(layout.start), snapshot.reader))


def entries(world, agent, layout):
    """Write a layout, and return the context's entries in order, by their paths as the layout writes them."""
    project = world.home / "src/app"
    files = context_of(world, agent, layout).files
    return {str(file.path).replace(f"{project}/", "").replace(f"{world.home}/", "~/"): file for file in files}


def at_start(world, agent, layout):
    """Write a layout, and return the paths of the files that are sent with the first prompt, in order."""
    return [path for path, file in entries(world, agent, layout).items() if file.loaded == "start"]


def sent_files(compared):
    """Return the paths of the files that reached the model whole, from the result of `compare`."""
    return [path for path, outcome in compared.items() if outcome == WHOLE]


def import_chain(stem, length):
    """Return files of which each imports the next, from `STEM1.md` on. The last imports one more."""
    return {f"{stem}{number}.md": f"@{stem}{number + 1}.md" for number in range(1, length + 1)}


def random_imports(chance, folders, names):
    """Return instruction files and notes in some folders, which import each other in ways that may not work.

    No chain of imports enters the project and leaves it again: fusty would not read the file to which it leads out.
    """
    forms = ["@{}", "@./{}", "See @{} first.", "See @{}.", "- @{}", "> @{}", "<!-- @{} -->", "**@{}**", "`@{}`"]
    forms += ["` @{} `", "- ` @{} `", "```\n@{}\n```", "~~~\n@{}\n~~~", "Code:\n\n    @{}"]
    instructions = [folder + name for folder in folders for name in names if chance.random() < 0.7]
    notes = [f"{folder}note{number}.md" for folder in folders for number in range(6)]

    def full(path):
        return path.replace("~", "", 1) if path.startswith("~") else f"/src/app/{path}"

    def text_of(path):
        choices = [note for note in notes if note.startswith("~") or not path.startswith("~")]
        targets = [relpath(full(note), dirname(full(path))) for note in chance.sample(choices, 3)]
        return "\n\n".join(chance.choice(forms).format(target) for target in targets)

    return {path: text_of(path) for path in instructions + notes}
