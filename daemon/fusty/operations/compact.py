"""What has served its purpose, by each format's own rule. Age alone never counts."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from fusty import checks
from fusty.catalogue import Catalogue, EntryRef, text_in
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.evidence.snapshot import Snapshot
from fusty.formats.ctx import CtxRoot
from fusty.formats.ctx.parsing import CtxDocument
from fusty.formats.playbook import Lesson, PlaybookRoot
from fusty.model import Entry, Shape
from fusty.operations import marks, shelving
from fusty.operations.session import Session
from fusty.scan import Scan
from fusty.text.markdown import item_text, outline
from fusty.text.words import plural, shorten


class Candidate(Struct, frozen=True):
    item: EntryRef
    reason: str
    renew: bool = False  # a search found it lately, so it is still in use


def candidates(
    catalogue: Catalogue, today: date, searched: Collection[str], *, force: bool = False
) -> Iterator[Candidate]:
    for scan, snapshot in catalogue.snapshots():
        if isinstance(snapshot.parsed, CtxRoot):
            yield from (c for c in _in_ctx(scan, snapshot, snapshot.parsed) if catalogue.covers(c.item.file))
            continue
        if not snapshot.parsed.counts or snapshot.root.format not in ("playbook", "pyrite", "markdown"):
            continue
        if force:
            values = snapshot.settings.values
            values = replace(values, compact=replace(values.compact, playbook_minimum=0))
            snapshot = replace(snapshot, settings=replace(snapshot.settings, values=values))
        lessons = snapshot.root.format == "playbook"
        for finding in checks.run("decayed-lesson" if lessons else "archive-candidate", snapshot, today):
            if item := catalogue.at(finding):
                said = finding.message.removeprefix(f'"{item.entry.title}" ').rstrip(".")
                reason = finding.evidence if lessons else said
                if in_use := f"{item.root.path}:{item.id}" in searched:
                    reason += "; a search returned it lately, so renew it"
                yield Candidate(item, reason, in_use)


def _in_ctx(scan: Scan, snapshot: Snapshot, parsed: CtxRoot) -> Iterator[Candidate]:
    for path, document in parsed.files.items():
        text = text_in(scan, snapshot.root, path)
        lines = text.split("\n")
        for first, last in document.finished:
            title = item_text(lines[first - 1]).removeprefix("[x] ")
            entry = Entry(
                path=path,
                line=first,
                end=last,
                title=shorten(title, 120),
                type="task",
                shape=Shape.BULLET,
                key=f"{title}:{first}",
            )
            yield Candidate(EntryRef(scan, snapshot, document, entry), "is finished")
        if path not in ("TASKS.md", "CONSTITUTION.md"):
            for entry in _empty_sections(document, text):
                yield Candidate(EntryRef(scan, snapshot, document, entry), "is an empty section")


def _empty_sections(document: CtxDocument, text: str) -> Iterator[Entry]:
    lines, headings = text.split("\n"), [heading for heading in outline(text).headings if not heading.underlined]
    for heading, following in zip_longest(headings, headings[1:]):
        first, last = heading.line, following.line - 1 if following else document.lines
        if heading.level != 2 or first == document.themes_line or (following and following.level > 2):
            continue
        # A dated heading is an entry, and its title may be all that there was to say.
        in_entry = any(e.name and (e.line == first or e.line < first < e.end) for e in document.entries)
        if not in_entry and not any(line.strip() for line in lines[first:last]):
            key = f"{heading.title}:{first}"
            yield Entry(
                path=document.path,
                line=first,
                end=last,
                title=heading.title,
                type="empty",
                shape=Shape.SECTION,
                key=key,
            )


def compact(draft: Draft, chosen: Sequence[Candidate], now: datetime) -> None:
    for candidate in chosen:
        item = candidate.item
        if candidate.renew:
            shelving.verify(draft, item, now.date())
        elif item.entry.type == "empty":
            draft.cut(item)
        elif item.entry.type == "task" and item.root.format == "ctx":
            archive = draft.within(item.root, f"archive/tasks-{now:%Y-%m-%d}.md")
            draft.append(archive, draft.cut(item), f"# Archived Tasks - {now:%Y-%m-%d}")
        else:
            shelving.archive(draft, item, now)
    for snapshot in {item.root.location: item.snapshot for item in (c.item for c in chosen)}.values():
        if isinstance(snapshot.parsed, PlaybookRoot):
            draft.notes += _coverage(snapshot.parsed.lessons, [c for c in chosen if c.item.snapshot is snapshot])


def _coverage(lessons: Sequence[Lesson], chosen: Sequence[Candidate]) -> Iterator[str]:
    gone = {candidate.item.entry.key for candidate in chosen if not candidate.renew}
    kept = [lesson for lesson in lessons if lesson.key not in gone]
    yield f"Archived: {plural(len(gone), 'lesson')}. Renewed: {len(chosen) - len(gone)}. Kept: {len(kept)}."
    if emptied := sorted({lesson.category for lesson in lessons} - {lesson.category for lesson in kept}):
        yield f"No lesson is left in: {', '.join(emptied)}."


# An entry that a search has returned within this many days is still in use.
_IN_USE_DAYS = 30


def current_candidates(session: Session, catalogue: Catalogue, *, force: bool = False) -> list[Candidate]:
    """Return what can be compacted today. What a search has lately returned is to be renewed instead."""
    searched = marks.marked(session, "searched", within_days=_IN_USE_DAYS)
    return list(candidates(catalogue, session.today, searched, force=force))


def select(found: Sequence[Candidate], *, only: Collection[str], renew: Collection[str]) -> list[Candidate]:
    """Return the candidates that the person named, or all if `only` is empty, with those in `renew` to be renewed."""
    named = {*only, *renew}
    if unknown := sorted(named - {candidate.item.id for candidate in found}):
        raise UsageError(f"there is no candidate {', '.join(unknown)} now", "`fusty compact --dry-run` lists them.")
    chosen = [candidate for candidate in found if not only or candidate.item.id in named]
    return [replace(candidate, renew=True) if candidate.item.id in renew else candidate for candidate in chosen]


def can_be_renewed(candidate: Candidate) -> bool:
    """Whether the person may renew it instead of archiving it."""
    return candidate.item.entry.type == "lesson"


def draft_compacting(chosen: Sequence[Candidate], now: datetime) -> Draft:
    """Return a draft that archives or renews each candidate."""
    draft = Draft(f"Compact {plural(len(chosen), 'entry')}")
    compact(draft, chosen, now)
    return draft
