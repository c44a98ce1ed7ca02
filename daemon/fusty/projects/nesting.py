"""Which of the files deep in a project are its own, as opposed to another project's, a template or a test's data."""

from collections.abc import Iterable, Sequence
from typing import Self

from msgspec import Struct

from fusty.formats import FORMATS
from fusty.reading.search_folder import FOREIGN, TESTS_AND_EXAMPLES
from fusty.text.patterns import lazy

NESTED_SUFFIXES = (".md", ".mdc")
# Below the tests or the examples, a folder with such a word in its name holds files to be read by a program.
_HOLDS_DATA = lazy(
    r"(?:^|[\W_])(?:fixture|template|snapshot|golden|stub|mock|data|testdata|case|input|expected|resource|file"
    r"|project|repo|workspace|corpus|scenario|profile|example|sample|valid|invalid|good|bad)s?(?:$|[\W_])"
)
# Agents work in this hidden folder as in any other.
_WORKED_IN = ".github"


class NestedFiles(Struct, frozen=True):
    """The paths that the formats want from the depths of a project, in order."""

    by_name: list[str]
    in_folders: list[str]

    @classmethod
    def among(cls, paths: Iterable[str]) -> Self:
        """Pick them from some of a project's paths."""
        names = nested_names()
        folders = nested_folders()
        hidden = {folder.partition("/")[0] for folder in folders}
        at_top = tuple(f"{folder}/" for folder in folders)
        found = cls(by_name=[], in_folders=[])
        for path in sorted(set(paths)):
            *way_down, name = path.split("/")
            if home := _home_of(path, folders):
                if name.endswith(NESTED_SUFFIXES) and _is_projects_own(home.split("/")):
                    found.in_folders.append(path)
            elif name in names and not path.startswith(at_top):
                is_tucked_away = len(way_down) > 1 and way_down[-1] in hidden  # as in pkg/.claude/CLAUDE.md
                if _is_projects_own(way_down[:-1] if is_tucked_away else way_down):
                    found.by_name.append(path)
        return found


def nested_names() -> list[str]:
    """Return the names of the files that some format looks for at any depth."""
    return [name for found in FORMATS.values() for name in found.file_names().nested]


def nested_folders() -> list[str]:
    """Return the hidden folders that some format looks for in each subfolder."""
    return [folder for found in FORMATS.values() for folder in found.file_names().nested_folders]


def _home_of(path: str, folders: list[str]) -> str:
    """Return the subfolder that has one of these folders with the file in it, or "" if none has."""
    return next((path.partition(f"/{folder}/")[0] for folder in folders if f"/{folder}/" in path), "")


def _is_projects_own(folders: Sequence[str]) -> bool:
    """Whether the files at the end of this way down from the top of a project speak to those who work on it."""
    is_below_tests = False
    for name in folders:
        if is_below_tests and _HOLDS_DATA.search(name.lower()):
            return False
        if name in TESTS_AND_EXAMPLES:
            is_below_tests = True
        elif name in FOREIGN or (name.startswith(".") and name != _WORKED_IN):
            return False
    return True
