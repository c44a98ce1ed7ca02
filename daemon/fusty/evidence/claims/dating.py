"""When a name was written into a knowledge file, following text that came from another file."""

from collections.abc import Collection, Mapping
from functools import cache, partial

from msgspec import Struct

from fusty.evidence.claims.checkout import Checkout
from fusty.evidence.commits import Commit
from fusty.model import Document, short_id
from fusty.text.patterns import lazy

_PROSE = lazy(r"\.md[cx]?$|(?:^|/)\.\w+rules$")
_PROSE_PATHSPECS = ("*.md", "*.mdc", "*.mdx", ".*rules", "*/.*rules")
# A move rewrites a line's relative links, and the level of a heading.
_CHANGED_BY_A_MOVE = lazy(r"\]\([^()]*+\)|^[#\s\ufeff]+|(?<!\s)\s++$")
_MOST_MOVES = 3
_MOST_FILES_OF_A_MOVE = 100

_Key = tuple[str, str]  # a document's path, and a name in it


class _Trail(Struct, frozen=True):
    """A file that had a name, and the commit from which to look back."""

    path: str
    name: str
    position: int = 0


def committed_at(checkout: Checkout, names: Mapping[Document, set[str]]) -> dict[_Key, Commit]:
    """Return the commit that wrote each committed name, in its own file or in one that its line came from.

    Git is asked about them all at once, twice for a move.
    """
    trails = {
        (document.path, name): _Trail(checkout.path_of(document) or "", name)
        for document, of_file in names.items()
        for name in of_file
    }
    found = _first_commits(checkout, trails)
    uncommitted = {
        document: {name for name in of_file if (document.path, name) not in found}
        for document, of_file in names.items()
        if checkout.path_of(document)
    }
    moved = _origins_at_head(checkout, uncommitted)
    trails |= moved
    found |= _first_commits(checkout, moved)
    written = dict(found)
    for _ in range(_MOST_MOVES):
        trails = _origins(checkout, trails, found)
        found = _first_commits(checkout, trails)
        written |= found
    return written


def written_at(checkout: Checkout, names: Mapping[Document, set[str]]) -> dict[_Key, Commit]:
    """Return the commit that wrote each name or, for one that is not committed, the last before its file was saved."""
    return before_saving(checkout, names) | committed_at(checkout, names)


def before_saving(checkout: Checkout, names: Mapping[Document, set[str]]) -> dict[_Key, Commit]:
    """Return, for each name, the last commit before its file was saved."""
    found: dict[_Key, Commit] = {}
    for document, of_file in names.items():
        if commit := next((commit for commit in checkout.history.commits if commit.at <= document.mtime), None):
            found |= {(document.path, name): commit for name in of_file}
    return found


def _first_commits(checkout: Checkout, trails: Mapping[_Key, _Trail]) -> dict[_Key, Commit]:
    """Return the commit since which each trail's file had its name without a break."""
    commits = {trail.path: checkout.commits_to(trail.path) for trail in trails.values()}
    blobs = checkout.contents(f"{commit.id}:{path}" for path, of_file in commits.items() for commit in of_file)
    first = {}
    for key, trail in trails.items():
        for commit in commits[trail.path]:
            if checkout.history.position_of(commit) < trail.position:
                continue
            if trail.name.encode() not in blobs.get(f"{commit.id}:{trail.path}", b""):
                break
            first[key] = commit
    return first


def _origins_at_head(checkout: Checkout, names: Mapping[Document, set[str]]) -> dict[_Key, _Trail]:
    """Return, for each name whose move is not committed yet, a file in which HEAD has the same line."""
    asked = sorted({name for of_file in names.values() for name in of_file})
    if not asked:
        return {}
    paths = checkout.remembered(f"prose {short_id(*asked)}", list[str], partial(_prose_naming, checkout, asked))
    blobs = checkout.contents(checkout.history.tree[path] for path in paths)
    lines_at_head = {path: _lines_of(blobs.get(checkout.history.tree[path], b"")) for path in paths}
    origins: dict[_Key, _Trail] = {}
    for document, of_file in names.items():
        lines = _lines_of(checkout.reader.read(document.path) or b"") if of_file else set()
        for path, committed in lines_at_head.items():
            shared = "\n".join(lines & committed)
            origins |= {(document.path, name): _Trail(path, name) for name in of_file if name in shared}
    return origins


def _prose_naming(checkout: Checkout, names: list[str]) -> list[str]:
    """Return HEAD's prose files that have any of these names."""
    head = checkout.history.record.head
    options = ("-l", "-z", "-F", "--no-color", "--no-recurse-submodules", "-f", "-", head, "--", *_PROSE_PATHSPECS)
    listed = checkout.git.fields(checkout.repository, "grep", *options, lines=names)
    paths = [name.removeprefix(f"{head}:") for name in listed]
    return [path for path in paths if path in checkout.history.tree][:_MOST_FILES_OF_A_MOVE]


def _lines_of(data: bytes) -> set[str]:
    """Return a file's lines, without what a move to another file changes in them."""
    return {_CHANGED_BY_A_MOVE.sub("", line) for line in data.decode(errors="replace").splitlines()}


def _origins(checkout: Checkout, trails: Mapping[_Key, _Trail], written: Mapping[_Key, Commit]) -> dict[_Key, _Trail]:
    """Return, for each name, the file that lost a mention in the commit that wrote it: of several, the closest."""
    commits = {commit.id: commit for commit in written.values()}
    files = {commit.id: _prose_among(commit.paths) for commit in commits.values()}
    blobs = checkout.contents(
        f"{commit}{parent}:{path}" for commit, paths in files.items() for path in paths for parent in ("", "^")
    )

    @cache
    def lines_in_both(one: str, other: str) -> int:
        return len(set(blobs.get(one, b"").splitlines()).intersection(blobs.get(other, b"").splitlines()))

    origins = {}
    for key, commit in written.items():
        trail = trails[key]
        name = trail.name.encode()
        shared_lines = {}
        for path in files[commit.id]:
            before = blobs.get(f"{commit.id}^:{path}", b"")
            if before.count(name) > blobs.get(f"{commit.id}:{path}", b"").count(name):
                shared_lines[path] = lines_in_both(f"{commit.id}:{trail.path}", f"{commit.id}^:{path}")
        if shared_lines:
            origin = max(shared_lines, key=shared_lines.__getitem__)
            origins[key] = _Trail(origin, trail.name, checkout.history.position_of(commit) + 1)
    return origins


def _prose_among(paths: Collection[str]) -> list[str]:
    """Return the prose files that a commit touched, if there are enough for text to have moved between them."""
    prose = [path for path in paths if _PROSE.search(path)]
    return prose[:_MOST_FILES_OF_A_MOVE] if len(prose) > 1 else []
