"""What each link leads to, resolved as that format's users expect."""

import os
import re
from functools import cache, cached_property
from posixpath import basename, dirname, normpath
from typing import Self
from urllib.parse import unquote

from msgspec import Struct

from fusty.formats.agent.collection import follows_imports
from fusty.formats.parsed_root import ParsedRoot
from fusty.formats.pyrite import PyriteRoot
from fusty.model import Document, Link
from fusty.reading.reader import Reader
from fusty.text.patterns import lazy

_PLACEHOLDER = lazy(r"[{}<>$*|]|\.\.\.|…|\bpath/to\b|\b(?:xxx+|nnn+|yyyy+)\b", re.IGNORECASE)
_FILE_NAME = lazy(r"\.[A-Za-z]\w{0,7}(?::\d[\d:-]*)?$")
_HOST_NAME = lazy(r"(?:www\.|[\w.-]{1,100}\.(?:com|org|net|io|dev)(?:/|$))")
_OTHER_KB = lazy(r"([a-z0-9-]+):(\S.*)")


class Names(Struct, frozen=True):
    """The paths of a root's single-entry files, by what links may call them."""

    ids: dict[str, list[str]]  # where two files claim one id, a link counts for both: neither should look unwanted
    others: dict[str, str]  # by id in any case, then file name, then title, then alias

    @classmethod
    def of(cls, documents: list[Document]) -> Self:
        notes = [document.entries[0] for document in documents if len(document.entries) == 1]
        ids: dict[str, list[str]] = {}
        for note in notes:
            if note.name:
                ids.setdefault(note.name, []).append(note.path)
        notes.reverse()
        others = {alias.lower(): note.path for note in notes for alias in note.aliases}
        others |= {note.title.lower(): note.path for note in notes}
        others |= {note.path.rpartition("/")[2][:-3].lower(): note.path for note in notes}
        return cls(ids, others | {note.name.lower(): note.path for note in notes})


class Resolved(Struct):
    """One document's links."""

    targets: list[tuple[Document, Link]] = []
    broken: list[tuple[Document, Link, str]] = []  # with the absolute path looked for, if it is a path
    glanced: dict[str, bool] = {}  # what was looked for on disk, and whether it was there


class Linker:
    def __init__(self, parsed: ParsedRoot, reader: Reader, names: Names) -> None:
        self._reader = reader
        self._inside = cache(reader.inside)
        self._root = root = parsed.root
        self._names = names
        self._by_path = {document.path: document for document in parsed.documents}
        self._kb = parsed.name if isinstance(parsed, PyriteRoot) else ""
        self._bases = list(dict.fromkeys(map(str, filter(None, (root.path, root.project, root.boundary)))))
        # Only these promise that a bare word in front matter is an id.
        self._has_ids = root.format == "pyrite" or root.variant == "devt"
        # Elsewhere `[[x]]` is as likely to be plain text, or a note that an agent means to write.
        self._uses_wikilinks = root.format == "pyrite" or (root.format == "markdown" and root.variant in ("vault", ""))

    def resolve(self, source: Document) -> Resolved:
        result = Resolved()
        for link in source.links:
            if link.kind == "wiki" or link.kind == "id":
                paths = self._names.ids.get(link.target) or self._named(source, link, result)
            else:
                paths = self._located(source, link, result)
            for path in paths:
                if path != source.path:
                    result.targets.append((self._by_path[path], link))
        return result

    def _by_other_name(self, name: str) -> str | None:
        return self._names.others.get(name.lower().removesuffix(".md"))

    @cached_property
    def _endings(self) -> frozenset[str]:
        """Every way to name a vault's file, attachments included, by the end of its path."""
        paths = (path.lower().removesuffix(".md").split("/") for path in self._reader.walk("", ("",)))
        return frozenset("/".join(parts[at:]) for parts in paths for at in range(len(parts)))

    def _named(self, source: Document, link: Link, result: Resolved) -> list[str]:
        name = link.target
        if self._kb and (prefixed := _OTHER_KB.match(name)):
            if prefixed[1] != self._kb:
                return []
            name = prefixed[2]
        if not name or (self._kb and ("/" in name or "\\" in name)):
            return []
        if found := self._by_other_name(name) or ("/" in name and self._by_other_name(basename(name))):
            return [found]
        if self._root.variant == "adr" and (number := re.fullmatch(r"(?i:adr)?[- ]?(\d{1,5})", name)):
            if numbered := self._names.ids.get(os.path.join(dirname(source.path), f"ADR-{int(number[1]):04}")):
                return numbered
        elif link.kind == "id" and not self._has_ids and (link.relation != "superseded_by" or " " in name):
            return []
        if link.kind == "wiki" and not self._uses_wikilinks:
            return []
        elsewhere = self._root.variant == "vault" and name.lower().removesuffix(".md").lstrip("./") in self._endings
        if not elsewhere and not _PLACEHOLDER.search(name):
            result.broken.append((source, link, ""))
        return []

    def _located(self, source: Document, link: Link, result: Resolved) -> list[str]:
        target = unquote(link.target) if "%" in link.target else link.target
        beside = normpath(f"{dirname(source.path) or '.'}/{target}")
        if found := self._by_path.get(beside) or self._by_path.get(beside + ".md") or self._by_path.get(target):
            return [found.path]
        if not self._checkable(source, link, target):
            return []
        if target.startswith("~"):
            locations = self._reader.surroundings.locations
            candidates = [str(locations.expand(target))] if locations and not self._root.boundary else []
        elif target.startswith("/"):
            candidates = [os.path.normpath(base + target) for base in self._bases] + [target]
        else:
            candidates = [
                self._reader.absolute(beside),
                *(os.path.normpath(f"{base}/{target}") for base in self._bases),
            ]
        if not candidates or not self._inside(candidates[0]):
            return []
        for candidate in filter(self._inside, dict.fromkeys(candidates)):
            bare = re.sub(r":\d[\d:-]*$", "", candidate)
            spellings = (candidate, bare, f"{bare.removesuffix('.html')}.md", f"{bare}.mdx")
            for spelling in dict.fromkeys(spellings):
                result.glanced[spelling] = self._reader.cache.glance(spelling)
                if result.glanced[spelling]:
                    linked = os.path.relpath(candidate, self._root.path)
                    return [linked] if linked in self._by_path else []
        if self._root.variant == "vault" and target.lower().removesuffix(".md").lstrip("./") in self._endings:
            return []
        result.broken.append((source, link, candidates[0]))
        return []

    def _checkable(self, source: Document, link: Link, target: str) -> bool:
        """False for what only looks like a link to a file: a handle, a package, a page of a site, a blank to fill."""
        if _PLACEHOLDER.search(target) or _HOST_NAME.match(target) or not target.isprintable():
            return False
        if link.kind == "import":
            return follows_imports(source.path) and target.lower().endswith(".md") and not target.startswith("/")
        if target.startswith("/"):
            return target.endswith(".md") and not target.startswith(("/home/", "/Users/", "/tmp/"))
        return bool(_FILE_NAME.search(target)) or target.startswith("./")
