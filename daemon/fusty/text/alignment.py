"""Matching the lines of two versions of a text, in time that grows little faster than their length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence


def align(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Return, for the index of each old line that is still there, its index among the new. Both only ever rise.

    Lines that stand once in each are matched first, and then what lies between them. Unlike with difflib, a great many
    edits to one file do not take quadratic time.
    """
    matches: dict[int, int] = {}
    pending = [(range(len(old)), range(len(new)))]
    while pending:
        left, right = pending.pop()
        anchors = _anchors(old, new, left, right)
        if not anchors:
            matches |= _in_turn(old, new, left, right)
            continue
        matches.update(anchors)
        starts = [(left.start - 1, right.start - 1), *anchors]
        ends = [*anchors, (left.stop, right.stop)]
        for (old_start, new_start), (old_end, new_end) in zip(starts, ends, strict=True):
            if old_end > old_start + 1 and new_end > new_start + 1:
                pending.append((range(old_start + 1, old_end), range(new_start + 1, new_end)))
    return dict(sorted(matches.items()))


def _anchors(old: Sequence[str], new: Sequence[str], left: range, right: range) -> list[tuple[int, int]]:
    """Return the longest run of pairs of lines that are not blank, stand once on each side, and are in one order."""
    old_counts = Counter(old[index] for index in left)
    new_counts = Counter(new[index] for index in right)
    places = {new[index]: index for index in right if new[index] and new_counts[new[index]] == 1}
    pairs = [(index, places[old[index]]) for index in left if old_counts[old[index]] == 1 and old[index] in places]
    ends: list[int] = []  # for each length of run, the lowest new index at which one ends
    last_pairs: list[int] = []  # and the pair with which it does
    previous: list[int] = []
    for at, (_, new_index) in enumerate(pairs):
        length = bisect_left(ends, new_index)
        ends[length : length + 1] = [new_index]
        last_pairs[length : length + 1] = [at]
        previous.append(last_pairs[length - 1] if length else -1)
    run = []
    at = last_pairs[-1] if pairs else -1
    while at >= 0:
        run.append(pairs[at])
        at = previous[at]
    return run[::-1]


def _in_turn(old: Sequence[str], new: Sequence[str], left: range, right: range) -> dict[int, int]:
    """Match each new line with the next old one that is the same, where nothing tells one such from another."""
    places: dict[str, list[int]] = {}
    for index in left:
        places.setdefault(old[index], []).append(index)
    matches = {}
    lowest = left.start
    for new_index in right:
        candidates = places.get(new[new_index], [])
        at = bisect_left(candidates, lowest)
        if at < len(candidates):
            matches[candidates[at]] = new_index
            lowest = candidates[at] + 1
    return matches
