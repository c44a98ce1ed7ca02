"""Gemini CLI: GEMINI.md with its imports."""

from collections.abc import Mapping

from fusty.agents import hook_rules, skill_rules
from fusty.agents.base import Agent


class Gemini(Agent):
    """Google's Gemini CLI."""

    name = "gemini"
    title = "Gemini"
    default_folder = ".gemini"

    instruction_names = ("GEMINI.md",)
    user_files = ("GEMINI.md",)
    import_depth = 4

    skills = skill_rules.GEMINI
    hook = hook_rules.GEMINI

    def hooks_are_off(self, settings: Mapping[str, object]) -> bool:
        switches = settings.get("hooksConfig")
        return isinstance(switches, dict) and switches.get("enabled") is False
