"""`dead-path`: a path that the text names, and that git saw deleted or renamed."""

import re
from collections.abc import Iterator
from datetime import date

from fusty.checks.registry import Fix, Hit, Sentence, Tag, check
from fusty.edits.draft import Draft
from fusty.evidence.named_paths import DeadPath
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level
from fusty.settings.schema import Settings


def _as_written(dead: DeadPath) -> re.Pattern[str]:
    """Return a pattern for the path where it stands by itself, and not as a part of a longer one."""
    return re.compile(rf"(?<![\w/.-]){re.escape(dead.mention.path)}(?![\w/-]|\.\w)")


def _has_new_name(snapshot: Snapshot, dead: DeadPath) -> bool:
    return bool(dead.new_name)


def _use_new_name(draft: Draft, snapshot: Snapshot, dead: DeadPath) -> None:
    path, _ = draft.open(snapshot.root, dead.document)
    draft.rewrite_line(path, dead.mention.line, lambda line: _as_written(dead).sub(lambda _: dead.new_name, line))


@check(
    "dead-path",
    Level.NOTICE,
    remedy="Correct the path, or remove what is said about it.",
    nudge=Sentence(
        "A path that your notes name was deleted or renamed.",
        "$size paths that your notes name were deleted or renamed.",
    ),
    tags=Tag.PER_ENTRY | Tag.AUDIT_INTEGRITY,
    fixes=[Fix("rename", "use the new name", _use_new_name, safe=True, applies=_has_new_name)],
)
def dead_path(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[DeadPath]]:
    """Find paths that are gone, on lines that have no broken link to report them already."""
    with_broken_link = {(broken.document.path, broken.link.line) for broken in snapshot.broken_links}
    for dead in snapshot.dead_paths:
        path, line = dead.document.path, dead.mention.line
        if (path, line) in with_broken_link or not dead.document.is_in_force(line):
            continue
        fate = f'renamed to "{dead.new_name}"' if dead.new_name else "deleted"
        commit = dead.commit[:7]
        yield Hit(
            path=path,
            line=line,
            message=f'It names "{dead.mention.path}", which was {fate} in commit {commit}.',
            key=dead.mention.path,
            evidence=f"commit {commit}, {dead.day}",
            subject=dead,
        )
