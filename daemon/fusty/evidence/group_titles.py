"""Naming a group of entries with a phrase that they use themselves."""

import re
from collections.abc import Iterator, Sequence

from fusty.evidence.similarity import EntryText
from fusty.text.title_frames import are_numbered, frame_of
from fusty.text.words import FOREIGN_STOP_WORDS, Stems, keywords

_LONGEST_PHRASE = 8  # words
_LONGEST_TITLE = 90  # characters
_CLAUSE_END = re.compile(r"[,;:.!?](?:\s|$)|\s[—–-]+\s|[()。，；：]")
_SENTENCE_END = re.compile(r"[;:.!?](?:\s|$)|\s[—–-]+\s|\s\(|[。；：]")
_DENIAL = re.compile(r"\b(?:never|not|no|\w+n't|stop|avoid|nicht|nie|kein\w*)\b", re.IGNORECASE)


def title_for(texts: Sequence[EntryText]) -> str:
    """Return the longest phrase that all the titles share, or else the title that has most in common with the rest."""
    stems = Stems()
    numbered = are_numbered([text.title for text in texts])
    titles = [_plain(frame_of(text.title, numbered=numbered).title) for text in texts]
    stemmed = [f" {' '.join(stems.of(title))} " for title in titles]
    shared = [
        phrase
        for phrase in _phrases(titles[0])
        if len(terms := stems.of(phrase)) > 1 and all(f" {' '.join(terms)} " in title for title in stemmed)
    ]
    if shared and len(set(stemmed)) > 1:
        phrase = max(shared, key=len)
        return phrase[0].upper() + phrase[1:] if phrase.split()[0].isalpha() and phrase.islower() else phrase
    vocabularies = [set(stems.of(f"{text.title} {text.body}")) for text in texts]

    def typicality(position: int) -> float:
        terms = set(stemmed[position].split())
        others = (vocabulary for other, vocabulary in enumerate(vocabularies) if other != position)
        return float(sum(len(terms & vocabulary) for vocabulary in others) / (len(terms) + 1) ** 0.5)

    return _shortened(titles[max(range(len(titles)), key=typicality)]) or "Merged entries"


def _plain(title: str) -> str:
    """Return a title without its markup."""
    unlinked = re.sub(r"\[([^][]*)\]\([^)]*\)", r"\1", title)
    return unlinked.replace("**", "").removesuffix("(consolidated)").strip()


def _phrases(title: str) -> Iterator[str]:
    """Yield the runs of words within a clause that start and end with a keyword, and that no "never" governs."""
    for clause in _CLAUSE_END.split(title):
        found = _DENIAL.split(clause)[0].split()
        for start, first in enumerate(found):
            for end in range(start + 1, min(len(found), start + _LONGEST_PHRASE)):
                phrase = " ".join(found[start : end + 1])
                if _is_keyword(first) and _is_keyword(found[end]) and not phrase.count("`") % 2 + phrase.count('"') % 2:
                    yield phrase


def _is_keyword(word: str) -> bool:
    return bool(keywords(word)) and word.lower() not in FOREIGN_STOP_WORDS


def _shortened(title: str) -> str:
    """Return a title, up to the end of its first statement if it is long or has a second sentence."""
    if len(title) > _LONGEST_TITLE or re.search(r"[.;] ", title):
        for end in _SENTENCE_END.finditer(title):
            start = title[: end.start()]
            if len(keywords(start)) > 1 and start.count("`") % 2 == 0:
                return start
    return title.rstrip(".")
