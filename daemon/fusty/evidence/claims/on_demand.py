"""Which missing paths may be made on demand. Git saw them go, but what is said of them can still hold."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import partial
from posixpath import basename

from fusty.evidence.claims.checkout import Checkout
from fusty.evidence.claims.fates import Fates
from fusty.evidence.claims.sources import SOURCE, contents_of
from fusty.model import short_id
from fusty.text.patterns import lazy

# Output, one person's settings, and the notes that come and go with a piece of work.
_USUALLY_MADE = lazy(
    r"(?:^|/)[._]?(?:dist|out|outputs?|te?mp|logs|coverage|generated|artifacts|scratch|node_modules|worktrees)(?:/|$)"
    r"|(?:^|/)[._]?(?:build|cache|data|reports|results|screenshots|uploads|backups|plans|specs|tasks|drafts|changes"
    r"|active|pending|inbox|archive|handoffs|sessions|env|(?:plan|todo|tasks|progress|handoff|notes|prd)\.(?:md|txt|json))$"
    r"|\.(?:log|db|sqlite3?|pid|local|local\.\w+)$",
    re.IGNORECASE,
)
_PLACEHOLDERS = frozenset({".gitkeep", ".keep", ".gitignore"})


def made_on_demand(checkout: Checkout, fates: Fates, paths: Collection[str]) -> set[str]:
    """Return those of some missing paths that a tool or a person may make again."""
    made = {path for path in paths if _USUALLY_MADE.search(path) or _was_kept_empty(checkout, path)}
    # Programs seldom write source files, and often name one that is gone, in a stale import or test.
    others = sorted(path for path in paths if path not in made and not SOURCE.search(path))
    if not others:
        return made
    named = checkout.remembered(f"strings {short_id(*others)}", list[str], partial(_named_in_code, checkout, others))
    return made | set(named) | _untracked(checkout, fates, others)


def _was_kept_empty(checkout: Checkout, path: str) -> bool:
    """Whether the last files of a folder only made git keep it."""
    positions = {file: checkout.history.positions_by_path[file][0] for file in checkout.history.paths_under(path)}
    last = min(positions.values(), default=None)
    names = {basename(file) for file, position in positions.items() if position == last}
    return bool(names) and names <= _PLACEHOLDERS


def _named_in_code(checkout: Checkout, paths: Collection[str]) -> list[str]:
    """Return the paths that the source still has as a string, and so reads or writes."""
    any_path = "|".join(map(re.escape, paths))
    string = re.compile(rf"""["'](?:\./)?({any_path})(?:["']|/)""".encode())
    sources = [path for path in checkout.history.tree if SOURCE.search(path)]
    return sorted({path.decode() for data in contents_of(checkout, sources) for path in string.findall(data)})


def _untracked(checkout: Checkout, fates: Fates, paths: Collection[str]) -> set[str]:
    """Return the paths that git ignored once they were removed, even if it no longer does."""
    removals = {path: fates.commit_that_removed(path) for path in paths}
    lists = {path: f"{commit.id}:.gitignore" for path, commit in removals.items() if commit}
    blobs = checkout.contents(lists.values())
    return {path for path, name in lists.items() if _is_listed(path, blobs.get(name, b"").decode(errors="replace"))}


def _is_listed(path: str, ignore_file: str) -> bool:
    """Whether a line of an ignore file names a path, or a folder above it, from the top."""
    patterns = (line.strip().strip("/").removesuffix("/*") for line in ignore_file.splitlines())
    return any(fnmatchcase(f"{path}/", f"{pattern}/*") for pattern in patterns if pattern.strip("*"))
