"""The items of the worksheet's sections that are about an ARIA folder."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from fusty.evidence.similarity import EntryText, SimilarityIndex
from fusty.formats.aria import layout
from fusty.formats.aria.ideas import Idea
from fusty.formats.aria.index import known_tags
from fusty.model import Entry, entry_id
from fusty.operations.aria import connections, cross_project, entry_text, idea_bundles, skill_drift, tags, transcripts
from fusty.operations.aria.audited_folder import AuditedFolder
from fusty.operations.aria.idea_destinations import destinations_of
from fusty.operations.audit.items import (
    BacklogFacts,
    CaptureFacts,
    CrossProjectFacts,
    CrossReferenceFacts,
    Facts,
    FrequentTagFacts,
    IdeaFacts,
    Item,
    SectionKey,
    SpellingFacts,
    ThemeFacts,
    UnlinkedFacts,
)
from fusty.text.words import plural

# In these backlogs, this wording suggests that an entry is a proposal and not something that was learnt.
_SOUNDS_LIKE_AN_IDEA: dict[layout.BacklogKind, re.Pattern[str]] = {
    "extraction": re.compile(r"\b(?:should|could be better if|missing handling for|UX gap|would help if)\b", re.I),
    "rules": re.compile(r"\b(?:should add|should fix|would be nice if)\b", re.I),
}
_NO_PROJECT_NOTE = "roadmap, todo and backlog are not offered: its project's folder was not found"
_LEAST_SIMILARITY_IN_A_THEME = 0.15
_LARGEST_THEME = 8
_MOST_UNLINKED_PAIRS = 50
_USES_OF_A_FREQUENT_TAG = 3


class _BacklogEntry(Struct, frozen=True):
    """An entry that waits in a backlog, with its text."""

    kind: layout.BacklogKind
    id: str
    entry: Entry
    text: str

    def item(self, summary: str, *, text: str = "", facts: Facts | None = None) -> Item:
        """Return an item that is about this entry."""
        return Item(summary, id=self.id, path=self.entry.path, line=self.entry.line, text=text, facts=facts)


def items_of(
    folder: AuditedFolder, today: date, declined: Collection[str], *, digests: bool
) -> dict[SectionKey, list[Item]]:
    """Return the items of each of these sections. `declined` holds the marks of promotions not to offer again."""
    backlog = list(_backlog_entries(folder))
    skills = skill_drift.installed_skills(folder.locations)
    items: dict[SectionKey, list[Item]] = {
        "ideas": list(_ideas(folder, today)),
        "misfiled": list(_misfiled(backlog)),
        "connections": list(_missing_connections(folder)),
        "skill-drift": list(_outdated_notes(folder, skills)),
        "shared-blocks": list(_drifted_blocks(skills)),
        "cross-references": list(_cross_references(folder, backlog)),
        "themes": list(_themes(backlog)),
        "promotions": list(_promotions(folder, declined)),
        "tags": list(_tag_health(folder)),
    }
    for backlog_kind in layout.BACKLOGS:
        items[backlog_kind] = [_pending(waiting) for waiting in backlog if waiting.kind == backlog_kind]
    for capture_kind in layout.CAPTURES:
        items[capture_kind] = list(_captures(folder, capture_kind, digests=digests))
    return items


def _backlog_entries(folder: AuditedFolder) -> Iterator[_BacklogEntry]:
    waiting = set(folder.parsed.waiting)
    for kind, backlog in folder.parsed.backlogs.items():
        lines = folder.snapshot.text_of(backlog.path).split("\n")
        for entry in backlog.entries:
            if entry in waiting:
                text = "\n".join(lines[entry.line - 1 : entry.end])
                yield _BacklogEntry(kind, entry_id(folder.root, entry), entry, text)


def _pending(waiting: _BacklogEntry) -> Item:
    entry = waiting.entry
    return waiting.item(entry.title, text=waiting.text, facts=BacklogFacts(created=entry.created, tags=entry.tags))


def _misfiled(backlog: list[_BacklogEntry]) -> Iterator[Item]:
    for waiting in backlog:
        wording = _SOUNDS_LIKE_AN_IDEA.get(waiting.kind)
        if wording and (match := wording.search(waiting.text)):
            yield waiting.item(f'"{waiting.entry.title}" says "{match[0]}", so it may be an idea')


def _cross_references(folder: AuditedFolder, backlog: list[_BacklogEntry]) -> Iterator[Item]:
    for waiting in backlog:
        for overlap in connections.overlaps(entry_text.parse(waiting.text), folder):
            path = overlap.note.path
            summary = f'"{waiting.entry.title}" may update or overturn {path} ({", ".join(overlap.shared)})'
            yield waiting.item(summary, facts=CrossReferenceFacts(path))


def _themes(backlog: list[_BacklogEntry]) -> Iterator[Item]:
    parsed = [entry_text.parse(waiting.text) for waiting in backlog]
    texts = [EntryText(entry_text.lasting_title(text), body=text.subject) for text in parsed]
    index = SimilarityIndex(texts)
    for cluster in index.clusters(_LEAST_SIMILARITY_IN_A_THEME, _LARGEST_THEME):
        ids = [backlog[position].id for position in cluster.members]
        yield Item(f"{index.topic(cluster.members)}: {len(ids)} entries", facts=ThemeFacts(ids))


def _ideas(folder: AuditedFolder, today: date) -> Iterator[Item]:
    bundles_by_lead = {members[0].path: members for members in idea_bundles.bundles(folder.parsed.ideas)}
    for idea in idea_bundles.oldest_first(folder.parsed.ideas):
        facts = _idea_facts(folder, idea, bundles_by_lead.get(idea.path), today)
        filed = "undated" if facts.age_days is None else f"filed {plural(facts.age_days, 'day')} ago"
        summary = f"{idea.entry.title} ({filed})"
        if facts.stale:
            summary += " [STALE — still relevant?]"
        ref = folder.snapshot.ref(idea, idea.entry)
        yield Item(summary, id=ref.id, path=idea.path, line=1, text=ref.text(), facts=facts)


def _idea_facts(folder: AuditedFolder, idea: Idea, bundle: list[Idea] | None, today: date) -> IdeaFacts:
    """Return what is known about an idea. `bundle` is the one that it leads, if any."""
    created = idea.entry.created
    age = max((today - created).days, 0) if created else None
    destinations = destinations_of(idea, folder)
    return IdeaFacts(
        created=created,
        age_days=age,
        stale=age is not None and 0 < folder.limits.idea_days < age,
        project=idea.project,
        type=idea.kind,
        destinations=[*destinations.offered, "bundle"] if bundle else [*destinations.offered],
        bundle=[entry_id(folder.root, member.entry) for member in bundle] if bundle else None,
        note=None if destinations.project else _NO_PROJECT_NOTE,
        hint=_ticket_hint(folder, idea),
    )


def _ticket_hint(folder: AuditedFolder, idea: Idea) -> str | None:
    config = folder.parsed.config
    command = config.pairs("ticketing_plugins").get(idea.project) if config else None
    return f"/{command} can draft this as a ticket" if command else None


def _captures(folder: AuditedFolder, kind: layout.CaptureKind, *, digests: bool) -> Iterator[Item]:
    for path, size in folder.parsed.captures[kind].items():
        is_image = path.lower().endswith(layout.IMAGES)
        text = transcripts.digest(folder.snapshot.text_of(path)) if digests and not is_image else ""
        facts = CaptureFacts(size=size, image=is_image, **asdict(transcripts.parse_name(kind, path)))
        yield Item(f"{Path(path).name} ({size / 1024:,.1f} KiB)", path=path, text=text, facts=facts)


def _missing_connections(folder: AuditedFolder) -> Iterator[Item]:
    pairs = connections.unlinked(folder.active_notes, folder.snapshot.graph)
    for pair in pairs[:_MOST_UNLINKED_PAIRS]:
        summary = f"{pair.one} and {pair.other} share {pair.shared_tags} tags and no link"
        yield Item(summary, facts=UnlinkedFacts([pair.one, pair.other]))


def _promotions(folder: AuditedFolder, declined: Collection[str]) -> Iterator[Item]:
    for candidate in cross_project.candidates(folder):
        if candidate.mark_key(folder.root) not in declined:
            summary = f'"{candidate.title}" in {len(candidate.notes)} files'
            yield Item(summary, id=candidate.id, facts=CrossProjectFacts(candidate.paths))


def _tag_health(folder: AuditedFolder) -> Iterator[Item]:
    counts = Counter(tag for note in folder.active_notes for tag in note.tags)
    for commonest, *others in tags.spelling_groups(counts):
        yield Item(f"{', '.join(others)} could be spelt {commonest}", facts=SpellingFacts(commonest, others))
    yield from _frequent_tags(folder, counts)
    for note in folder.active_notes:
        if not note.tags:
            yield Item(f"{note.path} has no tags", path=note.path)


def _frequent_tags(folder: AuditedFolder, counts: Counter[str]) -> Iterator[Item]:
    known = known_tags(folder.parsed.index)
    if not known:
        return  # the next index makes them all known
    enough = _USES_OF_A_FREQUENT_TAG
    if config := folder.parsed.config:
        enough = config.number("freeform_promotion_threshold", default=enough)
    for tag, count in counts.most_common():
        if tag.lower() not in known and count >= enough:
            yield Item(f"{tag} is on {count} files and could be a known tag", facts=FrequentTagFacts(tag))


def _outdated_notes(folder: AuditedFolder, skills: dict[str, Path]) -> Iterator[Item]:
    if folder.parsed.index is None:
        return
    for outdated in skill_drift.outdated_notes(folder.parsed.index, folder.active_notes, skills):
        note = outdated.note
        change = f"/{outdated.skill} changed on {outdated.skill_changed}"
        yield Item(f"{change}, after {note.path} ({note.updated}); a reinstall also does this", path=note.path)


def _drifted_blocks(skills: dict[str, Path]) -> Iterator[Item]:
    for block in skill_drift.drifted_blocks(skills):
        yield Item(f"{block.name} differs between {', '.join(block.copies)}", text=block.difference())
