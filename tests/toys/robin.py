"""Robin: ROBIN.md, of which it reads 100 lines."""

from fusty import agents
from fusty.agents.base import Agent, Hook
from fusty.agents.loading import Cut


class Robin(Agent):
    name = "robin"
    title = "Robin"
    default_folder = ".robin"

    instruction_names = ("ROBIN.md",)
    hook = Hook(settings_file="hooks.json", shim_name="plain", prompt_event="BeforePrompt")

    def cuts(self, files):
        for file in self.starting_files(files):
            lost = 101 if file.lines > 100 else 0
            yield Cut(agent=self.name, path=file.path, size=file.lines, limit=100, unit="lines", first_lost_line=lost)


agents.register(Robin())
