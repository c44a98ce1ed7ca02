"""Reading the files in ARIA's archive."""

from posixpath import basename

from fusty.formats.aria import layout
from fusty.formats.aria.layout import Pointer
from fusty.formats.shared.sections import Parents, sections
from fusty.model import Document, Entry, Shape
from fusty.text import frontmatter
from fusty.text.dates import date_or_none
from fusty.text.fields import Fields
from fusty.text.markdown import Heading, outline
from fusty.text.source import count_lines

# The keys that say something took its place, spelt as `Fields` has them.
_REPLACEMENT_KEYS = tuple(
    pointer.replace("-", "_")
    for pointer in (Pointer.BUNDLED_INTO, Pointer.DEMOTED_TO, Pointer.RECLASSIFIED_TO, Pointer.SUPERSEDED_BY)
)


def parse_archived(path: str, text: str) -> Document:
    """Parse a file of the archive: a record, some cleared backlog entries, or a whole note or idea."""
    name = basename(path)
    if name in (layout.MANIFEST, layout.LEDGER):
        return Document(path=path, role="other", is_archive=True)
    front = frontmatter.split(text)
    headings = outline(front.body, front.body_line).headings
    if name.startswith(layout.CLEARED_PREFIX):
        return Document(path=path, role="entries", entries=_cleared_entries(path, text, headings), is_archive=True)
    return Document(path=path, role="note", entries=(_whole_file(path, text, front.fields, headings),), is_archive=True)


def _cleared_entries(path: str, text: str, headings: list[Heading]) -> tuple[Entry, ...]:
    marked = [heading for heading in headings if not heading.underlined]
    starts = [heading for heading in marked if heading.level in (2, 3) or date_or_none(heading.title)]
    # Dated entries are appended at whatever level they had, so none stands under another.
    parents = Parents(heading for heading in marked if heading.level <= 2 and not date_or_none(heading.title))
    return tuple(
        Entry(
            path=path,
            line=section.line,
            end=section.end,
            title=section.title.rpartition(" — ")[2],
            type=layout.cleared_from(basename(path)).removesuffix("s"),
            key=section.key,
            shape=Shape.SECTION,
            parent=section.parent,
            lifecycle="archived",
            created=date_or_none(section.title),
        )
        for section in sections(starts, text.split("\n"), parents=parents)
    )


def _whole_file(path: str, text: str, fields: Fields, headings: list[Heading]) -> Entry:
    name = basename(path).removesuffix(".md")
    replaced_by = next((value for key in _REPLACEMENT_KEYS if (value := fields.text(key))), "")
    return Entry(
        path=path,
        line=1,
        end=count_lines(text),
        title=fields.text("title") or (headings[0].title if headings else name),
        type="idea" if "project" in fields.values else "note",
        shape=Shape.FILE,
        name=name,
        tags=fields.list_of("tags"),
        lifecycle="superseded" if replaced_by else "archived",
        superseded_by=replaced_by,
    )
