"""Asking the index. Whatever a person types is a query, and never FTS5 syntax."""

import contextlib
import os
import re
import time
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from fusty.errors import FustyError
from fusty.model import Root
from fusty.projects.root_finder import RootFinder
from fusty.projects.scopes import Target
from fusty.search.index import BREAK, MARKS, IndexedRoot, SearchIndex, spaced
from fusty.store.database import DamagedError
from fusty.system.locations import Locations
from fusty.text.frontmatter import canonical

_WEIGHTS = "8.0, 4.0, 1.0"  # title, tags, body
_SNIPPET = 160
_MOST_TERMS = 60


class Query(Struct, frozen=True):
    text: str
    include_archived: bool = False
    types: Sequence[str] = ()
    tags: Sequence[str] = ()
    roots: Sequence[str] = ()  # paths, or names of formats
    limit: int = 20


class SearchResult(Struct, frozen=True):
    id: str
    root: str
    path: str
    line: int
    title: str
    type: str
    tags: list[str]
    lifecycle: str
    superseded_by: str
    score: float
    snippet: str  # with what matched between the two MARKS
    snippet_line: int

    def described(self) -> dict[str, object]:
        return asdict(self) | {"snippet": re.sub(f"[{MARKS}]", "", self.snippet)}


def search(
    locations: Locations, targets: Sequence[Target], finder: Callable[[], RootFinder], query: Query
) -> list[SearchResult]:
    try:
        results = _search(locations, targets, finder, query)
    except (DamagedError, ValueError):
        SearchIndex.path(locations).unlink(missing_ok=True)
        results = _search(locations, targets, finder, query)
    if lessons := [f"{result.root}:{result.id}" for result in results if result.type == "lesson"]:
        from fusty.store.state import State

        # At worst `compact` offers to archive a lesson that is still in use.
        with contextlib.suppress(FustyError, OSError), State(locations) as state:
            state.mark("searched", lessons, time.time())
    return results


def _search(
    locations: Locations, targets: Sequence[Target], finder: Callable[[], RootFinder], query: Query
) -> list[SearchResult]:
    with SearchIndex(locations) as index:
        roots: dict[str, tuple[IndexedRoot, Path | None]] = {}
        for target in targets:
            for found in index.update(target, finder()):
                names = {found.root.format, str(found.root.location), str(found.root.path)}
                if not query.roots or names.intersection(query.roots):
                    roots[found.key] = (found, None if found.key in roots else target.within)
        return _ranked(index, roots, query)


def _parse(text: str) -> tuple[str, list[str]]:
    """An FTS5 expression that needs every term, and the terms whose symbols (`C++`, `C#`) must be there too."""
    text = unicodedata.normalize("NFC", text.encode("utf-8", "replace").decode()).replace("\0", " ")
    terms = [quoted or bare for quoted, bare in re.findall(r'"([^"]+)"|(\S+)', text)][:_MOST_TERMS]
    phrases = [
        '"{}"{}'.format(spaced(term).replace('"', " "), " *" if term.endswith("*") else "")
        for term in terms
        if re.search(r"[^\W_]", term)
    ]
    literal = [term for term in terms if re.fullmatch(r"\w+[+#]+", term)] if phrases else terms
    return " AND ".join(phrases), [term.lower() for term in literal]


def _ranked(index: SearchIndex, roots: dict[str, tuple[IndexedRoot, Path | None]], query: Query) -> list[SearchResult]:
    expression, literals = _parse(query.text)
    if not roots or not (expression or literals):
        return []
    conditions = [
        *([("words MATCH ?", expression)] if expression else []),
        *(("instr(lower(words.title || ' ' || words.body), ?)", literal) for literal in literals),
        *(("instr(entries.tags, ?)", f"\n{tag.lower()}\n") for tag in query.tags),
        *([] if query.include_archived else [("lifecycle = ?", "active")]),
    ]
    rows = index.db.run(
        f"SELECT number, root, path, type, {f'-bm25(words, {_WEIGHTS})' if expression else '1.0'} FROM words"
        " JOIN entries ON number = words.rowid JOIN files ON files.id = file"
        f" WHERE {' AND '.join(condition for condition, _ in conditions)}",
        *(value for _, value in conditions),
    )
    types, scored = set(map(canonical, query.types)), []
    for number, key, path, kind, score in rows:
        if key in roots and (not types or kind in types):
            found, within = roots[key]
            if not within or _is_under(found.root, path, within):
                scored.append((-score * found.boosts.get(kind, 1), path, number, str(found.root.path)))
    return [_result(index, expression, *row) for row in sorted(scored)[: query.limit]]


def _is_under(root: Root, path: str, within: Path) -> bool:
    file = os.path.normpath(f"{root.path}/{path}")
    return f"{file}/".startswith(f"{within}/") or root.location.is_relative_to(within)


def _result(index: SearchIndex, expression: str, score: float, path: str, number: int, root: str) -> SearchResult:
    columns = "id, line, body_line, title, type, tags, lifecycle, superseded_by"
    ((name, line, first, title, kind, tags, lifecycle, replacement),) = index.db.run(
        f"SELECT {columns} FROM entries WHERE number = ?", number
    )
    if expression:
        sql = "SELECT highlight(words, 2, ?, ?) FROM words WHERE words MATCH ? AND rowid = ?"
        body = index.db.value(sql, *MARKS, expression, number)
    else:
        body = index.db.value("SELECT body FROM words WHERE rowid = ?", number)
    snippet, offset = _snippet(body.replace(BREAK, ""))
    tag_list = list(filter(None, tags.split("\n")))
    return SearchResult(
        name,
        root,
        path,
        line,
        title,
        kind,
        tag_list,
        lifecycle,
        replacement,
        float(f"{-score:.5g}"),
        snippet,
        first + offset,
    )


def _snippet(body: str) -> tuple[str, int]:
    """From the line with the most matches, and how far down the entry that is."""
    lines = body.split("\n")
    best = max(range(len(lines)), key=lambda at: (lines[at].count(MARKS[0]), bool(lines[at].strip(" #-"))))
    text = " ".join(" ".join(lines[best : best + 4]).split())
    start = max(text.find(MARKS[0]) - _SNIPPET // 3, 0)
    start = text.find(" ", start, start + 15) + 1 or start if start else 0
    cut = text[start : start + _SNIPPET]
    closing = MARKS[1] if cut.rfind(MARKS[0]) > cut.rfind(MARKS[1]) else ""
    return f"{'…' * bool(start)}{cut}{closing}{'…' * (start + _SNIPPET < len(text))}", min(best, max(len(lines) - 2, 0))
