"""How promoted notes relate to one another, and to what is waiting."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import PurePosixPath

from fusty.evidence.graph import Graph
from fusty.model import Entry, short_id
from fusty.operations.aria.idea_routes import significant
from fusty.text.words import Stems, stem_set

_SHARED_TAGS = 2
_MOST_PER_TAG = 60


def overlaps(text: str, notes: Sequence[Entry]) -> list[tuple[Entry, list[str]]]:
    """Notes whose tag, or two of whose title words, the text uses; the closest first."""
    said = set(Stems().of(re.sub(r"^#+ .* — ", "", text)))  # less its project, which is not a topic
    found = []
    for note in notes:
        tags = [
            tag
            for tag in note.tags
            if (words := stem_set(tag)) and words <= said and f"projects/{tag}/" not in note.path
        ]
        titled = sorted(said & stem_set(note.title))
        if shared := tags + (titled if len(titled) >= 2 else []):
            found.append((note, shared))
    return sorted(found, key=lambda pair: -len(pair[1]))[:3]


def unlinked(notes: Sequence[Entry], graph: Graph) -> list[tuple[str, str, int]]:
    """Pairs that share tags and have no link either way. A tag that is everywhere says nothing."""
    by_tag: dict[str, list[str]] = {}
    for note in notes:
        for tag in note.tags:
            by_tag.setdefault(tag.lower(), []).append(note.path)
    pairs = Counter(pair for paths in by_tag.values() if len(paths) <= _MOST_PER_TAG for pair in combinations(paths, 2))
    linked = {frozenset((path, edge.target.path)) for path, edges in graph.outbound.items() for edge in edges}
    return [
        (*pair, count) for pair, count in pairs.most_common() if count >= _SHARED_TAGS and frozenset(pair) not in linked
    ]


def _project(note: Entry) -> str:
    return note.path.split("/")[1]


def _alike(one: Entry, other: Entry) -> bool:
    projects = {_project(one).lower(), _project(other).lower()}
    names = [[word for word in Stems().of(PurePosixPath(n.path).stem) if word != "pattern"] for n in (one, other)]
    tags = {tag.lower() for tag in one.tags} & {tag.lower() for tag in other.tags}
    words = significant(one.title) & significant(other.title)
    return (bool(names[0]) and names[0] == names[1]) or len(tags - projects) >= 3 or len(words - projects) >= 3


def promotion_candidates(notes: Sequence[Entry], threshold: int) -> Iterator[tuple[str, list[Entry]]]:
    """The same pattern in several projects. Its id changes when the evidence does."""
    left = [note for note in notes if re.match(r"projects/[^/]+/(?:patterns|decisions)/", note.path)]
    while left:
        lead, *rest = left
        group = [lead, *(note for note in rest if _project(note) != _project(lead) and _alike(lead, note))]
        left = [note for note in rest if note not in group]
        if len(set(map(_project, group))) >= max(threshold, 2):
            yield short_id(*(note.path for note in group)), group


def similar_tags(tags: Counter[str]) -> Iterator[list[str]]:
    """Spellings of one tag, the commonest first."""
    forms: dict[str, list[str]] = {}
    for tag, _ in tags.most_common():
        forms.setdefault(re.sub(r"[\W_]+|(?<=...)s$", "", tag.lower()), []).append(tag)
    return (group for group in forms.values() if group[1:])
