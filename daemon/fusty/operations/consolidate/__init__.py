"""Replacing a group of overlapping entries with one, and archiving the originals."""

from fusty.operations.consolidate.merging import MergedFile, consolidate, draft_merging, merged_files, still_too_many
from fusty.operations.consolidate.proposals import MergeProposal, open_proposals, planned, reject, select

__all__ = [
    "MergeProposal",
    "MergedFile",
    "consolidate",
    "draft_merging",
    "merged_files",
    "open_proposals",
    "planned",
    "reject",
    "select",
    "still_too_many",
]
