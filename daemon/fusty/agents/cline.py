"""Cline: `.clinerules`, which is either one file or a folder of rule files."""

from pathlib import Path

from fusty.agents import skill_rules
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent
from fusty.agents.builder import ContextBuilder
from fusty.agents.context import Kind

_RUN_ON_REQUEST = (".clinerules/workflows/", ".clinerules/hooks/")


class Cline(Agent):
    """The Cline extension and CLI."""

    name = "cline"
    title = "Cline"
    default_folder = ".cline"

    project_files = (".clinerules",)
    rule_folders = (".clinerules",)
    others_names = (SHARED_INSTRUCTIONS,)
    skills = skill_rules.CLINE

    def add_rule(self, builder: ContextBuilder, path: Path, folder: Path) -> None:
        if builder.name_of(path).startswith(_RUN_ON_REQUEST):
            builder.offer(path, "when the person runs it", Kind.RULE)
        else:
            super().add_rule(builder, path, folder)
