"""Asking the index. Whatever a person types is a query, and never FTS5 syntax."""

import contextlib
import os
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from fusty.errors import FustyError
from fusty.model import Root
from fusty.projects.root_finder import RootFinder
from fusty.projects.scopes import Target
from fusty.search.index import MATCH_END, MATCH_START, WORD_BREAK, IndexedRoot, SearchIndex, indexable, stored_tag
from fusty.store.database import DamagedError
from fusty.system.locations import Locations
from fusty.text.fields import canonical
from fusty.text.words import STOP_WORDS, UNSPACED, keywords, words

_RELEVANCE = "-bm25(words, 8.0, 4.0, 1.0)"  # the weights of the title, the tags and the body
_MOST_TERMS = 60
_SNIPPET_LENGTH = 160
_SNIPPET_LINES = 4
_LEAD_IN = _SNIPPET_LENGTH // 3  # how much of a snippet may come before its first match
_LONGEST_CUT_WORD = 15
_SHORT_FILLERS = "a am an as at be by do i if in is it me my no of on or s so t to us we"
_FILLERS = STOP_WORDS | set(_SHORT_FILLERS.split())
_LEAST_SHARE_OF_BEST_SCORE = 0.4  # for a partial match


class Query(Struct, frozen=True):
    """What to look for, and where."""

    text: str
    include_archived: bool = False
    types: Sequence[str] = ()
    tags: Sequence[str] = ()
    roots: Sequence[str] = ()  # paths, or names of formats
    limit: int = 20
    allows_partial: bool = False  # if no entry has every word, give those that have the most telling ones


class SearchResult(Struct, frozen=True, kw_only=True):
    """An entry that matched."""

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
    snippet: str  # with what matched between MATCH_START and MATCH_END
    snippet_line: int
    partial: bool  # it has only some of the words

    def described(self) -> dict[str, object]:
        """Return its fields for JSON, with no marks in the snippet."""
        return asdict(self) | {"snippet": self.snippet.replace(MATCH_START, "").replace(MATCH_END, "")}


class _Terms(Struct, frozen=True, kw_only=True):
    """What was typed, in the forms that SQLite can look for."""

    expression: str  # for FTS5, and needs every term that has a letter or digit
    literals: list[str]  # terms whose symbols must be there too (`C++`, `=>`), although FTS5 does not see them
    is_partial: bool = False  # the expression needs only one of its terms


class _SearchedRoot(Struct, frozen=True):
    """A root to search, or only what it has `within` one file or folder."""

    indexed: IndexedRoot
    within: Path | None

    def covers(self, path: str) -> bool:
        """Whether this file of the root is to be searched."""
        if self.within is None:
            return True
        root = self.indexed.root
        file = os.path.normpath(f"{root.path}/{path}")
        return f"{file}/".startswith(f"{self.within}/") or root.location.is_relative_to(self.within)


class _Match(Struct, frozen=True, kw_only=True, gc=False):
    """As much of a matching entry as is needed to rank it."""

    number: int
    root: Root
    path: str
    score: float


def search(
    locations: Locations, targets: Sequence[Target], finder: Callable[[], RootFinder], query: Query
) -> list[SearchResult]:
    """Return the targets' entries that match, best first, having brought the index up to date."""
    try:
        results = _search_index(locations, targets, finder, query)
    except (DamagedError, ValueError):
        # It is only a cache, so build it again.
        SearchIndex.path(locations).unlink(missing_ok=True)
        results = _search_index(locations, targets, finder, query)
    _mark_lessons_as_searched(locations, results)
    return results


def _mark_lessons_as_searched(locations: Locations, results: Sequence[SearchResult]) -> None:
    """Record which lessons were found, as a sign that they are still in use."""
    lessons = [f"{result.root}:{result.id}" for result in results if result.type == "lesson" and not result.partial]
    if not lessons:
        return
    from fusty.store.state import State  # most searches do not need it

    # At worst `compact` offers to archive a lesson that is still in use.
    with contextlib.suppress(FustyError, OSError), State(locations) as state:
        state.mark("searched", lessons, time.time())


def _search_index(
    locations: Locations, targets: Sequence[Target], finder: Callable[[], RootFinder], query: Query
) -> list[SearchResult]:
    with SearchIndex(locations) as index:
        roots = _roots_to_search(index, targets, finder, query)
        terms = _parse(query.text)
        if not roots or not (terms.expression or terms.literals):
            return []
        matches = _matches(index, roots, terms, query)
        if not matches and query.allows_partial and (phrases := _telling_phrases(query.text)):
            terms = _Terms(expression=" OR ".join(phrases), literals=terms.literals, is_partial=True)
            matches = _best_partial(index, _matches(index, roots, terms, query), phrases)
        matches.sort(key=lambda match: (-match.score, match.path, match.number))
        return [_result(index, terms, match) for match in matches[: query.limit]]


def _roots_to_search(
    index: SearchIndex, targets: Sequence[Target], finder: Callable[[], RootFinder], query: Query
) -> dict[str, _SearchedRoot]:
    """Index the targets, and return those of their roots that the query allows, by key."""
    roots: dict[str, _SearchedRoot] = {}
    for target in targets:
        for indexed in index.update(target, finder()):
            root = indexed.root
            names = {root.format, str(root.location), str(root.path)}
            if query.roots and names.isdisjoint(query.roots):
                continue
            # A root that several targets lead to is searched whole.
            within = None if indexed.key in roots else target.within
            roots[indexed.key] = _SearchedRoot(indexed, within)
    return roots


def _split(text: str) -> list[str]:
    """Return the terms of a query, each of which is a word or some words in quotes."""
    valid = text.encode("utf-8", "replace").decode()
    normal = unicodedata.normalize("NFC", valid).replace("\0", " ")
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]+)"|(\S+)', normal)][:_MOST_TERMS]


def _parse(text: str) -> _Terms:
    """Return a query in the form that needs every one of its terms."""
    terms = _split(text)
    phrases = [_phrase(term) for term in terms if re.search(r"[^\W_]", term)]
    if not phrases:
        return _Terms(expression="", literals=[term.lower() for term in terms])
    literals = [term.lower() for term in terms if re.fullmatch(r"\w+[+#]+", term)]
    return _Terms(expression=" AND ".join(phrases), literals=literals)


def _telling_phrases(text: str) -> list[str]:
    """Return the terms of a query as FTS5 strings, without those such as "how" and "the" that any question has."""
    telling = []
    for term in _split(text):
        if re.search(f"[{UNSPACED}]", term):
            telling += keywords(term)  # a whole question in such a script is one term
        elif not _FILLERS.issuperset(words(term)):
            telling.append(term)
    return list(dict.fromkeys(_phrase(term.lower()) for term in telling))[:_MOST_TERMS]


def _best_partial(index: SearchIndex, matches: list[_Match], phrases: list[str]) -> list[_Match]:
    """Weigh each match by the share of the phrases that it has, and return those that come near the best."""
    sql = "SELECT rowid FROM words WHERE words MATCH ?"
    phrases_in = Counter(number for phrase in phrases for number in index.db.column(sql, phrase))
    weighed = [replace(match, score=match.score * phrases_in[match.number] / len(phrases)) for match in matches]
    best = max((match.score for match in weighed), default=0)
    return [match for match in weighed if match.score >= best * _LEAST_SHARE_OF_BEST_SCORE]


def _phrase(term: str) -> str:
    """Return a term as an FTS5 string, in which nothing is syntax. A final * still matches any ending."""
    text = indexable(term).replace('"', " ")
    return f'"{text}" *' if term.endswith("*") else f'"{text}"'


def _matches(index: SearchIndex, roots: dict[str, _SearchedRoot], terms: _Terms, query: Query) -> list[_Match]:
    """Return every entry of these roots that has the terms and passes the query's filters."""
    condition, parameters = _condition(terms, query)
    relevance = _RELEVANCE if terms.expression else "1.0"
    rows = index.db.run(
        f"SELECT number, root, path, type, {relevance} FROM words"
        f" JOIN entries ON number = words.rowid JOIN files ON files.id = file WHERE {condition}",
        *parameters,
    )
    wanted_types = {canonical(name) for name in query.types}
    matches = []
    for number, root_key, path, entry_type, score in rows:
        if wanted_types and entry_type not in wanted_types:
            continue
        searched = roots.get(root_key)
        if searched and searched.covers(path):
            boost = searched.indexed.boosts.get(entry_type, 1)
            matches.append(_Match(number=number, root=searched.indexed.root, path=path, score=score * boost))
    return matches


def _condition(terms: _Terms, query: Query) -> tuple[str, list[str]]:
    """Return the SQL that tests an entry's words, tags and lifecycle, and its parameters."""
    tests = []
    if terms.expression:
        tests.append(("words MATCH ?", terms.expression))
    for literal in terms.literals:
        tests.append(("instr(lower(words.title || ' ' || words.body), ?)", literal))
    for tag in query.tags:
        tests.append(("instr(entries.tags, ?)", stored_tag(tag)))
    if not query.include_archived:
        tests.append(("lifecycle = ?", "active"))
    return " AND ".join(sql for sql, _ in tests), [parameter for _, parameter in tests]


def _result(index: SearchIndex, terms: _Terms, match: _Match) -> SearchResult:
    """Return the rest of what the index knows about a match, with a snippet."""
    sql = "SELECT id, line, body_line, title, type, tags, lifecycle, superseded_by FROM entries WHERE number = ?"
    (row,) = index.db.run(sql, match.number)
    entry_id, line, body_line, title, entry_type, tags, lifecycle, superseded_by = row
    lines = _marked_body(index, terms, match.number).split("\n")
    best = _best_line(lines)
    # The last line holds the words about the entry, and has no place in the file.
    last_in_file = max(len(lines) - 2, 0)
    return SearchResult(
        id=entry_id,
        root=str(match.root.path),
        path=match.path,
        line=line,
        title=title,
        type=entry_type,
        tags=[tag for tag in tags.split("\n") if tag],
        lifecycle=lifecycle,
        superseded_by=superseded_by,
        score=float(f"{match.score:.5g}"),
        snippet=_snippet(lines[best : best + _SNIPPET_LINES]),
        snippet_line=body_line + min(best, last_in_file),
        partial=terms.is_partial,
    )


def _marked_body(index: SearchIndex, terms: _Terms, number: int) -> str:
    """Return an entry's body, with marks around the words that matched."""
    if terms.expression:
        sql = "SELECT highlight(words, 2, ?, ?) FROM words WHERE words MATCH ? AND rowid = ?"
        body: str = index.db.value(sql, MATCH_START, MATCH_END, terms.expression, number)
    else:
        body = index.db.value("SELECT body FROM words WHERE rowid = ?", number)
    return body.replace(WORD_BREAK, "")


def _best_line(lines: list[str]) -> int:
    """Return the position of the first line with the most matches, or else of the first that has any text."""
    merits = [(line.count(MATCH_START), bool(line.strip(" #-"))) for line in lines]
    return merits.index(max(merits))


def _snippet(lines: list[str]) -> str:
    """Return a short stretch of these lines around their first match, with an ellipsis where it is cut."""
    text = " ".join(" ".join(lines).split())
    start = _snippet_start(text)
    end = start + _SNIPPET_LENGTH
    snippet = text[start:end]
    ends_inside_a_match = snippet.rfind(MATCH_START) > snippet.rfind(MATCH_END)
    if ends_inside_a_match:
        snippet += MATCH_END
    if start > 0:
        snippet = f"…{snippet}"
    if end < len(text):
        snippet += "…"
    return snippet


def _snippet_start(text: str) -> int:
    """Return a position a little before the first match, at the start of a word if one is near."""
    start = text.find(MATCH_START) - _LEAD_IN
    if start <= 0:
        return 0
    space = text.find(" ", start, start + _LONGEST_CUT_WORD)
    return start if space == -1 else space + 1
