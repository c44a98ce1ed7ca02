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


def _has_replacement(snapshot: Snapshot, dead: DeadPath) -> bool:
    """Whether there is a path to write. One with a space would break a link or a command, so a person must do it."""
    return bool(dead.replacement) and not re.search(r"\s", dead.replacement)


def _use_new_name(draft: Draft, snapshot: Snapshot, dead: DeadPath) -> None:
    """Mend every line that names the path as existing. What tells of its past, or is retired, stays true as it is."""
    document = dead.document
    path, _ = draft.open(snapshot.root, document)
    for mention in document.mentions:
        if mention.path == dead.mention.path and document.is_in_force(mention.line):
            draft.rewrite_line(path, mention.line, lambda line: _as_written(dead).sub(lambda _: dead.replacement, line))


def _fate(dead: DeadPath) -> str:
    """Return what became of the path, as the end of a sentence."""
    commit = f"in commit {dead.commit[:7]}"
    if not dead.new_name:
        return f"deleted {commit}"
    renamed = f'renamed to "{dead.new_name}" {commit}'
    if not dead.present_name:
        return f"{renamed}, and that is gone too"
    if dead.present_name != dead.new_name:
        return f'{renamed}, and is now "{dead.present_name}"'
    return renamed


@check(
    "dead-path",
    Level.NOTICE,
    remedy="Correct the path, or remove what is said about it.",
    nudge=Sentence(
        "A path that your notes name was deleted or renamed.",
        "$size paths that your notes name were deleted or renamed.",
    ),
    tags=Tag.PER_ENTRY | Tag.AUDIT_INTEGRITY,
    fixes=[Fix("rename", "use the new name", _use_new_name, safe=True, applies=_has_replacement)],
)
def dead_path(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[DeadPath]]:
    """Find paths that are gone, on lines that have no broken link to report them already."""
    with_broken_link = {(broken.document.path, broken.link.line) for broken in snapshot.broken_links}
    for dead in snapshot.dead_paths:
        path, line = dead.document.path, dead.mention.line
        if (path, line) in with_broken_link or not dead.document.is_in_force(line):
            continue
        yield Hit(
            path=path,
            line=line,
            message=f'It names "{dead.mention.path}", which was {_fate(dead)}.',
            key=dead.mention.path,
            evidence=f"commit {dead.commit[:7]}, {dead.day}",
            subject=dead,
        )
