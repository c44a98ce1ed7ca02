"""The groups of entries that could be merged: those of one file, and the memories of one folder."""

from collections.abc import Iterable, Iterator
from posixpath import basename, dirname

from msgspec import Struct
from msgspec.structs import replace

from fusty.evidence import similarity
from fusty.evidence.group_titles import title_for
from fusty.evidence.similarity import EntryText, Group, SimilarityIndex
from fusty.formats.base import Traits
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Entry, Shape
from fusty.reading.reader import Reader
from fusty.text import frontmatter
from fusty.text.markdown import atx_heading, item_text
from fusty.text.patterns import lazy
from fusty.text.retirement import said_to_replace, says_retired
from fusty.text.source import decode_text
from fusty.text.words import stem_set

LARGEST_GROUP = 8
# Each change to a file or folder has all of it compared again, and past these that would take many seconds.
MOST_ENTRIES = 2000
MOST_MEBIBYTES = 2
# A memory is read only when it is wanted, so two are worth merging only if they say much the same. Long ones that
# begin alike are mostly two cases of one subject.
_LEAST_SIMILARITY_OF_MEMORIES = 0.35
_LEAST_SIMILARITY_OF_LONG_MEMORIES = 0.55
_LONG_MEMORY = 1500  # bytes
_LONG_ENTRY = 1500  # characters
_LEAST_SIMILARITY_IN_DOUBT = 0.3
_LONGEST_MEMORY = 8000
_OPENING_LENGTH = 400  # characters; a memory begins with its point
_TITLED_SUBSECTION = lazy(r"\n#{3,6} (?:\S+ ){4}")
_DATED_NAME = lazy(r"20\d\d[-_]?[01]\d[-_]?[0-3]\d")


class Ungrouped(Struct, frozen=True):
    """A file or folder that is too large to be grouped, and what to tell the person."""

    path: str
    cause: str
    remedy: str


def _is_too_large(document: Document) -> bool:
    """Whether a file has entries enough to be grouped, but too many of them or too much text."""
    count = len(document.entries)
    return count > MOST_ENTRIES or (count >= similarity.FEWEST_ENTRIES and document.size > MOST_MEBIBYTES * 2**20)


def groups_in_file(document: Document, reader: Reader, traits: Traits) -> list[Group]:
    """Return the groups among the entries of one file that still hold."""
    if len(document.entries) < similarity.FEWEST_ENTRIES or _is_too_large(document):
        return []

    def compute() -> list[Group]:
        lines = decode_text(reader.read(document.path) or b"").split("\n")
        current = [entry for entry in document.entries if _can_join(entry, lines)]
        groups = []
        for group in similarity.overlapping(current, lines):
            entries = _without_replaced(group.entries, lines)
            if len(entries) > 1 and (traits.has_long_template or _is_sure(entries, group.score, lines)):
                title = title_for([_text_of(entry, lines) for entry in entries])
                groups.append(Group(title=title, entries=entries, score=group.score))
        return groups

    return reader.derived_from(document, "groups", compute)


def _is_sure(entries: tuple[Entry, ...], score: float, lines: list[str]) -> bool:
    """Whether a group is worth offering. Long entries, and two whose titles share no word, must be far more alike."""
    size = sum(len(line) for entry in entries for line in lines[entry.line - 1 : entry.end])
    are_long = size > _LONG_ENTRY * len(entries)
    is_odd_pair = len(entries) == 2 and stem_set(entries[0].title).isdisjoint(stem_set(entries[1].title))
    return score >= _LEAST_SIMILARITY_IN_DOUBT or not (are_long or is_odd_pair)


def _can_join(entry: Entry, lines: list[str]) -> bool:
    """Whether an entry still holds, and is one entry rather than a heading over several with titles of their own."""
    text = "\n".join(lines[entry.line - 1 : entry.end])
    return not says_retired(text, heading_above=entry.parent) and len(_TITLED_SUBSECTION.findall(text)) < 2


def _without_replaced(entries: tuple[Entry, ...], lines: list[str]) -> tuple[Entry, ...]:
    """Return a group without the entries that another of them says it replaces, though they are not marked so."""
    replaced = set()
    for successor in entries:
        for named in said_to_replace(successor.title, similarity.text_of(successor, lines).body):
            terms = stem_set(named)
            if len(terms) > 1:
                replaced |= {entry for entry in entries if entry != successor and terms <= stem_set(entry.title)}
    return tuple(entry for entry in entries if entry not in replaced)


def _text_of(entry: Entry, lines: list[str]) -> EntryText:
    """Return an entry's text with its title as written. A bullet's may run on below its first line."""
    text = similarity.text_of(entry, lines)
    first_line = lines[entry.line - 1]
    if entry.shape is Shape.BULLET:
        return replace(text, title=" ".join(f"{item_text(first_line)} {text.body}".split()))
    heading = atx_heading(first_line, entry.line)
    return replace(text, title=heading.title if heading else first_line)


def groups_of_files(parsed: ParsedRoot, reader: Reader) -> list[Group]:
    """Return the groups among entries that are whole files, each within one folder."""
    by_folder = _mergeable_by_folder(parsed)
    return [group for folder, files in by_folder.items() for group in _groups_in_folder(folder, files, reader)]


def too_large(parsed: ParsedRoot, logs: Iterable[Document]) -> Iterator[Ungrouped]:
    """Yield those of these files, and of the root's folders of memories, that are past the limits of grouping."""
    for log in filter(_is_too_large, logs):
        cause = (
            f"Its {len(log.entries):,} entries were not compared with each other: "
            f"the limit is {MOST_ENTRIES:,} entries or {MOST_MEBIBYTES} MiB in a file."
        )
        yield Ungrouped(log.path, cause, "Move some to side files first: `fusty split PATH`.")
    for folder, files in _mergeable_by_folder(parsed).items():
        if len(files) > MOST_ENTRIES:
            cause = (
                f"The {len(files):,} memories of this folder were not compared with each other: "
                f"the limit is {MOST_ENTRIES:,}."
            )
            yield Ungrouped(folder or ".", cause, "Archive some (`fusty archive`), or sort them into subfolders.")


def _mergeable_by_folder(parsed: ParsedRoot) -> dict[str, list[Document]]:
    by_folder: dict[str, list[Document]] = {}
    for document in parsed.mergeable_files():
        # Reports of two days look alike, and are two things.
        is_report = _DATED_NAME.search(basename(document.path))
        if document.entries[0].lifecycle == "active" and not is_report and document.size <= _LONGEST_MEMORY:
            by_folder.setdefault(dirname(document.path), []).append(document)
    return by_folder


def _groups_in_folder(folder: str, documents: list[Document], reader: Reader) -> list[Group]:
    if not 2 <= len(documents) <= MOST_ENTRIES:
        return []

    def compute() -> list[Group]:
        openings = {document: reader.parse(document.path, _opening_of) for document in documents}
        readable = [document for document, opening in openings.items() if opening]
        texts = [opening for opening in openings.values() if opening]
        groups = []
        for members, score in SimilarityIndex(texts).clusters(_LEAST_SIMILARITY_OF_MEMORIES, LARGEST_GROUP):
            are_long = any(readable[member].size > _LONG_MEMORY for member in members)
            if not are_long or score >= _LEAST_SIMILARITY_OF_LONG_MEMORIES:
                title = title_for([texts[member] for member in members])
                entries = tuple(readable[member].entries[0] for member in members)
                groups.append(Group(title=title, entries=entries, score=score))
        return groups

    version = hash(tuple((document.path, document.digest) for document in documents))
    return reader.cache.derived(("groups of files", reader.absolute(folder)), version, compute)


def _opening_of(path: str, text: str) -> EntryText | None:
    """Return what is compared of a memory, or None if it says that it no longer holds."""
    if says_retired(text):
        return None
    front = frontmatter.split(text)
    title = front.fields.text("description") or front.fields.text("name") or front.body.lstrip().partition("\n")[0]
    return EntryText(title=title.lstrip("# "), body=front.body[:_OPENING_LENGTH])
