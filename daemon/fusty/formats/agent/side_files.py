"""The files that `split` moves parts of an instruction file or a memory index to: where they go, and parsing them."""

import os
import re

from msgspec.structs import replace

from fusty.agents.loading import InstructionFile
from fusty.formats.agent import layout, parsing
from fusty.formats.markdown import parsing as note_parsing
from fusty.formats.shared.former_entries import with_former_entries
from fusty.formats.shared.items import ITEMS_MARK
from fusty.model import Document, Entry
from fusty.reading.reader import Reader
from fusty.text import frontmatter
from fusty.text.patterns import lazy

_COUNTS_ENTRIES = lazy(r"\(\d+ entries\)$")
_LINK_TARGET_OR_MARKUP = lazy(r"\]\([^)]*+\)|\W+")
_LONGEST_TITLE = 1000
# With one of these, `docs/` is a website or another repository, where a new page would be published or break the build.
_MARKS_OF_A_SITE = """
    mkdocs.yml mkdocs.yaml docs/mkdocs.yml docs/conf.py docs/_config.yml docs/package.json docs/docs.json docs/mint.json
    docs/.vitepress docs/.vuepress docs/book.toml docs/index.html docs/CNAME docs/.git
"""


def folder_for(reader: Reader, origin: str) -> str:
    """Return the folder for a file's next side file: beside it in a subfolder, or else one that is in use or suits."""
    if beside := layout.topic_folder_beside(reader.root, origin):
        return beside
    folders = layout.topic_folders(reader.root)
    top = reader.root.path
    if in_use := [folder for folder in folders if os.path.isdir(top / folder)]:
        return in_use[0]
    is_taken = any(os.path.lexists(top / mark) for mark in _MARKS_OF_A_SITE.split())
    is_no_folder = os.path.islink(top / "docs") or os.path.isfile(top / "docs")
    return folders[-1] if is_taken or is_no_folder or is_ignored(reader, folders[0]) else folders[0]


def is_ignored(reader: Reader, folder: str) -> bool:
    """Whether git would ignore a new file in one of a project's folders, so that the team would not get it."""
    return reader.surroundings.would_ignore(reader.root.path / folder / "new.md")


def parse_instruction_topic(path: str, text: str) -> InstructionFile:
    """Parse sections that were split from an instruction file. The whole file can still be named as one entry."""
    document = parsing.parse_instructions(path, text)
    (whole,) = note_parsing.parse_side_file(path, text).entries
    document = replace(document, entries=_described_by(whole, document.entries))
    return replace(document, former_entries=(whole, *document.former_entries))


def parse_memory(path: str, text: str) -> Document:
    """Parse a file beside a memory index: one memory, or else the bullets or sections that were split from it."""
    document = note_parsing.parse_memory(path, text)
    if not _was_split_from_an_index(text):
        return document
    (whole,) = document.entries
    parts = _described_by(whole, parsing.index_entries(path, text))
    return with_former_entries(replace(document, entries=parts), [whole]) if parts else document


def _described_by(whole: Entry, parts: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Return a file's parts with what its front matter says of them all."""
    return tuple(
        replace(part, verified=whole.verified, updated=whole.updated, lifecycle=whole.lifecycle, tags=whole.tags)
        for part in parts
    )


def _was_split_from_an_index(text: str) -> bool:
    """Whether a memory has the front matter that `split` writes: no type, and a description made of its titles."""
    if ITEMS_MARK in text:
        return True
    if not text.startswith("---\nname:") or "\ntype:" in text or "\nmetadata:" in text:
        return False
    front = frontmatter.split(text)
    description = front.fields.text("description")
    if _COUNTS_ENTRIES.search(description):
        return True
    first_line = front.body.lstrip().partition("\n")[0][:_LONGEST_TITLE]
    if not description or not re.match(r"#{1,3} |[-*+] ", first_line):
        return False
    is_shortened = description.endswith("…")
    title = _LINK_TARGET_OR_MARKUP.sub("", first_line)
    said = _LINK_TARGET_OR_MARKUP.sub("", description)
    return title.startswith(said) if is_shortened else title == said
