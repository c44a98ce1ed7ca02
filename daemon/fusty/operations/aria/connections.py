"""How notes relate to one another and to what is waiting, and linking those that should be linked."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from msgspec import Struct

from fusty.evidence.graph import Graph
from fusty.model import Entry
from fusty.operations import plans
from fusty.operations.aria import note_writing
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.audited_folder import AuditedFolder
from fusty.operations.aria.entry_text import FiledText
from fusty.operations.aria.tally import LogField
from fusty.text.words import Stems, keywords, stem_set

_FEWEST_SHARED_WORDS = 2
_MOST_OVERLAPS = 3
_FEWEST_SHARED_TAGS = 2
_MOST_NOTES_OF_A_TAG = 60  # a tag that is everywhere says nothing


class Overlap(Struct, frozen=True):
    """A note that is on the same topic as some text, and the tags and words that show it."""

    note: Entry
    shared: list[str]


class UnlinkedPair(Struct, frozen=True):
    """The paths of two notes with no link either way, and how many tags they share."""

    one: str
    other: str
    shared_tags: int


def overlaps(text: FiledText, folder: AuditedFolder) -> list[Overlap]:
    """Return the few notes that have two words of an entry among their tags and title, the closest first."""
    stems = Stems()
    # A project's name is not a topic.
    used = set(stems.of(f"{text.title}\n{text.subject}")) - set(stems.of(" ".join(text.projects)))
    words_shared = Counter(position for stem in used for position in folder.notes_by_stem.get(stem, ()))
    likely = sorted(position for position, count in words_shared.items() if count >= _FEWEST_SHARED_WORDS)
    found = []
    for note in (folder.active_notes[position] for position in likely):
        tags = [tag for tag in note.tags if _is_used_as_topic(tag, note, used)]
        in_tags = {stem for tag in tags for stem in stem_set(tag)}
        in_title = (used & stem_set(note.title)) - in_tags
        if len(in_tags) + len(in_title) >= _FEWEST_SHARED_WORDS:
            spellings = {stems[word]: word for word in keywords(note.title)}
            found.append(Overlap(note, tags + sorted(spellings[stem] for stem in in_title)))
    found.sort(key=lambda overlap: -len(overlap.shared))
    return found[:_MOST_OVERLAPS]


def _is_used_as_topic(tag: str, note: Entry, used: set[str]) -> bool:
    """Whether all the words of a note's tag are used, and it is not just the name of the note's project."""
    words = stem_set(tag)
    return bool(words) and words <= used and f"projects/{tag}/" not in note.path


def unlinked(notes: Sequence[Entry], graph: Graph) -> list[UnlinkedPair]:
    """Return the pairs of notes that share tags and have no link either way, those that share the most first."""
    linked = {frozenset((path, edge.target.path)) for path, edges in graph.outbound.items() for edge in edges}
    return [
        UnlinkedPair(one, other, count)
        for (one, other), count in _count_shared_tags(notes).most_common()
        if count >= _FEWEST_SHARED_TAGS and frozenset((one, other)) not in linked
    ]


def _count_shared_tags(notes: Sequence[Entry]) -> Counter[tuple[str, str]]:
    """Count the tags that each pair of notes has in common."""
    paths_by_tag: dict[str, list[str]] = {}
    for note in notes:
        for tag in note.tags:
            paths_by_tag.setdefault(tag.lower(), []).append(note.path)
    counts: Counter[tuple[str, str]] = Counter()
    for paths in paths_by_tag.values():
        if len(paths) <= _MOST_NOTES_OF_A_TAG:
            counts.update(combinations(paths, 2))
    return counts


def link(audit: AuditRun, action: plans.Link) -> None:
    """Link two notes to each other."""
    one, other = action.notes
    note_writing.link_both_ways(audit.draft, audit.note(one), audit.note(other), action.why)
    audit.tally.add(LogField.INTEGRITY_FIXES, f"linked {one} and {other}")
