"""When removals amount to a loss, and the finding that says so."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from fusty.checks.knowledge_lost import LOSS
from fusty.checks.registry import CHECKS, Hit
from fusty.checks.runner import complete
from fusty.history.missing import lists_entries
from fusty.history.vault import Removal, RemovalReason
from fusty.model import Finding, Level
from fusty.settings.layers import Layered
from fusty.text.words import plural, shorten

WINDOW = 600
_ENTRIES = 3
_LINES = 20


def routine(removal: Removal) -> RemovalReason:
    if removal.outline.role in ("scratch", "other"):
        return "scratch"
    return "edited" if not removal.entries and removal.outline.role in ("entries", "note") else ""


def is_loss(removals: Sequence[Removal]) -> bool:
    if sum(len(removal.entries) for removal in removals) >= _ENTRIES:
        return True
    for removal in removals:
        same = [other for other in removals if other.path == removal.path]
        if any(piece.hidden for piece in removal.entries):
            return True
        if lists_entries(removal.outline):
            if removal.emptied and len(removal.entries) == len(removal.outline.pieces):
                return True
        elif removal.outline.role in ("instructions", "memory"):
            gone, whole = sum(len(other.lines) for other in same), max(other.of_lines for other in same)
            wiped = removal.emptied and (removal.outline.role == "instructions" or not removal.entries)
            if gone * 2 >= whole and (gone >= _LINES or wiped):
                return True
    return False


def assign(removals: Sequence[Removal]) -> None:
    """Give each of one root's confirmed removals the alarm that it is part of, if any."""
    counted = [removal for removal in removals if removal.confirmed and not removal.excuse]
    for removal in removals:
        removal.loss = "" if removal.excuse else removal.loss
    for loss in {removal.loss for removal in counted}:
        if not is_loss(members := [removal for removal in counted if removal.loss == loss]):
            for removal in members:
                removal.loss = ""
    for newest in reversed(counted):
        if newest.loss:
            continue
        near = [removal for removal in counted if 0 <= newest.at - removal.at <= WINDOW]
        free = [removal for removal in near if not removal.loss]
        # Enough to be a loss by itself is a new one. Less than that continues one that is under way.
        loss = free[0].id if is_loss(free) else next((r.loss for r in reversed(near) if r.loss), "")
        for removal in free:
            removal.loss = loss


def titles(removal: Removal) -> list[str]:
    if removal.entries:
        return [piece.title if piece.key else removal.path for piece in removal.entries]
    gone = set(removal.lines)
    return [piece.title for piece in removal.outline.pieces if piece.line in gone]


def finding(members: Sequence[Removal], settings: Layered) -> list[Finding]:
    first, paths = members[0], list(dict.fromkeys(removal.path for removal in members))
    entries = sum(len(removal.entries) for removal in members)
    lines = sum(len(removal.lines) for removal in members if not removal.entries)
    if entries and paths[1:]:
        message, phrase = f"{plural(entries, 'entry')} have gone from {len(paths)} files.", "lost-across"
    else:
        noun, phrase = ("entry", "lost-entries") if entries else ("line", "lost-lines")
        message = f"{' and '.join(paths[:3])} lost {plural(entries or lines, noun)}."
    names = [f'"{shorten(title, 60)}"' for removal in members for title in titles(removal)]
    listed = ", ".join(names[:10]) + (f" and {len(names) - 10} more" if names[10:] else "")
    safe = all(removal.committed for removal in members)
    evidence = (
        listed and f"gone: {listed}",
        "git still has the text" if safe else "some of the text is in no commit or stash",
        f"noticed {datetime.fromtimestamp(first.at):%Y-%m-%d %H:%M}",
    )
    hit: Hit[None] = Hit(
        path=paths[0],
        message=message,
        value=entries or lines,
        key=first.loss,
        evidence="; ".join(filter(None, evidence)),
        wording_key=phrase,
        wait_seconds=settings.values.daemon.missing_root_seconds if all(r.rootless for r in members) else 0,
        level=Level.NOTICE if safe else Level.URGENT,
    )
    return [replace(held.finding, id=first.loss) for held in complete(CHECKS[LOSS], [hit], first.before.root, settings)]
