"""Spelling a folder's path as the disk does, where the disk takes any case or Unicode form of a name for the same.

That is usual on macOS and under WSL's /mnt/c. The folders are asked, since one machine can have disks of both kinds.
"""

import os
from functools import lru_cache

_FOLDERS_REMEMBERED = 16


def as_stored(path: str) -> str:
    """Return an absolute path with each folder in it spelled as its parent lists it. Links are not followed."""
    stored = ""
    for name in path.split("/")[1:]:
        parent = f"{stored}/"
        stored = parent + (_listed_name(parent, name) if _may_be_listed_otherwise(parent, name) else name)
    return stored


def _may_be_listed_otherwise(parent: str, name: str) -> bool:
    """Whether a folder answers to another spelling as well as to this one. If not, its parent need not be listed."""
    answers = any(os.access(parent + other, os.F_OK) for other in _other_spellings(name))
    return answers and os.path.isdir(parent + name)


def _other_spellings(name: str) -> set[str]:
    if name.isascii():
        return {name.swapcase()} - {name}
    from unicodedata import normalize

    # Disks differ on letters such as ß, so the case is also swapped in the ASCII letters alone.
    ascii_swapped = os.fsdecode(os.fsencode(name).swapcase())
    return {name.swapcase(), ascii_swapped, normalize("NFC", name), normalize("NFD", name)} - {name}


def _listed_name(parent: str, name: str) -> str:
    try:
        names = _names_in(parent, os.stat(parent).st_ctime_ns)
        if name in names:
            return name
        names = frozenset(os.listdir(parent))  # a coarse clock can hide a change
    except OSError:
        return name
    if name in names:
        return name
    wanted = folded(name)
    return next((listed for listed in names if folded(listed) == wanted), name)


@lru_cache(maxsize=_FOLDERS_REMEMBERED)
def _names_in(folder: str, changed_at: int) -> frozenset[str]:
    """Return a folder's names. They are kept until it changes, so that many projects in it cost one listing."""
    return frozenset(os.listdir(folder))


def folded(name: str) -> str:
    """Return a name in a form that is the same for any case, composed or decomposed."""
    from unicodedata import normalize

    return normalize("NFD", name).casefold()
