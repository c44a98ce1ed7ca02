"""Cursor: rule files, of which only those marked `alwaysApply` load at every start."""

from fusty.agents.base import RulesAgent
from fusty.agents.loading import InstructionFile


class Cursor(RulesAgent):
    """The Cursor editor."""

    name = "cursor"
    title = "Cursor"
    default_folder = ".cursor"

    project_files = (".cursorrules",)
    rule_folders = (".cursor/rules",)
    skill_folders = (".cursor/skills",)
    definition_folders = (".cursor/commands",)

    def always_loads(self, rule: InstructionFile) -> bool:
        return rule.front_matter.word("alwaysapply") == "true"
