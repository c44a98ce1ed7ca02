"""Which skills an agent offers to the model."""

from msgspec import Struct

from fusty.agents.builder import ContextBuilder


class SkillRules(Struct, frozen=True, kw_only=True):
    """Where one agent looks for skills, and what it makes of their faults."""

    def add_skills(self, builder: ContextBuilder) -> None:
        """Add the skills of the project and of the person."""

    def add_user_skills(self, builder: ContextBuilder) -> None:
        """Add the skills in the agent's own folder."""
