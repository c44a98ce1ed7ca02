"""The coding agents, a module each: which files they load, where they stop, and how they take fusty's hook."""

from fusty.agents.base import Agent
from fusty.agents.claude import ClaudeCode
from fusty.agents.cline import Cline
from fusty.agents.codex import Codex
from fusty.agents.copilot import Copilot
from fusty.agents.cursor import Cursor
from fusty.agents.gemini import Gemini
from fusty.agents.kiro import Kiro
from fusty.agents.opencode import OpenCode
from fusty.agents.pi import Pi
from fusty.agents.qwen import QwenCode

AGENTS: dict[str, Agent] = {}


def register(*agents: Agent) -> None:
    """Make agents known to the rest of fusty. They are listed in the order in which they were registered."""
    for agent in agents:
        AGENTS[agent.name] = agent


register(ClaudeCode(), Codex(), Gemini(), Cursor(), Copilot(), Kiro(), Cline(), OpenCode(), Pi(), QwenCode())
