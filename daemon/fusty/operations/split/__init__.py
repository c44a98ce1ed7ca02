"""Moving entries or sections, unchanged, to side files that the agent reads only when it needs them."""

from fusty.operations.split.moving import DraftedSplit, Saving, draft_splitting, movable, split
from fusty.operations.split.proposals import proposed_parts, select

__all__ = ["DraftedSplit", "Saving", "draft_splitting", "movable", "proposed_parts", "select", "split"]
