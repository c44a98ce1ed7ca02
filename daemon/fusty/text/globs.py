"""Path patterns in the style of .gitignore, matched in linear time whoever wrote them."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(path: str, pattern: str) -> bool:
    """`*` stays within a name and `**` spans folders. A pattern that matches a folder matches all in it.

    A pattern with no slash matches a name at any depth.
    """
    pattern = pattern.rstrip("/")
    parts = pattern.removeprefix("./").lstrip("/").split("/") if "/" in pattern else ["**", pattern]
    names = path.split("/")
    reached = {0}
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
        if not reached:
            return False
    return True


def matches_any(path: str, patterns: Iterable[str]) -> bool:
    return any(matches(path, pattern) for pattern in patterns)
