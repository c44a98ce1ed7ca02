"""Copilot: one instruction file, and rule files that each say which paths they apply to."""

from fusty.agents.base import RulesAgent
from fusty.agents.loading import InstructionFile


class Copilot(RulesAgent):
    """GitHub Copilot."""

    name = "copilot"
    title = "Copilot"
    default_folder = ".copilot"
    folder_variable = "COPILOT_HOME"

    project_files = (".github/copilot-instructions.md",)
    rule_folders = (".github/instructions",)
    skill_folders = (".github/skills",)
    definition_folders = (".github/agents", ".github/prompts")

    def always_loads(self, rule: InstructionFile) -> bool:
        return rule.front_matter.text("applyto") in ("**", "**/*")
