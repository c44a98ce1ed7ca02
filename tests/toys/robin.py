"""Robin: ROBIN.md, of which it reads 100 lines."""

from msgspec.structs import replace

from fusty import agents
from fusty.agents.base import Agent
from fusty.agents.context import Cut
from fusty.agents.hooks import Hook


def count_lines(data):
    return len(data.splitlines())


class Robin(Agent):
    name = "robin"
    title = "Robin"
    default_folder = ".robin"

    instruction_names = ("ROBIN.md",)
    hook = Hook(settings_file="hooks.json", shim_name="plain", prompt_event="BeforePrompt")

    def on_loading(self, entry, file, builder):
        lines = builder.start.parse(file, count_lines) or 0
        lost = 101 if lines > 100 else 0
        return replace(entry, cut=Cut(size=lines, limit=100, unit="lines", first_lost_line=lost))


agents.register(Robin())
