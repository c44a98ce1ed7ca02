"""Finding the files that a glob in an agent's settings names."""

from fnmatch import fnmatchcase
from pathlib import Path

from fusty.agents.start import Start
from fusty.text import globs
from fusty.text.patterns import lazy

_BRACES = lazy(r"\{([^{},]*+,[^{}]*+)\}")
_WILDCARD = lazy(r"[*?\[]")
_MOST_ALTERNATIVES = 64
_LONGEST_PATTERN = 1000


def alternatives(pattern: str) -> list[str]:
    """Return the patterns that `{a,b}` stands for, up to a limit."""
    done: list[str] = []
    waiting = [pattern] if len(pattern) <= _LONGEST_PATTERN and "\0" not in pattern else []
    while waiting and len(done) < _MOST_ALTERNATIVES:
        current = waiting.pop()
        if braces := _BRACES.search(current):
            before, after = current[: braces.start()], current[braces.end() :]
            waiting += [before + choice + after for choice in reversed(braces[1].split(","))]
        else:
            done.append(current)
    return done


def split_fixed(pattern: str) -> tuple[str, str]:
    """Divide a relative pattern into its leading folders, which have no wildcard, and the rest."""
    parts = pattern.split("/")
    first_wild = next((at for at, part in enumerate(parts) if _WILDCARD.search(part)), len(parts) - 1)
    return "/".join(parts[:first_wild]), "/".join(parts[first_wild:])


def files_matching(start: Start, folder: Path, glob: str) -> list[Path]:
    """Return the paths below a folder that a glob matches. Only the folders that it may match are opened."""
    if not _WILDCARD.search(glob):
        return [] if ".." in glob.split("/") else [folder / glob]
    first, _, rest = glob.partition("/")
    if first == "**":
        last = glob.rpartition("/")[2]
        suffix = last.rpartition("]")[2].rpartition("*")[2].rpartition("?")[2]
        named = [path for path in start.files_below(folder, (suffix,)) if fnmatchcase(path.name, last)]
        return [path for path in named if globs.matches(str(path.relative_to(folder)), f"/{glob}")]
    if not rest:
        return [path for path in start.files_below(folder, ("",), deep=False) if fnmatchcase(path.name, first)]
    inner_folders = [folder / name for name in start.names_in(folder) if fnmatchcase(name, first)]
    return [path for inner in inner_folders for path in files_matching(start, inner, rest)]
