"""Merging entries that are sections or bullets of one file, and heading the new one as the file heads the others."""

import re
import textwrap
from datetime import date
from functools import partial

from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats.editor import Editor, MergedEntry
from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared.contents_links import with_links_to
from fusty.formats.shared.section_edits import cut_for
from fusty.model import Shape
from fusty.text.markdown import atx_heading, item_text, outline
from fusty.text.patterns import lazy
from fusty.text.title_frames import Frame, are_numbered, frame_of

_TITLES_THAT_SHOW_A_STYLE = 50
_BULLET = lazy(r"\s*(?:[-*+]|\d+[.)])\s+")
_DEFINITION = lazy(r"^ {0,3}(\[[^]\n]+\]):[ \t]+\S.*$", re.MULTILINE)


def archive_of_merges(stem: str, today: date) -> str:
    """Return the path in the root of today's archive of merged entries."""
    return f"archive/{stem}-consolidated-{today}.md"


def newest(merged: MergedEntry) -> EntryRef:
    """Return the member with the latest date, or else the first. In its place, a file's dates stay in order."""
    return max(merged.members, key=lambda item: item.entry.created or date.min)


def frame_of_entry(item: EntryRef) -> Frame:
    """Return the parts of an entry's heading or, for a bullet, of its first line."""
    text = _heading_of(item.text())
    numbered = are_numbered([entry.title for entry in item.document.entries[:_TITLES_THAT_SHOW_A_STYLE]])
    return frame_of(item_text(text) if item.entry.shape is Shape.BULLET else text, numbered=numbered)


def text_like(model: EntryRef, merged: MergedEntry) -> str:
    """Return the merged entry with the level, bullet, number and date of one of its members."""
    if model.entry.shape is Shape.BULLET:
        return _bullet_text(model, merged) + _gap(model)
    first_line, _, rest = model.text().partition("\n")
    second_line = rest.partition("\n")[0].strip()
    title = frame_of_entry(model).around(merged.title)
    if heading := atx_heading(first_line, 1):
        return section_text(f"{'#' * heading.level} {title}", merged, is_tight=bool(second_line))
    underline = second_line[0] * len(title)
    return section_text(f"{title}\n{underline}", merged)


def section_text(heading: str, merged: MergedEntry, *, is_tight: bool = False) -> str:
    """Return the merged entry as a section under this heading. If `is_tight`, no blank line follows that."""
    level = outline(heading).headings[0].level
    if any(found.level <= level and not found.underlined for found in outline(merged.body).headings):
        raise UsageError("the text has a top-level heading, which would start another entry", "Use bold text instead.")
    is_ruled = any(item.text().rstrip().endswith("\n---") for item in merged.members)
    blocks = [_origin(merged), merged.body, _needed_definitions(merged), "---" if is_ruled else ""]
    return heading + ("\n" if is_tight else "\n\n") + "".join(f"{block}\n\n" for block in blocks if block)


def put_in_place(editor: Editor, draft: Draft, merged: MergedEntry, text: str, at: int, today: date) -> None:
    """Insert the merged entry above line `at`, and move the originals to the archive under its title."""
    first = merged.members[0]
    path, _ = draft.open(first.root, first.document)
    draft.replace_lines(path, at, at - 1, text)
    if first.entry.shape is Shape.SECTION:
        headings = [_heading_of(item.text()) for item in merged.members]
        draft.rewrite(path, partial(with_links_to, _heading_of(text), merged.title, headings))
    archive = draft.within(first.root, editor.merge_archive(first, today))
    header = (
        f"# Archived {first.entry.type.title()}s (consolidated {today})\n\n"
        f"Originals replaced by consolidated entries in {first.entry.path}."
    )
    for item in merged.members:
        block = cut_for(editor, draft, item, archive)
        if item is first:
            block = block.insert_block(1, f"## Group: {merged.title}")
        draft.append(archive, block, header)


def _heading_of(section: str) -> str:
    first_line = section.partition("\n")[0]
    heading = atx_heading(first_line, 1)
    return heading.title if heading else first_line


def _origin(merged: MergedEntry) -> str:
    """Return the line that says how many entries were merged, of which days, and with which numbers."""
    days = sorted({item.entry.created for item in merged.members if item.entry.created})
    frames = [frame_of_entry(item) for item in merged.members]
    details = [frame.number for frame in frames if frame.number]
    if days:
        details.append(f"{days[0]} to {days[-1]}" if len(days) > 1 else str(days[0]))
    texts = "\n".join(item.text() for item in merged.members)
    label = "**Consolidated from:**" if texts.count(":**") > texts.count("**:") else "**Consolidated from**:"
    return f"{label} {len(merged.members)} entries" + (f" ({', '.join(details)})" if details else "")


def _bullet_text(model: EntryRef, merged: MergedEntry) -> str:
    """Return a bullet with the text below its title. A draft of one point needs no title."""
    bullet = _BULLET.match(model.text())
    marker = bullet[0] if bullet else "- "
    lines = merged.body.split("\n")
    if merged.is_draft and len(outline(merged.body).items) == 1:
        first_line, *below = (line[len("- ") :] for line in lines)
    else:
        first_line = _bullet_title(frame_of_entry(model), merged.title)
        sign = marker.strip() if marker.strip() in ("*", "+") else "-"
        below = [re.sub("^- ", f"{sign} ", line) for line in lines] if merged.is_draft else lines
    return f"{marker}{first_line}\n" + textwrap.indent("".join(f"{line}\n" for line in below), " " * len(marker))


def _bullet_title(frame: Frame, title: str) -> str:
    """Return a bullet's first line, in bold if its model starts in bold."""
    if frame.before.count("**") % 2:
        return f"{frame.before}{title}**"
    return f"{frame.before}**{title}**" if frame.title.startswith("**") else f"{frame.before}{title}"


def _gap(model: EntryRef) -> str:
    """Return the blank line that goes when a bullet is cut, which is so if it has one above and below."""
    lines = model.file_lines()
    entry = model.entry
    has_gap_above = entry.line == 1 or not lines[entry.line - 2].strip()
    has_gap_below = entry.end + 1 < len(lines) and not lines[entry.end].strip()
    return "\n" if has_gap_above and has_gap_below else ""


def _needed_definitions(merged: MergedEntry) -> str:
    """Return the originals' link definitions that the new text lacks, and that it or the rest of the file uses."""
    found = [definition for item in merged.members for definition in _DEFINITION.finditer(item.text())]
    if not found:
        return ""
    remaining = "\n".join(merged.members[0].file_lines())
    for item in merged.members:
        remaining = remaining.replace(item.text(), "")
    remaining = f"{remaining}\n{merged.body}".lower()
    needed = (each[0] for each in found if each[1].lower() in remaining and f"{each[1].lower()}:" not in remaining)
    return "\n".join(dict.fromkeys(needed))
