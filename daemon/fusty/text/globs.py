"""Path patterns in the style of .gitignore, matched in linear time whoever wrote them.

`*` stays within a name and `**` spans folders. A pattern that matches a folder matches all in it, and a pattern with no
slash matches a name at any depth.

In a list of exclusions, a pattern that starts with `!` keeps what it matches, and the last pattern that matches wins.
"""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

_ANY_FOLDERS = "**"


def matches(path: str, pattern: str) -> bool:
    """Whether the pattern matches the path, or a folder that holds it."""
    names = path.split("/")
    reached = {0}
    for part in _parts(pattern):
        reached = _advance(reached, part, names)
        if not reached:
            return False
    return True


def matches_whole(path: str, pattern: str) -> bool:
    """Whether the pattern matches the path from end to end, as in a shell."""
    names = path.split("/")
    reached = {0}
    for part in pattern.split("/"):
        reached = _advance(reached, part, names)
        if not reached:
            return False
    return len(names) in reached


def matches_any(path: str, patterns: Iterable[str]) -> bool:
    """Whether one of the patterns matches the path. A `!` has no special meaning here."""
    return any(matches(path, pattern) for pattern in patterns)


def is_excluded(path: str, exclusions: Sequence[str]) -> bool:
    """Whether the last exclusion that matches the path leaves it out."""
    for exclusion in reversed(exclusions):
        if matches(path, _pattern_of(exclusion)):
            return not _keeps(exclusion)
    return False


def is_wholly_excluded(folder: str, exclusions: Sequence[str]) -> bool:
    """Whether a folder is excluded and no later `!` could keep anything in it, so that it need not be opened."""
    for exclusion in reversed(exclusions):
        pattern = _pattern_of(exclusion)
        if _keeps(exclusion):
            if _patterns_inside(folder, pattern):
                return False
        elif matches(folder, pattern):
            return True
    return False


def rebase(exclusions: Sequence[str], folder: str) -> tuple[str, ...]:
    """Return exclusions that say of paths relative to `folder` what these say of the whole paths."""
    if folder in ("", "."):
        return tuple(exclusions)
    rebased = []
    for exclusion in exclusions:
        sign = "!" if _keeps(exclusion) else ""
        rebased += [sign + pattern for pattern in _patterns_inside(folder, _pattern_of(exclusion))]
    return tuple(rebased)


def _keeps(exclusion: str) -> bool:
    return exclusion.startswith("!")


def _pattern_of(exclusion: str) -> str:
    """Return an exclusion without its `!`, or without the backslash that makes a leading `!` part of a name."""
    return exclusion[1:] if exclusion.startswith(("!", "\\!")) else exclusion


def _parts(pattern: str) -> list[str]:
    """Split a pattern into parts, each of which is `**` or matches one name."""
    pattern = pattern.rstrip("/")
    if "/" not in pattern:
        return [_ANY_FOLDERS, pattern]
    return pattern.removeprefix("./").lstrip("/").split("/")


def _advance(reached: set[int], part: str, names: list[str]) -> set[int]:
    """Return how many of the names can be matched after one more part, given how many could be before it.

    Following every possibility at once is what saves backtracking.
    """
    if part == _ANY_FOLDERS:
        return set(range(min(reached), len(names) + 1))
    return {count + 1 for count in reached if count < len(names) and fnmatchcase(names[count], part)}


def _patterns_inside(folder: str, pattern: str) -> list[str]:
    """Return what is left of a pattern, in each way that its start can match the whole of the folder's path."""
    names = folder.split("/")
    parts = _parts(pattern)
    reached = {0}
    starts: list[int] = []
    for index, part in enumerate(parts):
        if part == _ANY_FOLDERS:
            starts = [index]  # it matches all that an earlier start would
        elif len(names) in reached:
            starts.append(index)
        reached = _advance(reached, part, names)
        if not reached:
            return ["/" + "/".join(parts[start:]) for start in starts]
    return [_ANY_FOLDERS]  # the folder itself is matched, and so is all in it
