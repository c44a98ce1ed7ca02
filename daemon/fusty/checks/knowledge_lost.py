"""`knowledge-lost`: the loss alarm. It is declared here, and `fusty.history` decides when it is raised."""

from datetime import date

from fusty.checks.registry import Hits, Sentence, Tag, Topic, check
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level, Tool
from fusty.settings.schema import Settings

LOSS = "knowledge-lost"


@check(
    LOSS,
    Level.URGENT,
    remedy="Put it back with `fusty restore --lost`, or say it was meant with `fusty accept ID`.",
    other_nudges={
        "lost-entries": Sentence("$file has lost an entry.", "$file has lost $size entries."),
        "lost-lines": Sentence("$file has lost its only line.", "$file has lost $size lines."),
        "lost-across": Sentence("$size entries have gone from several knowledge files."),
    },
    topic=Topic.LOSS,
    tags=Tag.NEEDS_STATE,
    tools=[Tool.RESTORE],
)
def knowledge_lost(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find nothing: a loss shows only between two versions of a root, and a snapshot is one."""
    return iter(())
