"""How much room Claude Code gives to its list of skills."""

from pathlib import Path

from msgspec.structs import replace

from fusty.agents.claude.settings import LOCAL_SETTINGS, SHARED_SETTINGS, USER_SETTINGS
from fusty.agents.settings import parse_json
from fusty.agents.skills import Listing, SkillRules
from fusty.agents.start import Start


class Skills(SkillRules, frozen=True, kw_only=True):
    """Claude Code gives its list of skills a share of the context window, and its own skills come first."""

    window: int = 3_000_000  # characters, with its default model
    default_share: float = 0.01
    built_in: int = 6300

    def listing_for(self, start: Start, own_folder: Path | None) -> Listing:
        files = [start.folder / LOCAL_SETTINGS, start.folder / SHARED_SETTINGS]
        if own_folder:
            files.append(own_folder / USER_SETTINGS)
        share = start.setting(files, parse_json, "skillListingBudgetFraction")
        if not isinstance(share, int | float) or not 0 < share <= 1:
            share = self.default_share
        return replace(self.listing, budget=int(self.window * share) - self.built_in)
