"""`rule-changed`: a firm rule in memory was reversed. It is declared here, and `fusty.history` decides when."""

from datetime import date

from fusty.checks.registry import Hits, Sentence, Tag, check
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level
from fusty.settings.schema import Settings

REVERSAL = "rule-changed"


@check(
    REVERSAL,
    Level.NOTICE,
    remedy="See it with `fusty log -p`, and keep or revert it with `fusty review --changes`.",
    nudge=Sentence("A firm rule in an agent's memory was reversed ($id).", advice="changes"),
    tags=Tag.NEEDS_STATE | Tag.ABOUT_A_CHANGE,
)
def rule_changed(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find nothing: a reversal shows only between two versions of a file, and a snapshot is one."""
    return iter(())
