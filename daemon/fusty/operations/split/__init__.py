"""Moving entries or sections to side files that the agent reads only when it needs them."""

from fusty.operations.split.moving import DraftedSplit, Saving, Splitter, draft_splitting, movable
from fusty.operations.split.proposals import Proposal, proposals, select

__all__ = ["DraftedSplit", "Proposal", "Saving", "Splitter", "draft_splitting", "movable", "proposals", "select"]
