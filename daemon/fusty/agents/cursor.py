"""Cursor: rule files, of which only those marked `alwaysApply` load at every start."""

from pathlib import Path

from fusty.agents import hook_rules, skill_rules
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent
from fusty.agents.builder import ContextBuilder
from fusty.agents.context import Kind


class Cursor(Agent):
    """The Cursor editor."""

    name = "cursor"
    title = "Cursor"
    default_folder = ".cursor"

    project_files = (".cursorrules",)
    rule_folders = (".cursor/rules",)
    skill_folders = (".cursor/skills",)
    definition_folders = (".cursor/commands",)
    others_names = (SHARED_INSTRUCTIONS,)
    rule_suffixes = (".md", ".mdc")
    skills = skill_rules.CURSOR
    hook = hook_rules.CURSOR

    def add_rule(self, builder: ContextBuilder, path: Path, folder: Path) -> None:
        file = builder.start.find(path)
        if file and builder.text(file).header.word("alwaysapply") == "true":
            builder.load(path, "a rule for every path", Kind.RULE)
        else:
            builder.offer(path, "when it applies", Kind.RULE)
