"""The lines that say that something is pending, blocked or under way, which soon stops being true."""

import re

from fusty.text.markdown import Outline
from fusty.text.patterns import lazy

_STATUS_WORDING = lazy(
    r"(?:[:(—–]|\s-|\bis|\bare|\bstill)[\s*]{0,4}(?:pending|in progress|blocked)\b"
    r"|\b(?:waiting (?:on|for)|awaiting) (?:review|approval|merge|a reply|feedback)|\bnot yet (?:merged|done)",
    re.IGNORECASE,
)


def status_lines(text: str, found: Outline) -> tuple[int, ...]:
    """Return the numbers of the lines that give a status, outside code and comments."""
    if not _STATUS_WORDING.search(text):
        return ()
    literal = found.literal_lines()
    lines = enumerate(text.split("\n"), 1)
    return tuple(number for number, line in lines if number not in literal and _STATUS_WORDING.search(line))
