"""Which ideas belong together, by ARIA's own rule."""

import string
from collections.abc import Iterable
from datetime import date

from fusty.formats.aria.ideas import Idea

_STOP_WORDS = frozenset(["and", "the", "for", "with", "from", "but", "not", "did", "has", "had", "will", "can"])
_SHORTEST_WORD = 3
_FEWEST_SHARED_WORDS = 2


def significant_words(title: str) -> set[str]:
    """Return the words by which ARIA compares titles."""
    words = (word.strip(string.punctuation) for word in title.lower().replace("-", " ").split())
    return {word for word in words if len(word) >= _SHORTEST_WORD and word not in _STOP_WORDS}


def oldest_first(ideas: Iterable[Idea]) -> list[Idea]:
    """Return the ideas in the order in which they were filed, with the undated ones last."""
    return sorted(ideas, key=lambda idea: (idea.entry.created or date.max, idea.path))


def bundles(ideas: Iterable[Idea]) -> list[list[Idea]]:
    """Return the bundles: each is a lead, the oldest, and then the ideas that share its project and two title words.

    They do not chain: to be like another member is not enough.
    """
    left = oldest_first(ideas)
    words = {idea.path: significant_words(idea.entry.title) for idea in left}

    def belongs_with(idea: Idea, lead: Idea) -> bool:
        return idea.project == lead.project and len(words[idea.path] & words[lead.path]) >= _FEWEST_SHARED_WORDS

    found = []
    while left:
        lead, *rest = left
        members = [idea for idea in rest if belongs_with(idea, lead)]
        if members:
            found.append([lead, *members])
        left = [idea for idea in rest if not belongs_with(idea, lead)]
    return found
