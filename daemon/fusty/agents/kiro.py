"""Kiro: steering files, which load at every start unless their `inclusion` says otherwise."""

from pathlib import Path

from fusty.agents import skill_rules
from fusty.agents.base import SHARED_INSTRUCTIONS, Agent
from fusty.agents.builder import ContextBuilder
from fusty.agents.context import Kind


class Kiro(Agent):
    """The Kiro editor."""

    name = "kiro"
    title = "Kiro"
    default_folder = ".kiro"

    rule_folders = (".kiro/steering",)
    others_names = (SHARED_INSTRUCTIONS,)
    skills = skill_rules.KIRO

    def add_rule(self, builder: ContextBuilder, path: Path, folder: Path) -> None:
        file = builder.start.find(path)
        if file and builder.text(file).header.word("inclusion") in ("", "always"):
            builder.load(path, "a rule for every path", Kind.RULE)
        else:
            builder.offer(path, "when it applies", Kind.RULE)
