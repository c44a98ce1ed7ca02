"""OpenCode."""

from fusty.agents import hook_rules, skill_rules
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent


class OpenCode(Agent):
    """OpenCode."""

    name = "opencode"
    title = "OpenCode"
    default_folder = ".config/opencode"

    user_files = (SHARED_INSTRUCTIONS,)
    others_names = (SHARED_INSTRUCTIONS,)
    skills = skill_rules.OPENCODE
    hook = hook_rules.OPENCODE
