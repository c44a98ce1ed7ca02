"""Kiro: steering files, which load at every start unless their `inclusion` says otherwise."""

from fusty.agents.base import RulesAgent
from fusty.agents.loading import InstructionFile


class Kiro(RulesAgent):
    """The Kiro editor."""

    name = "kiro"
    title = "Kiro"
    default_folder = ".kiro"

    rule_folders = (".kiro/steering",)

    def always_loads(self, rule: InstructionFile) -> bool:
        return rule.front_matter.word("inclusion") in ("", "always")
