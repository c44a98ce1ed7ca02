"""Retiring and verifying devt's memory documents in place, with only the keys that devt knows."""

from datetime import date, datetime

from fusty.formats.markdown.parsing import DEVT_VERIFIED
from fusty.formats.shared.notes import REPLACED_BY
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar, set_field
from fusty.text.source import Source

_KEYS_OF_THE_RETIRED = ("superseded_at", REPLACED_BY, "superseded_reason", "retracted_at", "retracted_reason")


def retired(source: Source, now: datetime, replaced_by: str) -> Source:
    """Return a document as `memory supersede` would leave it or, if nothing replaces it, as `memory retract` would."""
    stamp = scalar(now.isoformat(timespec="seconds"))
    if not replaced_by:
        source = set_field(source, "status", "rejected")
        return set_field(source, "retracted_at", stamp)
    source = set_field(source, "status", "superseded")
    source = set_field(source, "superseded_at", stamp)
    return set_field(source, REPLACED_BY, scalar(replaced_by))


def reactivated(source: Source) -> Source:
    """Return a retired document in force again."""
    source = frontmatter.without(source, "lifecycle", *_KEYS_OF_THE_RETIRED)
    return set_field(source, "status", "active")


def verified(source: Source, today: date) -> Source:
    """Return a document with today's date in a comment of its front matter, since devt has no key for that."""
    source = set_field(source, "last_verified", None)
    comment = f"# last_verified: {today}\n"
    front = frontmatter.split(source.text)
    if not front.opening:
        return source.insert(1, f"---\n{comment}---\n")
    for number in range(front.opening + 1, front.closing):
        if DEVT_VERIFIED.match(source.lines[number - 1]):
            return source.splice(number, number).insert(number, comment)
    return source.insert(front.closing, comment)
