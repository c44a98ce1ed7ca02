"""What a person may do with each item of the worksheet.

A choice is either a whole action, or a struct of this module that holds what is needed to ask for the rest.
"""

from typing import Literal

from msgspec import Struct

from fusty.formats.aria import layout
from fusty.formats.entry_ref import EntryRef
from fusty.operations import plans
from fusty.operations.aria import captures, connections, entry_text
from fusty.operations.aria.audited_folder import AuditedFolder
from fusty.operations.audit.items import (
    BacklogFacts,
    CaptureFacts,
    CrossProjectFacts,
    FindingFacts,
    FrequentTagFacts,
    IdeaFacts,
    Item,
    MemoryFacts,
    SectionKey,
    SpellingFacts,
    UnlinkedFacts,
)

WAITING_PLACES: tuple[plans.WaitingPlace, ...] = (*layout.BACKLOGS, "ideas")
_LESSON_TITLE_WIDTH = 80


class PromoteEntry(Struct, frozen=True):
    """Promote a backlog entry or a memory, once the person has said what to make of it."""

    id: str
    title: str
    text: str
    tags: list[str]
    related_notes: list[str]
    project: str | None  # the one in ARIA's settings that it is tagged with


class PromotePattern(Struct, frozen=True):
    """Promote a pattern of several projects, once the person has said what becomes of its sources."""

    id: str
    title: str
    text: str  # its notes, one after another


class ReclassifyEntry(Struct, frozen=True):
    """Move a backlog entry or an idea to one of these places."""

    id: str
    places: list[plans.WaitingPlace]


class RejectEntry(Struct, frozen=True):
    """Reject a backlog entry or an idea, for a reason that the person gives."""

    id: str


class AcceptIdea(Struct, frozen=True):
    """Send an idea to one of these destinations, alone or with the bundle that it leads."""

    id: str
    title: str
    text: str
    destinations: list[Literal[plans.Destination, "bundle"]]
    bundle: list[str]  # the ids of its members; empty if it leads none


class GraduateClipping(Struct, frozen=True):
    """Keep a clipping, with tags that the person gives."""

    path: str


class ReadCapture(Struct, frozen=True):
    """Read a capture's digest, and then clear it."""

    path: str

    def action(self, lesson: str | None) -> plans.LedgerClear:
        """Return the action that clears it, keeping the lesson as an insight if there is one."""
        if lesson is None:
            return plans.LedgerClear(self.path, "rejected", reason="nothing to keep")
        insight = plans.Mined("insights", title=lesson[:_LESSON_TITLE_WIDTH], text=f"- {lesson}")
        return plans.LedgerClear(self.path, "approved", mined=[insight])


class LinkNotes(Struct, frozen=True):
    """Link two notes, for a reason that the person gives."""

    notes: list[str]


class TagNote(Struct, frozen=True):
    """Tag a note that has no tags."""

    path: str


Choice = (
    PromoteEntry
    | PromotePattern
    | ReclassifyEntry
    | RejectEntry
    | AcceptIdea
    | GraduateClipping
    | ReadCapture
    | LinkNotes
    | TagNote
    | plans.Disposition
)


def choices_for(folder: AuditedFolder, section: SectionKey, item: Item) -> list[Choice]:
    """Return what may be done with an item, besides leaving it for later."""
    match item.facts:
        case BacklogFacts():
            return [*_promotions(folder, item), *_moves(section, item)]
        case IdeaFacts(destinations=destinations, bundle=bundle):
            idea = entry_text.read(_ref_of(folder, item))
            accept = AcceptIdea(item.id, idea.title, idea.body, destinations, bundle or [])
            return [accept, *_moves(section, item)]
        case MemoryFacts():
            return [_promotion(folder, item)]
        case CaptureFacts():
            return _for_capture(section, item)
        case CrossProjectFacts(notes=paths):
            notes = [entry_text.read(folder.catalogue.find(str(folder.root.absolute(path)))) for path in paths]
            pattern = PromotePattern(item.id, notes[0].title, "\n\n".join(note.body for note in notes))
            return [pattern, plans.Decline(item.id)]
        case _:
            return _for_upkeep(section, item)


def _promotions(folder: AuditedFolder, item: Item) -> list[Choice]:
    """Return the ways to keep a backlog entry: by itself, or in the closest note if any is close."""
    promotion = _promotion(folder, item)
    choices: list[Choice] = [promotion]
    if promotion.related_notes:
        choices.append(plans.Merge([item.id], into=promotion.related_notes[0]))
    return choices


def _promotion(folder: AuditedFolder, item: Item) -> PromoteEntry:
    """Return the promotion of a backlog entry or a memory, with the details that it has unless they are changed."""
    ref = _ref_of(folder, item)
    text = entry_text.read(ref)
    config = folder.parsed.config
    listed = config.projects if config else {}
    return PromoteEntry(
        id=item.id,
        title=entry_text.lasting_title(text),
        text=text.content,
        tags=entry_text.tags_of(ref),
        related_notes=[overlap.note.path for overlap in connections.overlaps(text, folder)],
        project=next((tag for tag in ref.entry.tags if tag in listed), None),
    )


def _moves(section: SectionKey, item: Item) -> list[Choice]:
    other_places = [place for place in WAITING_PLACES if place != section]
    return [ReclassifyEntry(item.id, other_places), RejectEntry(item.id)]


def _for_capture(section: SectionKey, item: Item) -> list[Choice]:
    if section == "clippings":
        return [GraduateClipping(item.path)]
    if section in captures.CLEARABLE_UNREAD:
        return [ReadCapture(item.path), plans.LedgerClear(item.path)]
    return [ReadCapture(item.path)]


def _for_upkeep(section: SectionKey, item: Item) -> list[Choice]:
    """Return the choices for an item about the folder's structure, links or tags."""
    match item.facts:
        case FindingFacts() if item.path.endswith(layout.LEGACY_IDEAS):
            return [plans.MigrateIdeas()]
        case UnlinkedFacts(notes=notes):
            return [LinkNotes(notes)]
        case SpellingFacts(tag=tag, spellings=spellings):
            return [plans.Tags(rename=dict.fromkeys(spellings, tag))]
        case FrequentTagFacts(tag=tag):
            return [plans.Tags(known=[tag])]
        case None if section == "tags":
            return [TagNote(item.path)]
        case _:
            return []


def _ref_of(folder: AuditedFolder, item: Item) -> EntryRef:
    return folder.catalogue.with_id(item.id)[0]
