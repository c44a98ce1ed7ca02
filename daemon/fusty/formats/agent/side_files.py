"""Parsing the files that `split` moved parts of an instruction file or a memory index to."""

import re

from msgspec.structs import replace

from fusty.agents.loading import InstructionFile
from fusty.formats.agent import parsing
from fusty.formats.markdown import parsing as note_parsing
from fusty.formats.shared.former_entries import with_former_entries
from fusty.formats.shared.items import ITEMS_MARK
from fusty.model import Document, Entry
from fusty.text import frontmatter
from fusty.text.patterns import lazy

_COUNTS_ENTRIES = lazy(r"\(\d+ entries\)$")
_LINK_TARGET_OR_MARKUP = lazy(r"\]\([^)]*+\)|\W+")
_LONGEST_TITLE = 1000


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
