"""`stranded-memory`: an agent's memory that stayed under a project's old path when the project moved."""

from collections.abc import Iterator
from datetime import date

from fusty.checks.registry import Fix, Hit, Sentence, Tag, check
from fusty.edits.draft import Draft
from fusty.evidence.snapshot import Snapshot
from fusty.formats.base import LeftBehindRoot
from fusty.model import Level
from fusty.settings.schema import Settings
from fusty.text.words import plural


def _move_memory(draft: Draft, snapshot: Snapshot, left_behind: LeftBehindRoot) -> None:
    snapshot.format.editor().move_root(draft, snapshot.parsed, left_behind.destination)


@check(
    "stranded-memory",
    Level.NOTICE,
    remedy="Move it to the project's new place: `fusty review`.",
    nudge=Sentence(
        "A memory file was left behind when this project moved.",
        "$size memory files were left behind when this project moved.",
    ),
    tags=Tag.NEEDS_STATE | Tag.LEFT_BEHIND,
    fixes=[Fix("move", "move the memory here", _move_memory, safe=True)],
)
def stranded_memory(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[LeftBehindRoot]]:
    """Find memory that its agent no longer loads, because it looks for it under the project's new path."""
    left_behind = snapshot.left_behind
    count = snapshot.parsed.counts.get("files")
    if left_behind and count:
        files = plural(count, "memory file")
        yield Hit(
            path=".",
            message=f"{left_behind.owner} no longer loads {files} from before this project moved.",
            value=count,
            evidence=f"it was at {left_behind.former_project}",
            subject=left_behind,
        )
