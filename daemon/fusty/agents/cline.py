"""Cline: `.clinerules`, which is either one file or a folder of rule files."""

from fusty.agents.base import RulesAgent
from fusty.agents.loading import InstructionFile

_RUN_ON_REQUEST = (".clinerules/workflows/", ".clinerules/hooks/")


class Cline(RulesAgent):
    """The Cline extension and CLI."""

    name = "cline"
    title = "Cline"
    default_folder = ".cline"

    project_files = (".clinerules",)
    rule_folders = (".clinerules",)

    def always_loads(self, rule: InstructionFile) -> bool:
        return not rule.path.startswith(_RUN_ON_REQUEST) and super().always_loads(rule)
