"""Copilot: one instruction file, and rule files that each say which paths they apply to."""

from pathlib import Path

from fusty.agents import hook_rules, skill_rules
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent
from fusty.agents.builder import ContextBuilder
from fusty.agents.context import Kind


class Copilot(Agent):
    """GitHub Copilot."""

    name = "copilot"
    title = "Copilot"
    default_folder = ".copilot"
    folder_variable = "COPILOT_HOME"

    project_files = (".github/copilot-instructions.md",)
    rule_folders = (".github/instructions",)
    skill_folders = (".github/skills",)
    definition_folders = (".github/agents", ".github/prompts")
    others_names = (SHARED_INSTRUCTIONS,)
    skills = skill_rules.COPILOT
    hook = hook_rules.COPILOT

    def add_rule(self, builder: ContextBuilder, path: Path, folder: Path) -> None:
        file = builder.start.find(path)
        if file and builder.text(file).header.text("applyto") in ("**", "**/*"):
            builder.load(path, "a rule for every path", Kind.RULE)
        else:
            builder.offer(path, "for the paths that it names", Kind.RULE)
