"""Gemini CLI: GEMINI.md with its imports."""

from collections.abc import Mapping

from fusty.agents.base import Agent
from fusty.agents.hooks import Hook


class Gemini(Agent):
    """Google's Gemini CLI."""

    name = "gemini"
    title = "Gemini"
    default_folder = ".gemini"

    instruction_names = ("GEMINI.md",)
    user_files = ("GEMINI.md",)
    import_depth = 4

    # Its timeout is in milliseconds.
    hook = Hook(settings_file="settings.json", shim_name="gemini", prompt_event="BeforeAgent", timeout=5000)

    def hooks_are_off(self, settings: Mapping[str, object]) -> bool:
        switches = settings.get("hooksConfig")
        return isinstance(switches, dict) and switches.get("enabled") is False
