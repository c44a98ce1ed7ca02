"""Keywords, and small pieces of English."""

import re
from functools import lru_cache

from fusty.text.credentials import masked
from fusty.text.patterns import lazy

_STOP_WORDS = """
about above after again all also always and another any are because been before being between both but can
cannot could did does doing done don each either else even ever every few for from further get gets got had
has have having here how however instead into isn its itself just let like made make makes many may might
more most much must need needs never new nor not now off once one only onto other our out over own per
rather same should since some still such than that the their them then there these they this those through
too two under until upon use used uses using very via was way were what when where whether which while who
why will with within without would yet you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
# German, French, Spanish and Portuguese. Some are English too, so these are only kept out of titles.
_FOREIGN_STOP_WORDS = """
aber als auch auf aus bei das dass dem den der des die ein eine einem einen einer für fuer ist kein mit nach nicht
noch nur oder sich sind statt und von vor war wenn wird zum zur avec dans est les mais par pas pour que qui sont sur
une como con del las los para pero por una com dos não uma
"""
FOREIGN_STOP_WORDS = frozenset(_FOREIGN_STOP_WORDS.split())
# Chinese and Japanese put no spaces between words.
UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f"
_WORD = lazy(r"[^\W_]+")
_SHORTEST_KEYWORD = 3
_LONGEST_SLUG = 60
# Not printable to Python, but part of ordinary text: two spaces, and the joiner in emoji.
_HARMLESS = "\u00a0\u200d\u3000"


def words(text: str) -> list[str]:
    """Return the runs of letters and digits, in lower case."""
    return _WORD.findall(text.lower())


def keywords(text: str) -> list[str]:
    """Return the words that say what a text is about, in order and with repeats.

    In a script with no spaces, each pair of neighbouring characters stands in for a word.
    """
    found = []
    for word in words(text):
        if not word.isascii() and re.search(f"[{UNSPACED}]", word):
            found += [word[index : index + 2] for index in range(len(word) - 1)]
        elif len(word) >= _SHORTEST_KEYWORD and word not in STOP_WORDS and not word.isdigit():
            found.append(word)
    return found


class Stems(dict[str, str]):
    """Each word's stem, worked out the first time that it is asked for."""

    def __init__(self) -> None:
        import Stemmer

        self._stemmer = Stemmer.Stemmer("english", maxCacheSize=0)  # this dict is the cache

    def __missing__(self, word: str) -> str:
        stem = str(self._stemmer.stemWord(word))
        self[word] = stem
        return stem

    def of(self, text: str) -> list[str]:
        """Return the stems of a text's keywords, in order and with repeats."""
        return [self[word] for word in keywords(text)]


@lru_cache(maxsize=4096)
def stem_set(title: str) -> frozenset[str]:
    """Return the stems of a title's keywords, for comparing it with others."""
    return frozenset(Stems().of(title))


def slug(text: str, fallback: str = "untitled") -> str:
    """Return the text's words joined by hyphens, short enough for a file's name."""
    return "-".join(words(text))[:_LONGEST_SLUG].strip("-") or fallback


def plural(count: int, noun: str) -> str:
    """Return a count with its noun: "1 entry", "1,200 entries"."""
    if count == 1:
        return f"1 {noun}"
    if re.search(r"[^aeiou]y$", noun):
        return f"{count:,} {noun[:-1]}ies"
    return f"{count:,} {noun}s"


def shorten(text: str, width: int) -> str:
    """Return the text on one line of at most `width` characters, ending in an ellipsis if it was cut.

    Credentials are masked first, since a part of one could no longer be recognised.
    """
    text = " ".join(masked(text).split())
    if len(text) <= width:
        return text
    return text[: width - 1].rstrip() + "…"


def printable(text: str) -> str:
    """Return text that cannot steer a terminal: controls, direction overrides and stray bytes are spelt out.

    Credentials are masked, because all that is shown to a person passes through here.
    """
    text = masked(text)
    if text.isprintable():
        return text
    return "".join(map(_visible, text.replace("\t", " ")))


def _visible(character: str) -> str:
    if character.isprintable() or character in _HARMLESS:
        return character
    return character.encode("unicode_escape").decode()
