"""What a backlog entry or a memory says, apart from the heading and the labels of the template that it was filed in."""

import re
from typing import get_args

from msgspec import Struct

from fusty.formats.aria.backlogs import names_in
from fusty.formats.entry_ref import EntryRef
from fusty.operations.plans import MemoryType
from fusty.text import frontmatter
from fusty.text.markdown import atx_heading, item_text
from fusty.text.words import shorten, slug

# A bold label such as `**Why:**` or `- **Why**:`, or one of the template's own without the bold.
LABEL = re.compile(
    r"^(?:[-*] +)?(?:\*\*(?P<bold>[^*:\n]{1,40})(?::\*\*|\*\*:)"
    r"|(?P<plain>Content|Source|Decision|Why|How to apply|Alternatives considered|Proposal|Motivation):)[ \t]*",
    re.MULTILINE,
)
_MEMORY_TYPES: dict[str, MemoryType] = {name: name for name in get_args(MemoryType)}
_NO_PROJECT = ("cross", "cross-project", "no-project", "intake")
_PROJECT_NAME = re.compile(r"\S+(?: \S+)?")
_SAYS_NOTHING = re.compile(r"Imported from |\[?\d{4}-\d\d-\d\d\]?$")  # as a title
_SENTENCE_END = re.compile(r"\.(?: |$)")
_TITLE_WIDTH = 80


class FiledText(Struct, frozen=True):
    """An entry's title and body, and what its heading or front matter says of it."""

    title: str
    body: str
    projects: tuple[str, ...] = ()
    memory_type: MemoryType | None = None

    @property
    def content(self) -> str:
        """Its body without the label `Content`, which says nothing outside a backlog."""
        return LABEL.sub(lambda label: "" if name_of(label) == "content" else label[0], self.body).strip()

    @property
    def subject(self) -> str:
        """The words of its body that say what it is about: neither the labels, nor where it was heard."""
        lines = [line for line in self.body.split("\n") if not _has_label(line, "source")]
        return LABEL.sub("", "\n".join(lines))


def name_of(label: re.Match[str]) -> str:
    """Return the name in a match of `LABEL`, in lower case."""
    return (label["bold"] or label["plain"]).strip().lower()


def _has_label(line: str, name: str) -> bool:
    label = LABEL.match(line)
    return label is not None and name_of(label) == name


def read(item: EntryRef) -> FiledText:
    """Return the text of a backlog entry, an idea, a memory or a note."""
    if item.document.role == "scratch" and not item.entry.is_file:
        return parse(item.text())
    front = frontmatter.split(item.text())
    body = front.body.strip()
    if item.document.role == "scratch":
        return FiledText(item.entry.title, body, projects=item.entry.tags)
    memory_type = _MEMORY_TYPES.get(item.entry.type)
    top, _, below = body.partition("\n")
    heading = atx_heading(top, 1)
    if heading and heading.level == 1:
        return FiledText(heading.title, below.strip(), memory_type=memory_type)
    return FiledText(item.entry.title, body, memory_type=memory_type)


def parse(text: str) -> FiledText:
    """Parse a backlog entry, whose heading is `DATE — PROJECTS — TITLE`, with a memory's type in any middle slot."""
    top, _, below = text.partition("\n")
    heading = atx_heading(top, 1)
    slots = (heading.title if heading else top).split(" — ")
    if len(slots) > 1 and re.match(r"\[?\d{4}[-/]", slots[0]):
        del slots[0]
    projects: tuple[str, ...] = ()
    memory_type = None
    while len(slots) > 1:
        names = names_in(slots[0])
        if named_type := _MEMORY_TYPES.get(slots[0].strip("[]").lower().removeprefix("type: ")):
            memory_type = named_type
        elif not projects and all(map(_PROJECT_NAME.fullmatch, names)):
            projects = names
        else:
            break  # the title has a dash of its own
        del slots[0]
    title = " — ".join(slots)
    body = below.strip().removesuffix("\n---").strip()
    return FiledText(title, body, projects, memory_type)


def lasting_title(text: FiledText) -> str:
    """Return an entry's title, or its first sentence where the title only says when or how it was filed."""
    line = first_line(text.body)
    if not line or not _SAYS_NOTHING.match(text.title):
        return text.title
    return shorten(_SENTENCE_END.split(line)[0], _TITLE_WIDTH)


def real_projects(text: FiledText) -> list[str]:
    """Return the projects that an entry names, less the words that stand for none in particular."""
    return [name for name in text.projects if name.lower() not in _NO_PROJECT]


def tags_of(item: EntryRef) -> list[str]:
    """Return the tags that a note made from an entry starts with: a backlog entry's projects, or a memory's own."""
    names = real_projects(read(item)) if item.document.role == "scratch" else item.entry.tags
    return [tag for name in names if (tag := slug(name, fallback=""))]


def first_line(body: str) -> str:
    """Return the first line of prose without its bullet or label, or "" if there is none."""
    lines = (item_text(LABEL.sub("", line)) for line in body.split("\n") if not line.startswith("#"))
    return next(filter(None, lines), "")
