"""A few bytes for each scope, so that `status --short` needs no database. Keep its imports light."""

import contextlib
import os
from zlib import crc32

from fusty.system.locations import Locations

_LEVELS = ("info", "notice", "warning", "urgent")


def _file(locations: Locations, key: str) -> str:
    shared = key.startswith("global:")
    return f"{locations.summary}/{'global' if shared else 'project'}-{crc32(os.fsencode(key)):08x}"


def _read(path: str) -> tuple[int, int] | None:
    with contextlib.suppress(OSError, ValueError), open(path) as file:
        count, level = map(int, file.read().split())
        return count, level
    return None


def write(locations: Locations, key: str, count: int, level: int) -> None:
    if _read(path := _file(locations, key)) != (count, level):
        with contextlib.suppress(OSError):  # a nudge matters more
            os.makedirs(locations.summary, exist_ok=True)
            with open(f"{path}.new", "w") as file:
                file.write(f"{count} {level:d}\n")
            os.replace(file.name, path)


def forget(locations: Locations, key: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(_file(locations, key))


def unanswered(locations: Locations, folder: str) -> tuple[int, str]:
    """How many lines are open in the nearest known project and the global roots, and the worst level."""
    while not (here := _read(_file(locations, folder))) and folder != "/":
        folder = os.path.dirname(folder)
    names = os.listdir(locations.summary) if os.path.isdir(locations.summary) else []
    shared = (_read(f"{locations.summary}/{name}") for name in names if name.startswith("global-") and "." not in name)
    found = [pair for pair in (here, *shared) if pair]
    return sum(count for count, _ in found), _LEVELS[max((level for _, level in found), default=0)]


def sweep(locations: Locations, keys: list[str]) -> None:
    known = {_file(locations, key) for key in keys}
    for path in locations.summary.glob("*"):
        if str(path) not in known:
            path.unlink(missing_ok=True)
