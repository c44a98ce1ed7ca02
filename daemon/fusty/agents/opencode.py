"""OpenCode."""

from fusty.agents.base import SHARED_INSTRUCTIONS, Agent


class OpenCode(Agent):
    """OpenCode."""

    name = "opencode"
    title = "OpenCode"
    default_folder = ".config/opencode"

    user_files = (SHARED_INSTRUCTIONS,)
    others_names = (SHARED_INSTRUCTIONS,)
