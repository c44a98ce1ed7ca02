"""pi."""

from fusty.agents import hook_rules, skill_rules
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent


class Pi(Agent):
    """pi."""

    name = "pi"
    title = "pi"
    default_folder = ".pi/agent"

    user_files = (SHARED_INSTRUCTIONS,)
    others_names = (SHARED_INSTRUCTIONS,)
    skills = skill_rules.PI
    hook = hook_rules.PI
