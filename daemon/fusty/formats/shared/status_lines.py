"""The lines that say that something is pending, blocked or under way, which soon stops being true."""

import re

from fusty.model import StatusWording
from fusty.text.markdown import Outline, item_text
from fusty.text.patterns import lazy

_STATE = r"(?:pending|in progress|blocked)\b"
_WAITING = r"(?:(?:waiting (?:on|for)|awaiting) (?:review|approval|merge|a reply|feedback)|not yet (?:merged|done))"
# Findings are numbered among the lines that match this, so a change to it would change their ids.
_STATUS_WORDING = lazy(rf"(?:[:(—–]|\s-|\bis|\bare|\bstill)[\s*]{{0,4}}{_STATE}|\b{_WAITING}", re.IGNORECASE)

_AFTER_A_LABEL = r"(?:[:(—–|]|\s-)\s{0,4}(?:still )?"
_ENDS_THERE = r"\s{0,4}(?:$|[^\w\s/→=-]|-\s)"
_GIVES_A_REASON = r" (?:on|by|until|since|as of|review|approval|merge)\b"
# "Billing: pending", "Billing (blocked on legal)"
_LABELLED = lazy(rf"{_AFTER_A_LABEL}{_STATE}(?:{_ENDS_THERE}|{_GIVES_A_REASON})", re.IGNORECASE)
# "Waiting for review.", "Billing: done, not yet merged"
_WAITS = lazy(rf"(?:^|{_AFTER_A_LABEL}|[.,;] )(?:still )?{_WAITING}", re.IGNORECASE)
# "The fix is pending.", where the status is all that the line says
_WHOLE_LINE = lazy(rf"(?:\S+ ){{1,4}}is (?:still )?(?:pending|in progress|{_WAITING})\.?", re.IGNORECASE)
# "(pending, paid, failed)"
_LIST_OF_STATES = lazy(rf"{_STATE}(?:, [\w-]+(?:,|\)| or )| or | \| \w+ \| \w+$)", re.IGNORECASE)
_RULE_OR_CONDITION = lazy(
    r"\b(?:if|when|whenever|while|unless|whether|means?|e\.g|must|should|never|always|ensure|defaults?)\b",
    re.IGNORECASE,
)
# "`[ ]`: pending", which explains a mark
_LEGEND = lazy(r"(?:`[^`\w]*\w?[^`\w]*`|[^\w`]*)\s{0,4}[:—–-]")
_CODE_SPAN = lazy(r"`[^`]*`")
_LONGEST_STATUS = 500  # characters


def status_lines(text: str, found: Outline) -> tuple[StatusWording, ...]:
    """Return the lines outside code and comments that have the words of a status, and whether each is one."""
    if not _STATUS_WORDING.search(text):
        return ()
    literal = found.literal_lines()
    return tuple(
        StatusWording(number, is_status=_is_status(line))
        for number, line in enumerate(text.split("\n"), 1)
        if number not in literal and _STATUS_WORDING.search(line)
    )


def _is_status(line: str) -> bool:
    """Whether a line says how some work stands, as opposed to using the same words in a sentence or a rule."""
    text = item_text(line[:_LONGEST_STATUS]).replace("*", "")
    if _LEGEND.match(text):
        return False
    text = _CODE_SPAN.sub("code", text)
    status = _LABELLED.search(text) or _WAITS.search(text) or _WHOLE_LINE.fullmatch(text)
    if not status or _LIST_OF_STATES.search(text):
        return False
    return not _RULE_OR_CONDITION.search(text, 0, status.end())
