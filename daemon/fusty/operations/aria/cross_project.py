"""Patterns that recur in several projects: finding them, and promoting them to approaches/ or declining to."""

import re
from pathlib import Path, PurePosixPath

from msgspec import Struct

from fusty.edits import dropped_details
from fusty.errors import UsageError
from fusty.formats.aria import archiving
from fusty.formats.aria.layout import Pointer
from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared.inbound_links import follow_move
from fusty.model import Entry, Root, short_id
from fusty.operations import plans
from fusty.operations.aria import moved_links, note_writing
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.audited_folder import AuditedFolder
from fusty.operations.aria.idea_bundles import significant_words
from fusty.operations.aria.tally import LogField
from fusty.text import frontmatter
from fusty.text.link_targets import leads_to, path_to, retargeted
from fusty.text.words import Stems, slug

_PROJECT_NOTE = re.compile(r"projects/[^/]+/(?:patterns|decisions)/")
_FEWEST_PROJECTS = 2
_FEWEST_SHARED = 3  # tags, or words of the title
_MOST_LINES_OF_A_STUB = 4


class Candidate(Struct, frozen=True):
    """Notes of several projects that describe the same pattern. Each of the others is like the first."""

    notes: list[Entry]

    @property
    def id(self) -> str:
        """The id by which a plan names it. It changes when the evidence does."""
        return short_id(*self.paths)

    @property
    def title(self) -> str:
        """The title of its first note."""
        return self.notes[0].title

    @property
    def paths(self) -> list[str]:
        """The paths of its notes."""
        return [note.path for note in self.notes]

    @property
    def projects(self) -> set[str]:
        """The projects that its notes are in."""
        return {_project_of(note) for note in self.notes}

    def mark_key(self, root: Root) -> str:
        """Return the key under which it is remembered as declined."""
        return f"{root.path}:{self.id}"


def candidates(folder: AuditedFolder) -> list[Candidate]:
    """Return the patterns that recur in as many projects as ARIA's settings ask for."""
    config = folder.parsed.config
    if config and len(config.projects) < _FEWEST_PROJECTS:
        return []
    threshold = config.number("projects_promotion_threshold", _FEWEST_PROJECTS) if config else _FEWEST_PROJECTS
    groups = _group_alike(_project_notes(folder))
    return [group for group in groups if len(group.projects) >= max(threshold, _FEWEST_PROJECTS)]


def _project_notes(folder: AuditedFolder) -> list[Entry]:
    """Return the projects' patterns and decisions, less the stubs that earlier promotions left."""
    stubs = {note.path for note in folder.parsed.notes if note.lines <= _MOST_LINES_OF_A_STUB and note.links}
    return [note for note in folder.active_notes if _PROJECT_NOTE.match(note.path) and note.path not in stubs]


def _group_alike(notes: list[Entry]) -> list[Candidate]:
    groups = []
    left = notes
    while left:
        first, *rest = left
        alike = [note for note in rest if _project_of(note) != _project_of(first) and _are_alike(first, note)]
        groups.append(Candidate([first, *alike]))
        left = [note for note in rest if note not in alike]
    return groups


def _project_of(note: Entry) -> str:
    return note.path.split("/")[1]


def _are_alike(one: Entry, other: Entry) -> bool:
    """Whether two notes have the same file name, or share enough tags or title words besides their projects' names."""
    name = _name_words(one)
    if name and name == _name_words(other):
        return True
    projects = {_project_of(one).lower(), _project_of(other).lower()}
    tags = {tag.lower() for tag in one.tags} & {tag.lower() for tag in other.tags}
    words = significant_words(one.title) & significant_words(other.title)
    return len(tags - projects) >= _FEWEST_SHARED or len(words - projects) >= _FEWEST_SHARED


def _name_words(note: Entry) -> list[str]:
    return [word for word in Stems().of(PurePosixPath(note.path).stem) if word != "pattern"]


def decline(audit: AuditRun, action: plans.Decline) -> None:
    """Record that a candidate is not to be offered again."""
    candidate = _candidate_with_id(audit, action.id)
    audit.declined.append(candidate.mark_key(audit.root))
    audit.tally.add(LogField.NOTES, f"declined to promote {candidate.paths[0]}")


def promote(audit: AuditRun, action: plans.StubAndReference) -> None:
    """Write one note in approaches/ from a candidate's notes, and then keep, archive or stub those."""
    candidate = _candidate_with_id(audit, action.id)
    sources = [audit.folder.catalogue.find(str(audit.root.absolute(path))) for path in candidate.paths]
    title = action.title or candidate.title
    file = audit.draft.unused_path(audit.file(f"approaches/{slug(title)}.md"))
    bodies = {item.entry.path: _body_in(audit, item, file) for item in sources}
    if action.text:
        text = moved_links.mended(audit, action.text, sources=[item.file for item in sources], destination=file)
    else:
        text = "\n\n".join(f"## From {path}\n\n{note_writing.with_low_headings(body)}" for path, body in bodies.items())
    _write_approach(audit, candidate, file, title, text)
    path = f"approaches/{file.name}"
    audit.tally.add(LogField.NEW_FILES, f"{path} (sources: {action.sources})")
    audit.draft.notes += dropped_details.warning("\n".join(bodies.values()), text)
    if action.sources == "keep":
        return
    for item in sources:
        archiving.put_away(audit.draft, item, audit.now, Pointer.SUPERSEDED_BY, path)
        if action.sources == "stub":
            _leave_stub(audit, item, path, file)
    if action.sources == "remove":
        _follow_to_archive(audit, sources, file)


def _candidate_with_id(audit: AuditRun, candidate_id: str) -> Candidate:
    for candidate in candidates(audit.folder):
        if candidate.id == candidate_id:
            return candidate
    raise UsageError(f"`{candidate_id}` is not a promotion candidate now")


def _body_in(audit: AuditRun, item: EntryRef, file: Path) -> str:
    """Return a note's body, with its links as they must be in another file."""
    return moved_links.rebased(audit, frontmatter.split(item.text()).body, source=item.file, destination=file)


def _write_approach(audit: AuditRun, candidate: Candidate, file: Path, title: str, text: str) -> None:
    first, *others = candidate.paths
    origin = f"{first} (merged with {', '.join(others)} on {audit.today})"
    projects = candidate.projects
    tags = [tag for note in candidate.notes for tag in note.tags if tag not in projects]
    fields = {"originally_at": frontmatter.scalar(origin)}
    audit.draft.create(file, note_writing.new_note(title, text, tags, audit.today, fields=fields))


def _follow_to_archive(audit: AuditRun, sources: list[EntryRef], file: Path) -> None:
    """Point the links to archived sources, in the new note and in all others, at where those now are."""
    draft = audit.draft

    def new_path(path: str) -> str:
        archived = draft.destination_of(leads_to(file, path))
        return path_to(archived, file) if archived else path

    for item in sources:
        follow_move(draft, item)
    draft.rewrite(file, lambda source: source.splice(1, len(source.lines), retargeted(source.text, new_path)))


def _leave_stub(audit: AuditRun, item: EntryRef, path: str, file: Path) -> None:
    """Put a link to the new note where an archived one stood."""
    link = f"[{path}]({path_to(file, item.file)})"
    audit.draft.create(item.file, f"# {item.entry.title}\n\nPromoted to {link} on {audit.today}.\n".encode())
