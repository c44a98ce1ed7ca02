"""Qwen Code."""

from fusty.agents import hook_rules, skill_rules
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent


class QwenCode(Agent):
    """Qwen Code."""

    name = "qwen"
    title = "Qwen Code"
    default_folder = ".qwen"

    instruction_names = ("QWEN.md",)
    rule_folders = (".qwen/rules",)
    user_files = ("QWEN.md",)
    others_names = (SHARED_INSTRUCTIONS,)
    skills = skill_rules.QWEN
    hook = hook_rules.QWEN
