"""Reading the ideas that wait beside ARIA's backlogs, one to a file."""

import re
from posixpath import basename

from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.ignores import ignores_in_text
from fusty.model import Document, Entry, Shape
from fusty.text import frontmatter
from fusty.text.dates import date_or_none
from fusty.text.source import count_lines


class Idea(Document, frozen=True, kw_only=True, gc=False):
    """An idea's file."""

    project: str = ""
    kind: str = ""  # its `type`, such as feature or bug

    @property
    def entry(self) -> Entry:
        """Its one entry."""
        return self.entries[0]


def parse_idea(path: str, text: str) -> Idea:
    """Parse an idea's file. Titles are unquoted and often hold a colon, so bad YAML is no fault here."""
    fields = frontmatter.split(text).fields
    typed = FieldReader(path, fields)
    name = basename(path).removesuffix(".md")
    entry = Entry(
        path=path,
        line=1,
        end=count_lines(text),
        title=fields.text("title") or re.sub(r"^\d{4}-\d\d-\d\d-", "", name),
        type="idea",
        shape=Shape.FILE,
        name=name,
        tags=fields.list_of("project"),
        created=typed.day("date") or date_or_none(name),
    )
    return Idea(
        path=path,
        role="scratch",
        entries=(entry,),
        problems=tuple(typed.problems),
        ignores=ignores_in_text(text),
        project=fields.text("project"),
        kind=fields.word("type"),
    )
