"""Rules that wait for files which the repository once had, and has no more."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from msgspec import Struct

from fusty.agents.context import ContextFile
from fusty.evidence.commits import CommitHistory
from fusty.evidence.git import GitError
from fusty.evidence.snapshot import Snapshot
from fusty.text.globs import matches
from fusty.text.patterns import lazy

_BRACES = lazy(r"\{([^{}]*)\}")
_WILDCARD = lazy(r"\[[^]]*\]|[*?/]")
_MOST_ALTERNATIVES = 100


class DeadGlobs(Struct, frozen=True):
    """A rule's globs, none of which matches anything now."""

    globs: tuple[str, ...]
    once_matched: str  # one of the files that they did match
    renames: dict[str, str]  # where the folders or files that they name are now, both as the rule would write them


class _Scope(Struct, frozen=True):
    """Some globs, and the folder of the repository from which they start."""

    prefix: str  # empty, or with a closing slash
    patterns: list[str]

    def among(self, paths: Iterable[str]) -> Iterator[str]:
        """Yield the paths that match. It is generous, since a doubtful match must keep a rule alive."""
        # Looking for the longest plain part first spares nearly all of the matching.
        tests = [(max(_WILDCARD.split(pattern), key=len), pattern) for pattern in self.patterns]
        for path in paths:
            for plain_part, pattern in tests:
                if plain_part in path and path.startswith(self.prefix) and self._matches(path, pattern):
                    yield path
                    break

    def _matches(self, path: str, pattern: str) -> bool:
        inside = path.removeprefix(self.prefix)
        return matches(inside, pattern) or ("[" in pattern and matches(inside, pattern.replace("[", "[[]")))


def dead_globs(snapshot: Snapshot, rules: Mapping[str, ContextFile]) -> dict[str, DeadGlobs]:
    """Return, by path, those of a project's rules whose globs git shows once matched, and now match nothing."""
    history = snapshot.ages.history if rules and not snapshot.root.variant else None
    if history is None or history.repository.is_sparse():
        return {}
    scopes = {path: scope for path, rule in rules.items() if (scope := _scope_of(rule, history))}
    former = {path: match for path, scope in scopes.items() if (match := _former_match(snapshot, history, scope))}
    if not former:
        return {}
    git = snapshot.ages.histories.git
    try:
        listed = git.fields(history.repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except GitError:
        return {}
    ignored = git.ignored(history.repository, former.values())
    dead = [
        path
        for path, match in former.items()
        if match not in ignored and not _any_exists(snapshot, history, scopes[path].among(listed))
    ]
    tops = {path: f"{history.repository.top}/{scopes[path].prefix}" for path in dead}
    named = [tops[path] + place for path in dead for glob in rules[path].globs for place in _places_in(glob)]
    new_places = snapshot.claims.new_places(named)
    found = {}
    for path in dead:
        renames = _renames(rules[path].globs, tops[path], new_places)
        mended = [new + glob.removeprefix(old) for old, new in renames.items() for glob in _under(scopes[path], old)]
        comes_alive = _any_exists(snapshot, history, _Scope(scopes[path].prefix, mended).among(listed))
        found[path] = DeadGlobs(rules[path].globs, former[path], renames if comes_alive else {})
    return found


def _under(scope: _Scope, place: str) -> list[str]:
    return [pattern for pattern in scope.patterns if f"{pattern}/".startswith(f"{place}/")]


def _scope_of(rule: ContextFile, history: CommitHistory) -> _Scope | None:
    """Return what a rule waits for, or None if that lies outside the repository or cannot be told."""
    folder = history.repository.relative(rule.globs_folder) if rule.globs_folder else None
    patterns = _expanded([glob.removeprefix("./") for glob in rule.globs if not glob.startswith("!")])
    if folder is None or any(re.search(r"[{}\\]|[@+!?]\(", pattern) for pattern in patterns):
        return None
    prefix = f"{folder}/" if folder else ""
    if any(history.submodule_of(prefix + pattern) for pattern in patterns):
        return None
    return _Scope(prefix, patterns)


def _expanded(globs: list[str]) -> list[str]:
    """Return globs with `{a,b}` written out. If that makes too many, some keep their braces."""
    done: list[str] = []
    waiting = list(globs)
    while waiting and len(done) + len(waiting) <= _MOST_ALTERNATIVES:
        glob = waiting.pop()
        if braces := _BRACES.search(glob):
            waiting += [glob[: braces.start()] + choice + glob[braces.end() :] for choice in braces[1].split(",")]
        else:
            done.append(glob)
    return done + waiting


def _former_match(snapshot: Snapshot, history: CommitHistory, scope: _Scope) -> str:
    """Return a file that git has or had and that matches, unless one that HEAD has is still there."""
    if _any_exists(snapshot, history, scope.among(history.tree)):
        return ""
    return next(scope.among(history.tree), "") or next(scope.among(history.positions_by_path), "")


def _any_exists(snapshot: Snapshot, history: CommitHistory, paths: Iterable[str]) -> bool:
    return any(snapshot.reader.cache.glance(f"{history.repository.top}/{path}") for path in paths)


def _places_in(glob: str) -> list[str]:
    """Return the paths that a glob names before its first wildcard, the longest first."""
    plain = re.split(r"[^/]*[*?\[{]", glob, maxsplit=1)[0].strip("/")
    path = PurePosixPath(plain)
    return [str(place) for place in (path, *path.parents) if place.name]


def _renames(globs: Iterable[str], top: str, new_places: Mapping[str, str]) -> dict[str, str]:
    """Return the new name of the deepest place in each glob that has one, where a glob can hold that name."""
    renames = {}
    for glob in globs:
        old = next((place for place in _places_in(glob) if new_places.get(top + place, "").startswith(top)), None)
        if old and re.fullmatch(r"[\w./-]+", new := new_places[top + old].removeprefix(top)):
            renames[old] = new
    return renames
