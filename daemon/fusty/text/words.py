"""Keywords, and small pieces of English."""

import re
from functools import lru_cache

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


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def keywords(text: str) -> list[str]:
    """The words that say what a text is about, in order and with repeats."""
    found = []
    for word in words(text):
        if not word.isascii() and re.search(f"[{UNSPACED}]", word):
            found += [word[index : index + 2] for index in range(len(word) - 1)]
        elif len(word) >= 3 and word not in STOP_WORDS and not word.isdigit():
            found.append(word)
    return found


class Stems(dict[str, str]):
    """Each word's stem, worked out the first time that it is asked for."""

    def __init__(self) -> None:
        import Stemmer

        self._stemmer = Stemmer.Stemmer("english", 0)

    def __missing__(self, word: str) -> str:
        stem = self[word] = str(self._stemmer.stemWord(word))
        return stem

    def of(self, text: str) -> list[str]:
        return [self[word] for word in keywords(text)]


@lru_cache(maxsize=4096)
def stem_set(title: str) -> frozenset[str]:
    return frozenset(Stems().of(title))


def slug(text: str, fallback: str = "untitled") -> str:
    return "-".join(words(text))[:60].strip("-") or fallback


def plural(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun[:-1]}ies" if re.search(r"[^aeiou]y$", noun) else f"{count:,} {noun}s"


def shorten(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def printable(text: str) -> str:
    """Text that cannot steer a terminal: controls, direction overrides and stray bytes are spelt out."""
    return text if text.isprintable() else "".join(map(_visible, text.replace("\t", " ")))


def _visible(character: str) -> str:
    harmless = character.isprintable() or character in "\u00a0\u200d\u3000"
    return character if harmless else character.encode("unicode_escape").decode()
