"""A few bytes for each scope, so that `status --short` needs no database. Keep its imports light."""

import contextlib
import os
from zlib import crc32

from fusty.system.locations import Places

_LEVELS = ("info", "notice", "warning", "urgent")


def _file(places: Places, key: str) -> str:
    shared = key.startswith("global:")
    return f"{places.summary}/{'global' if shared else 'project'}-{crc32(os.fsencode(key)):08x}"


def _read(path: str) -> tuple[int, int] | None:
    with contextlib.suppress(OSError, ValueError), open(path) as file:
        count, level = map(int, file.read().split())
        return count, level
    return None


def write(places: Places, key: str, count: int, level: int) -> None:
    if _read(path := _file(places, key)) != (count, level):
        with contextlib.suppress(OSError):  # a nudge matters more
            os.makedirs(places.summary, exist_ok=True)
            with open(f"{path}.new", "w") as file:
                file.write(f"{count} {level:d}\n")
            os.replace(file.name, path)


def forget(places: Places, key: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(_file(places, key))


def unanswered(places: Places, folder: str) -> tuple[int, str]:
    """How many lines are open in the nearest known project and the global roots, and the worst level."""
    while not (here := _read(_file(places, folder))) and folder != "/":
        folder = os.path.dirname(folder)
    names = os.listdir(places.summary) if os.path.isdir(places.summary) else []
    shared = (_read(f"{places.summary}/{name}") for name in names if name.startswith("global-") and "." not in name)
    found = [pair for pair in (here, *shared) if pair]
    return sum(count for count, _ in found), _LEVELS[max((level for _, level in found), default=0)]


def sweep(places: Places, keys: list[str]) -> None:
    known = {_file(places, key) for key in keys}
    for path in places.summary.glob("*"):
        if str(path) not in known:
            path.unlink(missing_ok=True)
