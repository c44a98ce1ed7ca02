"""One entry per file, described by its front matter. Pyrite and plain Markdown folders share this."""

import re
from collections.abc import Iterator
from posixpath import basename

from fusty.agents import AGENTS
from fusty.formats.parsed_root import ParsedRoot, Trend
from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.mentions import mentions
from fusty.model import Document, Entry, Lifecycle, Link, Mention, Shape, malformed
from fusty.settings.schema import Limits
from fusty.text.fields import Fields, canonical, strings
from fusty.text.frontmatter import FrontMatter
from fusty.text.markdown import Outline
from fusty.text.patterns import lazy
from fusty.text.source import count_lines

DONE = frozenset({"done", "completed", "complete"})
CLOSED = DONE | {"closed", "retired", "wont_do", "wontfix", "cancelled", "canceled", "rejected", "deprecated"}
REPLACED_BY = "superseded_by"
DATED_FILE = lazy(r"\d{4}-\d\d-\d\d|(?:19|20)\d{6}")
_PATH_KEYS = ("path", "paths", "affects_paths")


class NotesRoot(ParsedRoot, frozen=True, kw_only=True):
    """A folder in which each file is one entry."""

    def trends(self, limits: Limits) -> Iterator[Trend]:
        yield Trend(count_name="entries", label="Entries", paths=[document.path for document in self.live_documents()])


def names_of_non_entries() -> frozenset[str]:
    """Return, in lower case, the names of files that describe a folder or instruct an agent, and are no entry in it."""
    instructions = (name.lower() for agent in AGENTS.values() for name in agent.instruction_names)
    return frozenset({"readme.md", *instructions})


def lifecycle_of(fields: Fields, status: str = "") -> Lifecycle:
    written = fields.word("lifecycle") if "lifecycle" in fields.values else ""
    if written == "archived" or (not written and status == "archived"):
        return "archived"
    if written == "superseded" or (not written and (status == "superseded" or fields.values.get(REPLACED_BY))):
        return "superseded"
    return "active"


def reference(text: str, line: int, relation: str = "") -> Link:
    """A link in front matter: an id, a wikilink, a Markdown link or a path."""
    if match := re.search(r"\]\(([^)#]+)", text):
        text = match[1]
    elif text.startswith("[["):
        return Link("id", re.split(r"[|#^\]]", text.lstrip("["))[0].strip(), line, relation)
    return Link("path" if text.endswith(".md") else "id", text, line, relation)


def replacement_link(fields: Fields) -> list[Link]:
    if REPLACED_BY not in fields.values:
        return []
    line = fields.lines[REPLACED_BY]
    named = [text for text in strings(fields.values[REPLACED_BY]) if text.lower() not in ("none", "n/a", "-")]
    return [reference(text, line, REPLACED_BY) for text in named if "://" not in text]


def _front_matter_links(fields: Fields) -> Iterator[Link]:
    for key, value in fields.values.items():
        line = fields.lines[key]
        if key == "links" or key == "references":
            for item in value if type(value) is list else fields.list_of(key):
                if isinstance(item, dict):
                    target = next((item[name] for name in ("target", "to", "id") if item.get(name)), "")
                    relation = canonical(str(item.get("relation") or item.get("type") or ""))
                    if isinstance(target, str) and target:
                        yield Link("id", f"{item['kb']}:{target}" if item.get("kb") else target, line, relation)
                else:
                    yield from (reference(text, line, "listed") for text in strings(item) if "://" not in text)
        elif key != REPLACED_BY and (value[:2] == "[[" if type(value) is str else type(value) is list):
            yield from (reference(text, line, key) for text in strings(value) if text.startswith("[["))
    yield from replacement_link(fields)


def status_of(fields: Fields) -> str:
    metadata = fields.values.get("metadata")
    nested = metadata.get("status") if isinstance(metadata, dict) else None
    return fields.word("status") or (canonical(nested) if isinstance(nested, str) else "")


def note(
    text: str,
    front: FrontMatter,
    found: Outline,
    typed: FieldReader,
    *,
    name: str,
    kind: str,
    status: str,
    strict: bool = True,
    current: bool = False,
) -> Document:
    """`strict` says that the format's own tool needs valid YAML."""
    path, fields = typed.path, front.fields
    if strict and fields.error:
        typed.problems.insert(0, malformed(path, *fields.error, "Correct it; quote any value that holds a colon."))
    lifecycle = lifecycle_of(fields, status)
    entry = Entry(
        path=path,
        line=1,
        end=count_lines(text),
        title=fields.text("title")
        or next((heading.title for heading in found.headings if heading.level == 1), "")
        or basename(path).removesuffix(".md"),
        type=kind,
        shape=Shape.FILE,
        name=name,
        aliases=fields.list_of("aliases"),
        tags=fields.list_of("tags"),
        status=status,
        lifecycle=lifecycle,
        superseded_by=replacement[0].target if (replacement := replacement_link(fields)) else "",
        updated=typed.day("updated_at", "updated", "last_updated", "modified", "last_modified"),
        verified=typed.day("last_verified"),
        importance=typed.number("importance"),
        doubtful=bool(typed.problems or fields.error),
    )
    named: tuple[Mention, ...] = ()
    if lifecycle == "active" and status not in CLOSED:
        declared = [(key, item) for key in _PATH_KEYS if key in fields.values for item in fields.list_of(key)]
        named = (
            *(Mention(item.partition("*")[0], fields.lines[key]) for key, item in declared if item[0] != "*"),
            *mentions(text, found),
        )
    return Document(
        path=path,
        role="note",
        entries=(entry,),
        links=(*_front_matter_links(fields), *found.links),
        mentions=named,
        problems=tuple(typed.problems),
        ignores=ignores(found) if found.comment_texts else (),
        describes_present=current,
    )
