"""Rebuilding ARIA's index.md. Sections that take judgement are kept as they are, less their dead rows."""

import os
from collections.abc import Collection, Iterator
from datetime import date

from fusty.edits.draft import Draft
from fusty.formats.aria import layout
from fusty.formats.aria.index import TAG_SECTIONS, known_tags, listed_files, parse_index
from fusty.formats.aria.notes import Note, parse_note
from fusty.formats.aria.root import AriaRoot
from fusty.settings.schema import Limits
from fusty.text.dates import months_before
from fusty.text.markdown import outline
from fusty.text.source import Source, decode_text

_HINTS, _STALE, _UNTAGGED, _KNOWN = "Semantic Hints Index", "Stale Files", "Untagged Files", "Known Tags"
_ORDER = (
    *("Projects", _KNOWN, *TAG_SECTIONS, _HINTS, "Team-Shared Tag Index", "Review Index", _STALE, _UNTAGGED),
    *("Entities", "Skill Connections", "Cross-Project Promotion Candidates"),
)


def _notes(draft: Draft, parsed: AriaRoot) -> list[Note]:
    """As the plan would leave them."""
    notes = {note.path: note for note in parsed.notes}
    for file in draft.paths:
        path = os.path.relpath(file, parsed.root.path)
        if (
            path.startswith(tuple(f"{folder}/" for folder in layout.INDEXED))
            and path.endswith(".md")
            and file.name != "README.md"
        ):
            notes.pop(path, None)
            if (data := draft.content(file)) is not None:
                notes[path] = parse_note(path, decode_text(data))
    return [note for _, note in sorted(notes.items()) if note.entries[0].lifecycle == "active"]


def _grouped(groups: dict[str, list[str]]) -> list[str]:
    return [line for name in sorted(groups) for line in (f"### {name}", *groups[name], "")]


def _computed(
    parsed: AriaRoot, limits: Limits, notes: list[Note], known: Collection[str], today: date
) -> dict[str, list[str]]:
    described = {f.path: f.row.text for f in parsed.listed_files if f.exists and f.row.section in TAG_SECTIONS}
    tags: dict[str, list[str]] = {}
    hints: dict[str, list[str]] = {}
    stale, untagged = list[str](), []
    months = limits.knowledge_months
    for note in notes:
        entry = note.entries[0]
        row = described.get(note.path, f"- {note.path} — {entry.title}")
        for index, names in ((tags, entry.tags), (hints, note.hints)):
            for name in dict.fromkeys(map(str.lower, names)):
                index.setdefault(name, []).append(row)
        if not entry.tags:
            untagged.append(row)
        if (
            note.describes_present
            and months > 0
            and (day := entry.verified or entry.updated)
            and day < months_before(today, months)
        ):
            age = (today.year - day.year) * 12 + today.month - day.month - (today.day < day.day)
            stale += [f"### {note.path}", f"Last updated: {day} ({age} months ago) — threshold: {months} months", ""]
    return {
        TAG_SECTIONS[0]: _grouped({tag: rows for tag, rows in tags.items() if tag in known or not known}),
        TAG_SECTIONS[1]: _grouped({tag: rows for tag, rows in tags.items() if tag not in known and known}),
        _HINTS: _grouped(hints),
        _STALE: stale,
        _UNTAGGED: untagged,
    }


def reindex(draft: Draft, parsed: AriaRoot, limits: Limits, today: date, newly_known: Collection[str] = ()) -> None:
    path, notes = draft.within(parsed.root, layout.INDEX), _notes(draft, parsed)
    if not notes and not parsed.index:
        return
    added = [tag for tag in newly_known if tag.lower() not in known_tags(parsed.index)]
    computed = _computed(parsed, limits, notes, known_tags(parsed.index) | set(map(str.lower, added)), today)
    if not draft.exists(path):
        draft.append(path, "# Knowledge Index")

    def there(name: str) -> bool:
        return not name.isprintable() or draft.exists(parsed.root.absolute(name))

    def rebuilt(source: Source) -> Source:
        dead = {f.row.line for f in listed_files(parse_index(layout.INDEX, source.text), there) if not f.exists}
        sections = dict(_sections(source, dead))
        head = [line for line in sections.pop("") if not line.lower().lstrip("*").startswith("last rebuilt:")]
        sections |= {name: [f"## {name}", "", *rows] if rows else [] for name, rows in computed.items()}
        if added:
            sections[_KNOWN] = [*_trimmed(sections.get(_KNOWN) or [f"## {_KNOWN}"]), "", ", ".join(added)]
        result = source.splice(1, len(source.lines), _trimmed(head[:1])).append(f"Last rebuilt: {today}")
        names = sorted(sections, key=lambda name: _ORDER.index(name) if name in _ORDER else len(_ORDER))
        for lines in filter(None, map(_trimmed, (head[1:], *map(sections.__getitem__, names)))):
            result = result.append(lines)
        return result

    draft.rewrite(path, rebuilt)


def _trimmed(lines: list[str]) -> list[str]:
    filled = [at for at, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _sections(source: Source, dead: Collection[int]) -> Iterator[tuple[str, list[str]]]:
    starts = {h.line: h.title for h in outline(source.text).headings if h.level == 2 and not h.underlined}
    sections: dict[str, list[str]] = {"": []}
    name = ""
    for number, line in enumerate(source.lines, 1):
        name = starts.get(number, name)
        if number not in dead:
            sections.setdefault(name, []).append(line)
    yield from sections.items()
