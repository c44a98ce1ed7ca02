"""`review-due`: many memories wait for a review. It is declared here, and `fusty.history` decides when."""

from datetime import date

from fusty.checks.registry import Hits, Sentence, Tag, Topic, check
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level, Tool
from fusty.settings.schema import Settings

REVIEW_DUE = "review-due"
LONG_WAIT = "review-overdue"  # the wording for a few memories that have waited long


@check(
    REVIEW_DUE,
    Level.NOTICE,
    remedy="Go through them with `fusty review`, or see them with `fusty audit`.",
    nudge=Sentence("$value memories were added or changed since the last review."),
    other_nudges={LONG_WAIT: Sentence("$value memories have waited a month for a review.")},
    topic=Topic.AUDIT,
    tags=Tag.NEEDS_STATE | Tag.VALUE_SPANS_FILES,
    tools=[Tool.REVIEW_MEMORY],
)
def review_due(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find nothing: only the history knows which memories are new since the last review."""
    return iter(())
