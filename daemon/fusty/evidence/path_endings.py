"""Finding the file that a link names by the end of its path, as a vault's editor does."""

import unicodedata
from collections.abc import Iterable
from itertools import product
from posixpath import dirname, normpath


def folded(name: str) -> str:
    """Return one spelling for names that differ only in case, in how accents are encoded, or in the kind of space."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", name).replace("\N{NO-BREAK SPACE}", " ").lower()


def _key(path: str) -> str:
    return folded(path).removesuffix(".md")


class PathEndings:
    """All of a root's files, attachments included, by the ways in which a link may name them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in paths:
            self._by_name.setdefault(_key(path.rpartition("/")[2]), []).append(path)
        self._shortest_by_name: dict[str, dict[tuple[str, str], str]] = {}

    def find(self, target: str, source: str) -> str | None:
        """Return the file that a link in `source` means.

        A whole path wins, then the shortest in or below the source's folder, then the shortest anywhere.
        """
        ending = _key(target)
        name = ending.rpartition("/")[2]
        namesakes = self._by_name.get(name)
        if not namesakes:
            return None
        if name == ending and len(namesakes) == 1:
            return namesakes[0]
        shortest = self._shortest(name)
        folder = folded(dirname(source))
        if ending.startswith(("./", "../")):
            ending = normpath(f"{folder or '.'}/{ending}")
        whole_path = "/" + ending.lstrip("/")
        return shortest.get(("", whole_path)) or shortest.get((folder, ending)) or shortest.get(("", ending))

    def _shortest(self, name: str) -> dict[tuple[str, str], str]:
        """Return the shortest path of this name for each folder and ending. A whole path's ending starts with "/"."""
        if name not in self._shortest_by_name:
            shortest: dict[tuple[str, str], str] = {}
            for path in sorted(self._by_name[name], key=_notes_then_shortest):
                for place in _places(_key(path)):
                    shortest.setdefault(place, path)
            self._shortest_by_name[name] = shortest
        return self._shortest_by_name[name]


def _notes_then_shortest(path: str) -> tuple[bool, int]:
    return not path.endswith(".md"), len(path)


def _places(path: str) -> list[tuple[str, str]]:
    """Return each folder above a path, paired with each ending of the path."""
    parts = path.split("/")
    folders = ["/".join(parts[:at]) for at in range(len(parts))]
    endings = ["/".join(parts[at:]) for at in range(len(parts))]
    return [("", f"/{path}"), *product(folders, endings)]
