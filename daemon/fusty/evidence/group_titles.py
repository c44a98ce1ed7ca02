"""Naming a group of entries with words that they use themselves, and that hide none of them."""

import re
from collections.abc import Iterator, Sequence

from fusty.evidence.similarity import EntryText
from fusty.text.title_frames import are_numbered, frame_of
from fusty.text.words import FOREIGN_STOP_WORDS, Stems, keywords

_LONGEST_PHRASE = 8  # words
_LONGEST_TITLE = 80  # characters
_LONGEST_JOINED_TITLE = 130
_LONGEST_COMMAND = 3
_SHARE_OF_A_TITLE = 0.75  # an entry that uses this many of its words is about that title too
_CLAUSE_END = re.compile(r"[,;:.!?](?:\s|$)|\s[—–→+-]+\s|[()。，；：]")
_STATEMENT_END = re.compile(r"[;:.!?](?:\s|$)|\s[—–-]+\s|\s\(|[。；：]")
_DENIAL = re.compile(r"\b(?:never|not|no|\w+n't|stop|avoid|nicht|nie|kein\w*)\b", re.IGNORECASE)


def title_for(texts: Sequence[EntryText]) -> str:
    """Return the first that there is of these.

    1. One entry's title, if all the others speak of it too.
    2. The longest phrase of a title that all the entries use.
    3. Their titles side by side, if that is short.
    4. The longest phrase of a title that most of them use.
    5. The title that has most in common with the rest.
    """
    stems = Stems()
    numbered = are_numbered([text.title for text in texts])
    titles = [_plain(frame_of(text.title, numbered=numbered).title) for text in texts]
    heads = [_first_statement(title) for title in titles]
    wholes = [stems.of(f"{text.title}\n{text.body}") for text in texts]

    def shares(head: str) -> list[float]:
        """Return how much of a title each entry uses."""
        terms = set(stems.of(head))
        return [len(terms.intersection(whole)) / max(len(terms), 2) for whole in wholes]

    widest = max(heads, key=lambda head: min(shares(head)))
    if min(shares(widest)) >= _SHARE_OF_A_TITLE:
        return widest
    if phrase := _shared_phrase(titles, wholes, stems, users=len(texts)):
        return phrase
    joined = "; ".join(dict.fromkeys(filter(None, heads)))
    if len(joined) <= _LONGEST_JOINED_TITLE:
        return joined or "Merged entries"
    if len(texts) > 2 and (phrase := _shared_phrase(titles, wholes, stems, users=len(texts) // 2 + 1)):
        return phrase
    return max(heads, key=lambda head: sum(shares(head)))


def _shared_phrase(titles: list[str], wholes: list[list[str]], stems: Stems, *, users: int) -> str:
    """Return the longest phrase of two keywords or more that stands in a title and that so many entries use, or ""."""
    texts = [f" {' '.join(whole)} " for whole in wholes]
    in_titles = [f" {' '.join(stems.of(title))} " for title in titles]
    shared = []
    for phrase, ends_naturally in (found for title in titles for found in _phrases(title)):
        terms = stems.of(phrase)
        run = f" {' '.join(terms)} "
        stands_alone = ends_naturally or sum(run in title for title in in_titles) > 1
        if len(terms) > 1 and stands_alone and sum(run in text for text in texts) >= users:
            shared.append(phrase)
    phrase = max(shared, key=len, default="")
    first_word = phrase.partition(" ")[0]
    # A very short word, or one that starts a title in lower case, is likely a name, such as `pnpm`.
    is_name = len(first_word) <= _LONGEST_COMMAND or any(title.startswith(first_word) for title in titles)
    return phrase[0].upper() + phrase[1:] if first_word.isalpha() and first_word.islower() and not is_name else phrase


def _plain(title: str) -> str:
    """Return a title without its links and bold marks."""
    unlinked = re.sub(r"\[([^][]*)\]\([^)]*\)", r"\1", title)
    return unlinked.replace("**", "").strip().removesuffix("(consolidated)").strip()


def _phrases(title: str) -> Iterator[tuple[str, bool]]:
    """Yield the runs of words within a clause that start and end with a keyword, and that no "never" governs.

    Each comes with whether it ends naturally: before a small word, or with its clause.
    """
    for clause in _CLAUSE_END.split(title):
        found = _DENIAL.split(clause)[0].split()
        for start, first in enumerate(found):
            for end in range(start + 1, min(len(found), start + _LONGEST_PHRASE)):
                phrase = " ".join(found[start : end + 1])
                if _is_keyword(first) and _is_keyword(found[end]) and _is_balanced(phrase):
                    yield phrase, not any(map(_is_keyword, found[end + 1 : end + 2]))


def _is_keyword(word: str) -> bool:
    return bool(keywords(word)) and word.lower() not in FOREIGN_STOP_WORDS


def _is_balanced(text: str) -> bool:
    """Whether a text ends outside code and quotation marks."""
    return all(text.count(mark) % 2 == 0 for mark in '`"')


def _first_statement(title: str) -> str:
    """Return a title, up to the end of its first statement if it is long or has a second sentence."""
    if len(title) > _LONGEST_TITLE or re.search(r"[.;] ", title):
        for end in _STATEMENT_END.finditer(title):
            start = title[: end.start()]
            if len(keywords(start)) > 1 and _is_balanced(start):
                return start
    return title.rstrip(".")
