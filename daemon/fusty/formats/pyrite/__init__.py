"""Pyrite: a knowledge base of typed Markdown entries, described by `kb.yaml`."""

from collections.abc import Iterator
from posixpath import basename
from typing import TYPE_CHECKING

from fusty.formats.base import FileNames, Format, Traits
from fusty.formats.parsed_root import LinkRules
from fusty.formats.pyrite import parsing
from fusty.formats.pyrite.parsing import COLLECTION, SETTINGS, as_table
from fusty.formats.pyrite.recognition import is_knowledge_base
from fusty.formats.shared.notes import NotesRoot, names_of_non_entries
from fusty.model import Document, Root
from fusty.reading.reader import Parser, Reader
from fusty.reading.search_folder import SearchFolder
from fusty.text.fields import Fields, strings

if TYPE_CHECKING:
    from fusty.formats.editor import Editor


class PyriteRoot(NotesRoot, frozen=True, kw_only=True):
    """A knowledge base and its settings."""

    settings: Fields

    def guidance(self, entry_type: str) -> list[str]:
        of_type = as_table(as_table(self.settings.values.get("types")).get(entry_type))
        guidelines = of_type.get("guidelines")
        texts = [*as_table(guidelines).values(), guidelines]
        for table in (of_type, self.settings.values):
            rubric = table.get("evaluation_rubric")
            if isinstance(rubric, list):
                texts += [as_table(item).get("text", item) for item in rubric]
        lines = [f"  - {' '.join(text.split())}" for text in strings(texts)]
        return [f"What {SETTINGS} asks of a {entry_type}:", *lines] if lines else []


class PyriteFormat(Format):
    """Any folder with Pyrite's `kb.yaml`."""

    name = "pyrite"
    traits = Traits(
        folder_claim=3,
        can_be_swallowed=True,
        tracks_freshness=True,
        describes_code=True,
        has_unique_ids=True,
        has_lifecycle=True,
        archives_unlinked=True,
    )

    def file_names(self) -> FileNames:
        marks = (SETTINGS,)
        return FileNames(
            root_marks=marks, repository_marks=marks, weak_project_marks=marks, watched_suffixes=(".md", ".yaml")
        )

    def find(self, search: SearchFolder) -> Iterator[Root]:
        for folder, names in search.folders.items():
            if SETTINGS not in names:
                continue
            root = search.root(folder, self.name)
            if is_knowledge_base(Reader(root, search.reader.cache, search.surroundings)):
                yield root

    def parser_for(self, root: Root, path: str) -> Parser[Document]:
        return parsing.parse_entry

    def read(self, reader: Reader) -> PyriteRoot:
        paths = _entry_paths(reader)
        documents = self.read_files(reader, paths, Document)
        if not reader.root.declared and not reader.exists(SETTINGS):
            reader.report(SETTINGS, "it is missing", "Restore it.", missing=True)
        settings = reader.parse(SETTINGS, parsing.parse_settings) or Fields()
        own_name = settings.text("name") or reader.root.path.name
        return PyriteRoot(
            root=reader.root,
            documents=documents,
            counts={"entries": len(documents)},
            layer=parsing.settings_layer(reader, settings),
            link_rules=LinkRules(has_ids=True, has_wikilinks=True, own_prefix=own_name),
            settings=settings,
        )

    def editor(self) -> "Editor":
        from fusty.formats.pyrite.editing import PyriteEditor

        return PyriteEditor()


def _entry_paths(reader: Reader) -> list[str]:
    non_entries = names_of_non_entries()
    paths = reader.walk("", (".md", COLLECTION))
    return [path for path in paths if basename(path).lower() not in non_entries and "/_templates/" not in f"/{path}"]
