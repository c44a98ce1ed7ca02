"""Qwen Code."""

import re
from pathlib import Path

from fusty.agents import hook_rules, measuring, skill_rules
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent, Memory
from fusty.system.locations import Locations


class QwenCode(Agent):
    """Qwen Code."""

    name = "qwen"
    title = "Qwen Code"
    default_folder = ".qwen"
    folder_variable = "QWEN_HOME"

    instruction_names = ("QWEN.md",)
    rule_folders = (".qwen/rules",)
    user_files = ("QWEN.md",)
    others_names = (SHARED_INSTRUCTIONS,)

    memory = Memory(root_variant="qwen-memory", user_folders=("memories",))
    skills = skill_rules.QWEN
    hook = hook_rules.QWEN

    def memory_folder(self, locations: Locations, main_checkout: Path) -> Path:
        name = re.sub("[^a-zA-Z0-9]+", lambda run: "-" * measuring.length(run[0]), str(main_checkout))
        return self.folder(locations) / "projects" / name / "memory"
