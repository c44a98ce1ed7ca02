"""Folders with one Markdown file per entry: ADRs, solutions, other tools' memories and Obsidian vaults."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from posixpath import basename
from typing import TYPE_CHECKING

from fusty.formats.base import FileNames, Format, Traits
from fusty.formats.markdown import adr, canvas, parsing
from fusty.formats.markdown.dialects import ADR, DIALECTS, PLAIN, VAULT, Dialect, dialect_of
from fusty.formats.shared.notes import NotesRoot, names_of_non_entries
from fusty.model import Document, Root
from fusty.reading.reader import Parser, Reader
from fusty.reading.search_folder import SearchFolder
from fusty.text.patterns import lazy

if TYPE_CHECKING:
    from fusty.formats.editor import Editor

_VAULT_MARK = ".obsidian"
_IN_TEMPLATES = lazy(r"(?:^|/)_?templates/", re.IGNORECASE)


class MarkdownFormat(Format):
    """The folders that `dialects.py` describes, or any folder that the person names."""

    name = "markdown"
    traits = Traits(
        folder_claim=1,
        can_be_swallowed=True,
        tracks_freshness=True,
        describes_code=True,
        has_unique_ids=True,
        has_lifecycle=True,
    )

    def file_names(self) -> FileNames:
        return FileNames(
            root_marks=(_VAULT_MARK,),
            weak_project_marks=(_VAULT_MARK, ".serena", "memory-bank"),
            watched_suffixes=(".md", canvas.SUFFIX),
        )

    def find(self, search: SearchFolder) -> Iterator[Root]:
        for dialect in DIALECTS.values():
            if dialect.usual_folder and search.reader.is_folder(dialect.usual_folder):
                yield search.root(dialect.usual_folder, self.name, variant=dialect.variant)
            elif _is_usual_folder(search.path, dialect):
                yield search.root("", self.name, variant=dialect.variant)
        for folder, names in search.folders.items():
            if _VAULT_MARK in names:
                yield search.root(folder, self.name, variant=VAULT.variant)
        for folder in _adr_folders(search):
            yield search.root(folder, self.name, variant=ADR.variant)

    def parser_for(self, root: Root, path: str) -> Parser[Document]:
        dialect = dialect_of(root)
        is_archived = bool(dialect.archive_folder) and path.startswith(f"{dialect.archive_folder}/")
        return parsing.parse_archived_note if is_archived else dialect.parser

    def read(self, reader: Reader) -> NotesRoot:
        root = reader.root
        dialect = dialect_of(root)
        paths = [root.file] if root.file else _entry_paths(reader, dialect)
        notes = self.read_files(reader, paths, Document)
        archives = []
        if dialect.archive_folder and reader.inside(dialect.archive_folder):
            archives = self.read_files(reader, reader.walk(dialect.archive_folder), Document)
        counts = {"entries": len(notes)}
        return NotesRoot(root=root, documents=notes + archives, counts=counts, link_rules=dialect.link_rules)

    def editor(self) -> "Editor":
        from fusty.formats.markdown.editing import MarkdownEditor

        return MarkdownEditor()

    def variant_of(self, declared: Root) -> str:
        if os.path.isdir(declared.path / _VAULT_MARK):
            return VAULT.variant
        for dialect in DIALECTS.values():
            if _is_usual_folder(declared.path, dialect):
                return dialect.variant
        return ADR.variant if adr.FOLDER.fullmatch(declared.path.name) else PLAIN.variant

    def swallows(self, inner: Format) -> bool:
        # A vault may hold anything, and a knowledge base with a schema of its own is better read by that.
        return super().swallows(inner) and not inner.file_names().repository_marks


def _is_usual_folder(path: Path, dialect: Dialect) -> bool:
    return bool(dialect.usual_folder) and str(path).endswith(f"/{dialect.usual_folder}")


def _adr_folders(search: SearchFolder) -> Iterator[str]:
    """Return the folders that are configured or named for decision records, and do hold some."""
    reader = search.reader
    candidates = adr.configured_folders(reader)
    if adr.FOLDER.fullmatch(search.path.name):
        candidates.append("")
    for folder, names in search.folders.items():
        candidates += sorted(os.path.join(folder, name) for name in names if adr.FOLDER.fullmatch(name))
    for folder in filter(reader.inside, dict.fromkeys(map(os.path.normpath, candidates))):
        if any(adr.FILE.match(name) and name.endswith(".md") for name in reader.names(folder)):
            yield folder


def _entry_paths(reader: Reader, dialect: Dialect) -> list[str]:
    non_entries = names_of_non_entries()
    paths = (path for path in reader.walk() if basename(path).lower() not in non_entries)
    return [path for path in paths if not _IN_TEMPLATES.search(path) and dialect.is_entry(path)]
