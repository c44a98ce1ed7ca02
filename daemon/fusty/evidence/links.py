"""What each link leads to, resolved by the rules that its format gives."""

import os
import re
from functools import cache
from posixpath import basename, dirname, normpath
from typing import Self
from urllib.parse import unquote

from msgspec import Struct

from fusty.evidence.path_endings import PathEndings, folded
from fusty.formats.parsed_root import ParsedRoot
from fusty.formats.shared.notes import REPLACED_BY
from fusty.model import Document, Link
from fusty.reading.reader import Reader
from fusty.text.patterns import lazy

_PLACEHOLDER = lazy(r"[{}<>$*|]|\.\.\.|…|\bpath/to\b|\b(?:xxx+|nnn+|yyyy+)\b", re.IGNORECASE)
_FILE_NAME = lazy(r"\.[A-Za-z]\w{0,7}(?::\d[\d:-]*)?$")
_HOST_NAME = lazy(r"(?:www\.|[\w.-]{1,100}\.(?:com|org|net|io|dev)(?:/|$))")
_PREFIXED_ID = lazy(r"([a-z0-9-]+):(\S.*)")
_LINE_SUFFIX = lazy(r":\d[\d:-]*$")
_ANOTHER_MACHINE = ("/home/", "/Users/", "/tmp/")


class NoteNames(Struct, frozen=True):
    """The paths of a root's single-entry files, by what links may call them."""

    by_id: dict[str, list[str]]  # where two files claim one id, a link counts for both: neither should look unwanted
    by_other_name: dict[str, str]  # folded: by id, then file name, then title, then alias
    endings: PathEndings  # empty unless the root's links may name a file by the end of its path

    @classmethod
    def of(cls, documents: list[Document], all_files: list[str]) -> Self:
        """Collect the names of these documents, and the endings of these files' paths."""
        notes = [document.entries[0] for document in documents if len(document.entries) == 1]
        by_id: dict[str, list[str]] = {}
        for note in notes:
            if note.name:
                by_id.setdefault(note.name, []).append(note.path)
        # What is added last wins: the first file among equals, and the stronger kind of name.
        notes.reverse()
        others = {folded(alias): note.path for note in notes for alias in note.aliases}
        others |= {folded(note.title): note.path for note in notes}
        others |= {folded(note.path.rpartition("/")[2][: -len(".md")]): note.path for note in notes}
        others |= {folded(note.name): note.path for note in notes}
        return cls(by_id, others, PathEndings(all_files))


class Edge(Struct, frozen=True, gc=False):
    """A link from one of a root's files to another."""

    source: Document
    target: Document
    link: Link


class BrokenLink(Struct, frozen=True, gc=False):
    """A link that leads to nothing."""

    document: Document
    link: Link
    looked_for: str = ""  # the absolute path, if the link is a path


class ResolvedLinks(Struct):
    """What one document's links lead to."""

    edges: list[Edge] = []
    broken: list[BrokenLink] = []
    looked_for: dict[str, bool] = {}  # the paths that were tried on disk, and whether each was there


def import_from(reader: Reader, importer: str, target: str) -> str:
    """Return the path that an import names, once links to its file are followed. Outside the root it is absolute."""
    real_folder = dirname(os.path.realpath(reader.absolute(importer)))
    return normpath(f"{real_folder}/{target}").removeprefix(f"{os.path.realpath(reader.root.path)}/")


class LinkResolver:
    """Resolves the links of one root's documents."""

    def __init__(self, parsed: ParsedRoot, reader: Reader, names: NoteNames) -> None:
        root = parsed.root
        self._root = root
        self._rules = parsed.link_rules
        self._reader = reader
        self._is_inside = cache(reader.inside)
        self._names = names
        self._by_path = {document.path: document for document in parsed.documents}
        folders = (root.path, root.project, root.boundary)
        self._bases = list(dict.fromkeys(str(folder) for folder in folders if folder))

    def resolve(self, source: Document) -> ResolvedLinks:
        """Follow each of a document's links."""
        result = ResolvedLinks()
        for link in source.links:
            if link.kind == "wiki" or link.kind == "id":
                paths = self._follow_name(source, link, result)
            else:
                paths = self._follow_path(source, link, result)
            for path in paths:
                if path != source.path:
                    result.edges.append(Edge(source, self._by_path[path], link))
        return result

    def _follow_name(self, source: Document, link: Link, result: ResolvedLinks) -> list[str]:
        """Return the files that a wikilink or id names. If it should name one and does not, it is broken."""
        if self._rules.matches_path_endings and (file := self._names.endings.find(link.target, source.path)):
            return self._if_document(file)
        return self._names.by_id.get(link.target) or self._follow_loose_name(source, link, result)

    def _if_document(self, path: str) -> list[str]:
        return [path] if path in self._by_path else []

    def _follow_loose_name(self, source: Document, link: Link, result: ResolvedLinks) -> list[str]:
        """Return the files that a link names in another case, or by a title, an alias or a number."""
        name = self._own_name(link.target)
        if not name:
            return []
        if found := self._by_loose_name(name):
            return [found]
        numbered = self._rules.numbered_id(source.path, name) if self._rules.numbered_id else ""
        if numbered in self._names.by_id:
            return self._names.by_id[numbered]
        if self._must_resolve(link, name, is_number=bool(numbered)):
            result.broken.append(BrokenLink(source, link))
        return []

    def _own_name(self, target: str) -> str:
        """Return a link's target without the root's own prefix, or "" if it does not name an entry of this root."""
        own_prefix = self._rules.own_prefix
        if not own_prefix:
            return target
        if prefixed := _PREFIXED_ID.match(target):
            target = prefixed[2] if prefixed[1] == own_prefix else ""
        return "" if "/" in target or "\\" in target else target

    def _by_loose_name(self, name: str) -> str | None:
        name = folded(name).removesuffix(".md")
        found = self._names.by_other_name.get(name)
        if not found and "/" in name and not self._rules.matches_path_endings:
            return self._names.by_other_name.get(basename(name))
        return found

    def _must_resolve(self, link: Link, name: str, *, is_number: bool) -> bool:
        """Whether the text was surely meant as a link to an entry."""
        if _PLACEHOLDER.search(name):
            return False
        if link.kind == "wiki":
            return self._rules.has_wikilinks
        names_a_replacement = link.relation == REPLACED_BY and " " not in name
        return self._rules.has_ids or is_number or names_a_replacement

    def _follow_path(self, source: Document, link: Link, result: ResolvedLinks) -> list[str]:
        """Return the document that a path or import leads to. If nothing at all is there, it is broken."""
        target = unquote(link.target) if "%" in link.target else link.target
        beside = self._beside(source, link, target)
        for path in (beside, beside + ".md", target):
            if path in self._by_path:
                return [path]
        if self._rules.matches_path_endings and (file := self._names.endings.find(target, source.path)):
            return self._if_document(file)
        return self._look_on_disk(source, link, target, result)

    def _beside(self, source: Document, link: Link, target: str) -> str:
        """Return a target as a path in the root. In a file that is a link, an import starts beside the real file."""
        as_written = normpath(f"{dirname(source.path) or '.'}/{target}")
        if link.kind != "import":
            return as_written
        real = import_from(self._reader, source.path, target)
        # Some agents start beside the link, and the check knows which are in use.
        is_found_as_written = real != as_written and self._reader.cache.glance(self._reader.absolute(as_written))
        return as_written if is_found_as_written else real

    def _look_on_disk(self, source: Document, link: Link, target: str, result: ResolvedLinks) -> list[str]:
        """Follow a path that is not plainly a document's, trying each place that it may have been written from."""
        beside = self._beside(source, link, target)
        candidates = self._places_meant(target, beside) if self._names_a_file(source, link, target) else []
        if not candidates or not self._is_inside(candidates[0]):
            return []
        if self._rules.side_folder and dirname(source.path) == self._rules.side_folder:
            candidates += [self._reader.absolute(f"./{folder}/{target}") for folder in self._rules.origin_folders]
        if self._rules.package_of and (package := self._rules.package_of(source.path)):
            candidates.append(self._reader.absolute(f"./{package}/{target}"))
        for candidate in filter(self._is_inside, dict.fromkeys(candidates)):
            if self._exists(candidate, result):
                return self._if_document(os.path.relpath(candidate, self._root.path))
        # A false alarm is worse than a missed one, so a path that only climbs too far is let through.
        if not self._names.endings.find(target.lstrip("./"), source.path):
            result.broken.append(BrokenLink(source, link, looked_for=candidates[0]))
        return []

    def _names_a_file(self, source: Document, link: Link, target: str) -> bool:
        """Whether a link is to a file, and not to a handle, a package, a page of a site or a blank to fill in."""
        if _PLACEHOLDER.search(target) or _HOST_NAME.match(target) or not target.isprintable():
            return False
        if link.kind == "import":
            is_followed = self._rules.follows_imports is not None and self._rules.follows_imports(source.path)
            return is_followed and target.lower().endswith(".md") and not target.startswith("/")
        if target.startswith("/"):
            return target.endswith(".md") and not target.startswith(_ANOTHER_MACHINE)
        return bool(_FILE_NAME.search(target)) or target.startswith("./")

    def _places_meant(self, target: str, beside: str) -> list[str]:
        """Return the absolute paths that a link may mean, the likeliest first."""
        if target.startswith("~"):
            locations = self._reader.surroundings.locations
            return [str(locations.expand(target))] if locations and not self._root.boundary else []
        from_bases = [os.path.normpath(f"{base}/{target}") for base in self._bases]
        if target.startswith("/"):
            return [*from_bases, target]
        return [self._reader.absolute(beside), *from_bases]

    def _exists(self, path: str, result: ResolvedLinks) -> bool:
        """Whether there is a file at a path, which may end in a line number or name a page by its address on a site."""
        bare = _LINE_SUFFIX.sub("", path)
        for spelling in dict.fromkeys((path, bare, f"{bare.removesuffix('.html')}.md", f"{bare}.mdx")):
            result.looked_for[spelling] = self._reader.cache.glance(spelling)
            if result.looked_for[spelling]:
                return True
        return False
