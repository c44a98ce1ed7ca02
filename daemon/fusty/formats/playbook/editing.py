"""Editing a playbook, in which exactly one `---` line stands between two lessons."""

import re
from collections.abc import Sequence
from datetime import date, datetime

from msgspec.structs import replace

from fusty.edits.draft import Draft
from fusty.formats.editor import Editor
from fusty.formats.entry_ref import EntryRef
from fusty.formats.playbook import PlaybookRoot, archive_name
from fusty.formats.playbook.parsing import Lesson
from fusty.text.source import Source
from fusty.text.words import plural

_SEPARATOR = "---"
_ARCHIVE_HEADING = re.compile(r"#{1,2}\s+archive", re.IGNORECASE)


class PlaybookEditor(Editor):
    """Archives, restores and renews lessons."""

    renews = True
    parts_entries_by_rules = True

    def archive(self, draft: Draft, item: EntryRef, now: datetime, replaced_by: str) -> None:
        block = _cut_with_separator(draft, item)
        if replaced_by:
            block = _with_last_line(block, f"{_lesson(item).indent}superseded_by: {replaced_by}")
        archive = draft.within(item.root, archive_name(item.root))
        draft.append(archive, _with_last_line(block, _SEPARATOR), f"# Archived lessons\n\n{_SEPARATOR}")

    def restore(self, draft: Draft, item: EntryRef) -> None:
        block = _cut_with_separator(draft, item)
        lines = [line for line in block.lines if not line.lstrip().startswith("superseded_by:")]
        home = draft.within(item.root, item.root.file)
        if not draft.exists(home):
            draft.append(home, "# Learning Playbook")
        draft.rewrite_together(home, _with_lessons, lines)

    def can_verify(self, item: EntryRef) -> bool:
        return True

    def verify(self, draft: Draft, item: EntryRef, today: date) -> None:
        """Renew a lesson. devt counts only from `created_at`, so that moves too, and the first date is kept."""
        lesson = _lesson(item)
        path, source = draft.open(item.root, item.document)
        added = []
        if lesson.created and not lesson.keeps_first_date:
            added.append(f"{lesson.indent}first_created_at: {lesson.created}")
        for key, line in ("created_at", lesson.created_line), ("renewed_at", lesson.renewed_line):
            if not line:
                added.append(f"{lesson.indent}{key}: {today}")
                continue
            # The line may start with the bullet of a list, which must stay.
            before, found, _ = source.lines[line - 1].partition(key)
            lead = before if found else lesson.indent
            draft.replace_lines(path, line, line, f"{lead}{key}: {today}")
        if added:
            draft.replace_lines(path, lesson.end + 1, lesson.end, "\n".join(added))

    def compaction_notes(self, archived: Sequence[EntryRef], renewed: Sequence[EntryRef]) -> list[str]:
        parsed = [*archived, *renewed][0].parsed
        assert isinstance(parsed, PlaybookRoot)
        gone = {item.entry.key for item in archived}
        kept = [lesson for lesson in parsed.lessons if lesson.key not in gone]
        notes = [f"Archived: {plural(len(gone), 'lesson')}. Renewed: {len(renewed)}. Kept: {len(kept)}."]
        emptied = {lesson.category for lesson in parsed.lessons} - {lesson.category for lesson in kept}
        if emptied:
            notes.append(f"No lesson is left in: {', '.join(sorted(emptied))}.")
        return notes


def _lesson(item: EntryRef) -> Lesson:
    assert isinstance(item.entry, Lesson)
    return item.entry


def _with_last_line(block: Source, line: str) -> Source:
    return block.insert(len(block.lines) + 1, line)


def _last_text_above(source: Source, line: int) -> str | None:
    """Return the nearest line above this one that is not blank, stripped."""
    return next((text.strip() for text in reversed(source.lines[: line - 1]) if text.strip()), None)


def _cut_with_separator(draft: Draft, item: EntryRef) -> Source:
    """Take out a lesson and, if there is a separator on both sides of it, the one below. Returns the lesson."""
    path, source = draft.open(item.root, item.document)
    lesson = item.entry
    last = lesson.end
    if _last_text_above(source, lesson.line) in (_SEPARATOR, None):
        following = range(lesson.end + 1, len(source.lines) + 1)
        below = next((number for number in following if source.lines[number - 1].strip()), None)
        if below and source.lines[below - 1].strip() == _SEPARATOR:
            last = below
    draft.replace_lines(path, lesson.line, last)
    return replace(source, lines=source.between(lesson.line, lesson.end))


def _with_lessons(lessons: list[list[str]], source: Source) -> Source:
    """Add lessons at the end, but above any archive section of the person's own."""
    headings = (number for number, line in enumerate(source.lines, 1) if _ARCHIVE_HEADING.match(line))
    at = next(headings, len(source.lines) + 1)
    opening = [] if _last_text_above(source, at) == _SEPARATOR else [_SEPARATOR]
    return source.insert(at, [*opening, *(line for lines in lessons for line in (*lines, _SEPARATOR))])
