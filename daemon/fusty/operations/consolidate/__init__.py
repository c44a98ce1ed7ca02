"""Replacing a group of overlapping entries with one, and archiving the originals."""

from fusty.operations.consolidate.merging import (
    MergedFile,
    consolidate,
    draft_merging,
    merged_files,
    require_few_enough,
    still_too_many,
)
from fusty.operations.consolidate.proposals import (
    MergeProposal,
    open_proposals,
    planned,
    proposals_by_id,
    reject,
    select,
    skipped,
)

__all__ = [
    "MergeProposal",
    "MergedFile",
    "consolidate",
    "draft_merging",
    "merged_files",
    "open_proposals",
    "planned",
    "proposals_by_id",
    "reject",
    "require_few_enough",
    "select",
    "skipped",
    "still_too_many",
]
