"""Rebuilding ARIA's index.md. Sections that take judgement are kept as they are, less their dead rows."""

import os
from collections.abc import Callable, Collection, Iterable
from datetime import date

from fusty.edits.draft import Draft
from fusty.formats.aria import index, layout
from fusty.formats.aria.notes import Note, parse_note
from fusty.formats.aria.root import AriaRoot
from fusty.settings.schema import Limits
from fusty.text.dates import months_before
from fusty.text.markdown import outline
from fusty.text.source import Source, decode_text

Sections = dict[str, list[str]]  # the lines of each, by its title

_PREAMBLE = ""  # in place of a title, for the lines above the first section
_ORDER = (
    "Projects",
    index.KNOWN_TAGS,
    index.TAG_INDEX,
    index.OTHER_TAGS,
    index.HINTS,
    "Team-Shared Tag Index",
    "Review Index",
    index.STALE_FILES,
    index.UNTAGGED_FILES,
    "Entities",
    "Skill Connections",
    "Cross-Project Promotion Candidates",
)


def reindex(draft: Draft, parsed: AriaRoot, limits: Limits, today: date, newly_known: Collection[str] = ()) -> None:
    """Rebuild the index for the notes as the draft leaves them, adding `newly_known` to its known tags."""
    file = draft.within(parsed.root, layout.INDEX)
    notes = _active_notes(draft, parsed)
    if not notes and not parsed.index:
        return
    known = index.known_tags(parsed.index)
    wanted = {tag.lower() for tag in newly_known}
    if not known:
        # ARIA matches only known tags, so the first list has all that are in use.
        wanted.update(tag.lower() for note in notes for tag in note.entry.tags)
    added = sorted(wanted - known)
    known.update(added)
    computed = _listing_sections(parsed, notes, known)
    computed[index.STALE_FILES] = _stale_files(notes, limits.knowledge_months, today)
    if not draft.exists(file):
        draft.append(file, "# Knowledge Index")

    def may_exist(path: str) -> bool:
        return not path.isprintable() or draft.exists(parsed.root.absolute(path))

    def rebuilt(source: Source) -> Source:
        sections = _sections_without_dead_rows(source, may_exist)
        for title, lines in computed.items():
            sections[title] = [f"## {title}", "", *lines] if lines else []
        if added:
            listed = sections.get(index.KNOWN_TAGS) or [f"## {index.KNOWN_TAGS}"]
            sections[index.KNOWN_TAGS] = [*_trimmed(listed), "", ", ".join(added)]
        return _assembled(source, sections, today)

    draft.rewrite(file, rebuilt)


def _active_notes(draft: Draft, parsed: AriaRoot) -> list[Note]:
    """Return the notes that the index should list once the draft is carried out, in the order of their paths."""
    notes = {note.path: note for note in parsed.notes}
    for file in draft.paths:
        path = os.path.relpath(file, parsed.root.path)
        if not layout.is_in_indexed_folder(path) or not path.endswith(".md") or file.name == "README.md":
            continue
        data = draft.content(file)
        if data is None:
            notes.pop(path, None)
        else:
            notes[path] = parse_note(path, decode_text(data))
    return [notes[path] for path in sorted(notes) if notes[path].entry.lifecycle == "active"]


def _listing_sections(parsed: AriaRoot, notes: list[Note], known: Collection[str]) -> Sections:
    """Return the sections that list notes by tag and by hint. A note keeps the description that it has."""
    under_tags = [listed for listed in parsed.listed_files if listed.row.section in index.TAG_SECTIONS]
    old_rows = {listed.path: listed.row.text for listed in under_tags if listed.exists}
    rows_by_tag: dict[str, list[str]] = {}
    rows_by_hint: dict[str, list[str]] = {}
    untagged = []
    for note in notes:
        row = old_rows.get(note.path, f"- {note.path} — {note.entry.title}")
        _list_under(rows_by_tag, note.entry.tags, row)
        _list_under(rows_by_hint, note.hints, row)
        if not note.entry.tags:
            untagged.append(row)
    others = rows_by_tag.keys() - known
    return {
        index.TAG_INDEX: _subsections(rows_by_tag, rows_by_tag.keys() - others),
        index.OTHER_TAGS: _subsections(rows_by_tag, others),
        index.HINTS: _subsections(rows_by_hint, rows_by_hint.keys()),
        index.UNTAGGED_FILES: untagged,
    }


def _list_under(rows_by_name: dict[str, list[str]], names: Iterable[str], row: str) -> None:
    for name in {name.lower() for name in names}:
        rows_by_name.setdefault(name, []).append(row)


def _subsections(rows_by_name: dict[str, list[str]], names: Iterable[str]) -> list[str]:
    lines = []
    for name in sorted(names):
        lines += [f"### {name}", *rows_by_name[name], ""]
    return lines


def _stale_files(notes: list[Note], months: int, today: date) -> list[str]:
    """Return the lines about the notes that speak of the present and have gone unverified for over `months`."""
    if months <= 0:
        return []
    lines = []
    for note in notes:
        day = note.entry.verified or note.entry.updated
        if note.describes_present and day and day < months_before(today, months):
            age = f"{_whole_months(day, today)} months ago"
            lines += [f"### {note.path}", f"Last updated: {day} ({age}) — threshold: {months} months", ""]
    return lines


def _whole_months(start: date, end: date) -> int:
    months = (end.year - start.year) * 12 + end.month - start.month
    return months - 1 if end.day < start.day else months


def _sections_without_dead_rows(source: Source, exists: Callable[[str], bool]) -> Sections:
    text = source.text
    listed_files = index.listed_files(index.parse_index(layout.INDEX, text), exists)
    dead_lines = {listed.row.line for listed in listed_files if not listed.exists}
    titles = {h.line: h.title for h in outline(text).headings if h.level == 2 and not h.underlined}
    sections: Sections = {_PREAMBLE: []}
    title = _PREAMBLE
    for number, line in enumerate(source.lines, 1):
        title = titles.get(number, title)
        if number not in dead_lines:
            sections.setdefault(title, []).append(line)
    return sections


def _assembled(source: Source, sections: Sections, today: date) -> Source:
    """Return the index with its first line, today's date, the rest of its preamble, and the sections in order."""
    preamble = [line for line in sections[_PREAMBLE] if not line.lower().lstrip("*").startswith("last rebuilt:")]
    titles = sorted((title for title in sections if title != _PREAMBLE), key=_position)
    result = source.splice(1, len(source.lines), _trimmed(preamble[:1]))
    result = result.append(f"Last rebuilt: {today}")
    for block in (preamble[1:], *(sections[title] for title in titles)):
        if lines := _trimmed(block):
            result = result.append(lines)
    return result


def _position(title: str) -> int:
    """Return a section's place in ARIA's order. The person's own sections come last."""
    return _ORDER.index(title) if title in _ORDER else len(_ORDER)


def _trimmed(lines: list[str]) -> list[str]:
    """Return the lines without the blank ones at either end."""
    filled = [position for position, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []
