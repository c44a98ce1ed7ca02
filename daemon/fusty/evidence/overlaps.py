"""The groups of entries that could be merged: those of one file, and the memories of one folder."""

from posixpath import basename, dirname

from msgspec.structs import replace

from fusty.evidence import similarity
from fusty.evidence.group_titles import title_for
from fusty.evidence.similarity import EntryText, Group, SimilarityIndex
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Entry, Shape
from fusty.reading.reader import Reader
from fusty.text import frontmatter
from fusty.text.markdown import item_text
from fusty.text.patterns import lazy
from fusty.text.retirement import says_retired
from fusty.text.source import decode_text

LARGEST_GROUP = 8
# A memory is read only when it is wanted, so two are worth merging only if they say much the same.
_LEAST_SIMILARITY_OF_MEMORIES = 0.35
_OPENING_LENGTH = 600  # characters; a memory begins with its point
_DATED_NAME = lazy(r"20\d\d[-_]?[01]\d[-_]?[0-3]\d")


def groups_in_file(document: Document, reader: Reader) -> list[Group]:
    """Return the groups among the entries of one file that still hold."""
    if len(document.entries) < similarity.FEWEST_ENTRIES:
        return []

    def compute() -> list[Group]:
        lines = decode_text(reader.read(document.path) or b"").split("\n")
        current = [
            entry
            for entry in document.entries
            if not says_retired("\n".join(lines[entry.line - 1 : entry.end]), heading_above=entry.parent)
        ]
        groups = similarity.overlapping(current, lines)
        return [
            replace(group, title=title_for([_text_of(entry, lines) for entry in group.entries])) for group in groups
        ]

    return reader.cache.derived(("groups", reader.absolute(document.path)), hash(document.digest), compute)


def _text_of(entry: Entry, lines: list[str]) -> EntryText:
    """Return an entry's text with its title as written, since a bullet's may run on below its first line."""
    text = similarity.text_of(entry, lines)
    if entry.shape is Shape.BULLET:
        return replace(text, title=" ".join(f"{item_text(lines[entry.line - 1])} {text.body}".split()))
    return text


def groups_of_files(parsed: ParsedRoot, reader: Reader) -> list[Group]:
    """Return the groups among entries that are whole files, each within one folder."""
    by_folder: dict[str, list[Document]] = {}
    for document in parsed.mergeable_files():
        # Reports of two days look alike, and are two things.
        if document.entries[0].lifecycle == "active" and not _DATED_NAME.search(basename(document.path)):
            by_folder.setdefault(dirname(document.path), []).append(document)
    return [group for folder, files in by_folder.items() for group in _groups_in_folder(folder, files, reader)]


def _groups_in_folder(folder: str, documents: list[Document], reader: Reader) -> list[Group]:
    if len(documents) < 2:
        return []

    def compute() -> list[Group]:
        entries = []
        texts = []
        for document in documents:
            if text := reader.parse(document.path, _opening_of):
                entries.append(document.entries[0])
                texts.append(text)
        index = SimilarityIndex(texts)
        return [
            Group(
                title=title_for([texts[member] for member in members]),
                entries=tuple(entries[member] for member in members),
                score=score,
            )
            for members, score in index.clusters(cut=_LEAST_SIMILARITY_OF_MEMORIES, largest=LARGEST_GROUP)
        ]

    version = hash(tuple((document.path, document.digest) for document in documents))
    return reader.cache.derived(("groups of files", reader.absolute(folder)), version, compute)


def _opening_of(path: str, text: str) -> EntryText | None:
    """Return what is compared of a memory, or None if it says that it no longer holds."""
    if says_retired(text):
        return None
    front = frontmatter.split(text)
    title = front.fields.text("description") or front.fields.text("name") or front.body.lstrip().partition("\n")[0]
    return EntryText(title=title.lstrip("# "), body=front.body[:_OPENING_LENGTH])
