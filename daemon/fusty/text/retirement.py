"""Whether an entry's own words say that it no longer holds."""

import re

from fusty.text.patterns import lazy

# English, then German, French, Spanish and Portuguese, Russian, and Chinese and Japanese.
_WORDS = """
    superseded superceded deprecated obsolete outdated retired rejected reverted reversed withdrawn abandoned archived
    replaced revoked retracted cancell?ed no_longer_(?:valid|applies|true)
    veraltet (?:ü|ue)berholt ersetzt verworfen abgelehnt archiviert obsolète remplacée? rejetée? abandonnée?
    obsolet[oa] reemplazad[oa] rechazad[oa] substituíd[oa] rejeitad[oa] устарело отменено 已?废弃 已过时 廃止
"""
_RETIRED = "(?:{})".format("|".join(_WORDS.split()).replace("_", " "))
_STATUS = r"(?:status|state|statut|estado|статус|状态)"
_BY_STATUS = lazy(
    rf"(?:^[\W_]{{0,8}}|[|(·] ?\W{{0,3}}){_STATUS}[\W_]{{1,12}}(?:\w+~~\W{{0,8}})?{_RETIRED}\b",
    re.IGNORECASE | re.MULTILINE,
)
# "Rejected: a queue" and "Deprecated: the old API" name something else, so a notice is alone or says by what or when.
_BY_NOTICE = lazy(
    rf"^[\W_]{{0,8}}(?:(?:superseded|obsolete|outdated)[*_]*:|{_RETIRED}[*_~:.\])]*"
    r"(?: ?\(?\d{4}-| (?:by|on \d|since|durch|par|por)\b)|(?:superseded|deprecated|obsolete)[*_~.!\])]*$)",
    re.IGNORECASE | re.MULTILINE,
)
_BY_TITLE = lazy(rf"[\[(]{_RETIRED}(?:[\])]|,| by\b| \d)|^[^a-z]{{0,30}}~~.+~~|[—–:-] {_RETIRED}$", re.IGNORECASE)
_BY_CAPITALS = lazy(r"\b(?:SUPERSEDED|DEPRECATED|OBSOLETE|RETIRED)\b")
_BY_HEADING_ABOVE = lazy(
    rf"\W*(?:{_RETIRED}|archive?)(?: decisions| lessons| learnings| entries)?\s*(?:$|[(:—–-])", re.IGNORECASE
)
_REPLACES = lazy(r"\b(?:replaces?|supersedes?|reverses|ersetzt)\b[*: ]*([^\n,;.(—]+)", re.IGNORECASE)
_MENTION = lazy(rf"\b(?:{_RETIRED}|supersedes)\b", re.IGNORECASE)


def says_retired(text: str, heading_above: str = "") -> bool:
    """Whether an entry is marked as superseded, deprecated or the like: by a status, a notice, its title or section."""
    title = text.partition("\n")[0].strip()
    if _BY_TITLE.search(title) or _BY_CAPITALS.search(title) or _BY_HEADING_ABOVE.match(heading_above):
        return True
    return bool(_BY_STATUS.search(text) or _BY_NOTICE.search(text))


def speaks_of_retirement(text: str) -> bool:
    """Whether a text says of anything, itself or not, that it was superseded, rejected or the like."""
    return bool(_MENTION.search(text))


def said_to_replace(title: str, body: str) -> list[str]:
    """Return the words for what an entry replaces, as its title or the start of one of its lines has them."""
    at_starts = (_REPLACES.match(line.lstrip("*_->~ ")) for line in body.split("\n"))
    return [*_REPLACES.findall(title), *(found[1] for found in at_starts if found)]
