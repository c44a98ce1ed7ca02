"""One entry per file, described by its front matter. Pyrite and plain Markdown folders share this."""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import Any

from fusty.agents import AGENTS
from fusty.formats.parsed_root import ParsedRoot, Trend
from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.mentions import mentions
from fusty.model import Document, Entry, Lifecycle, Link, Mention, Shape, malformed
from fusty.settings.schema import Limits
from fusty.text.fields import Fields, canonical, strings
from fusty.text.markdown import Outline
from fusty.text.patterns import lazy
from fusty.text.source import count_lines

DONE = frozenset({"done", "completed", "complete"})
CLOSED = DONE | {"closed", "retired", "wont_do", "wontfix", "cancelled", "canceled", "rejected", "deprecated"}
REPLACED_BY = "superseded_by"
DATED_FILE = lazy(r"\d{4}-\d\d-\d\d|(?:19|20)\d{6}")
_PATH_KEYS = ("path", "paths", "affects_paths")
_LINK_KEYS = ("links", "references")
_UPDATED_KEYS = ("updated_at", "updated", "last_updated", "modified", "last_modified")
_WORDS_FOR_NOTHING = ("none", "n/a", "-")


class NotesRoot(ParsedRoot, frozen=True, kw_only=True):
    """A folder in which each file is one entry."""

    def trends(self, limits: Limits) -> Iterator[Trend]:
        yield Trend(count_name="entries", label="Entries", paths=[document.path for document in self.live_documents()])


def names_of_non_entries() -> frozenset[str]:
    """Return, in lower case, the names of files that describe a folder or instruct an agent, and are no entry in it."""
    instructions = (name.lower() for agent in AGENTS.values() for name in agent.instruction_names)
    return frozenset({"readme.md", *instructions})


def note_document(
    text: str,
    found: Outline,
    typed: FieldReader,
    *,
    name: str,
    entry_type: str,
    status: str,
    strict: bool = True,
    describes_present: bool = False,
) -> Document:
    """Return the document of a file that is one entry, given its outline and the reader of its front matter.

    `strict` says that the format's own tool needs valid YAML.
    """
    fields = typed.fields
    if strict and (fault := fields.error):
        remedy = "Correct it; quote any value that holds a colon."
        typed.problems.insert(0, malformed(typed.path, fault.line, fault.cause, remedy))
    replacements = replacement_link(fields)
    updated = typed.day(*_UPDATED_KEYS)
    verified = typed.day("last_verified")
    importance = typed.number("importance")
    entry = Entry(
        path=typed.path,
        line=1,
        end=count_lines(text),
        title=fields.text("title") or found.title() or basename(typed.path).removesuffix(".md"),
        type=entry_type,
        shape=Shape.FILE,
        name=name,
        aliases=fields.list_of("aliases"),
        tags=fields.list_of("tags"),
        status=status,
        lifecycle=lifecycle_of(fields, status),
        superseded_by=replacements[0].target if replacements else "",
        updated=updated,
        verified=verified,
        importance=importance,
        doubtful=bool(typed.problems or fields.error),
    )
    is_open = entry.lifecycle == "active" and status not in CLOSED
    return Document(
        path=typed.path,
        role="note",
        entries=(entry,),
        links=(*_front_matter_links(fields), *replacements, *found.links),
        mentions=(*_declared_paths(fields), *mentions(text, found)) if is_open else (),
        problems=tuple(typed.problems),
        ignores=ignores(found),
        date_orders=typed.date_orders(),
        describes_present=describes_present,
    )


def status_of(fields: Fields) -> str:
    """Return the status that is given at the top of the front matter, or else under `metadata`."""
    if status := fields.word("status"):
        return status
    metadata = fields.values.get("metadata")
    nested = metadata.get("status") if isinstance(metadata, dict) else None
    return canonical(nested) if isinstance(nested, str) else ""


def lifecycle_of(fields: Fields, status: str = "") -> Lifecycle:
    """Return what `lifecycle` says or, if it is not given, what the status or a replacement implies."""
    written = fields.word("lifecycle") if "lifecycle" in fields.values else ""
    word = written or status
    if word == "archived":
        return "archived"
    if word == "superseded" or (not written and fields.values.get(REPLACED_BY)):
        return "superseded"
    return "active"


def reference(text: str, line: int, relation: str = "") -> Link:
    """Return the link for a value in front matter: an id, a wikilink, a Markdown link or a path."""
    if markdown_link := re.search(r"\]\(([^)#]+)", text):
        text = markdown_link[1]
    elif text.startswith("[["):
        target = re.split(r"[|#^\]]", text.lstrip("["))[0].strip()
        return Link("id", target, line, relation)
    return Link("path" if text.endswith(".md") else "id", text, line, relation)


def replacement_link(fields: Fields) -> list[Link]:
    """Return a link to each entry that `superseded_by` names, leaving out web addresses."""
    if REPLACED_BY not in fields.values:
        return []
    line = fields.lines[REPLACED_BY]
    named = [text for text in strings(fields.values[REPLACED_BY]) if text.lower() not in _WORDS_FOR_NOTHING]
    return [reference(text, line, REPLACED_BY) for text in named if "://" not in text]


def _declared_paths(fields: Fields) -> list[Mention]:
    """Return the paths that the front matter says the entry is about. Of a glob, that is the part before any `*`."""
    declared = []
    for key in _PATH_KEYS:
        for pattern in fields.list_of(key):
            if path := pattern.partition("*")[0]:
                declared.append(Mention(path, fields.lines[key], is_declared=True))
    return declared


def _front_matter_links(fields: Fields) -> list[Link]:
    """Return the links in the lists that are meant for them, and the wikilinks under any key but `superseded_by`."""
    links: list[Link] = []
    for key, value in fields.values.items():
        if key in _LINK_KEYS:
            for item in value if type(value) is list else fields.list_of(key):
                links += _listed_links(item, fields.lines[key])
            continue
        may_hold_wikilinks = value.startswith("[[") if type(value) is str else type(value) is list
        if may_hold_wikilinks and key != REPLACED_BY:
            links += [reference(text, fields.lines[key], key) for text in strings(value) if text.startswith("[[")]
    return links


def _listed_links(item: Any, line: int) -> list[Link]:
    """Return the links in one item of a list of links: plain references, or a table with a target and a relation."""
    if not isinstance(item, dict):
        return [reference(text, line, "listed") for text in strings(item) if "://" not in text]
    target = item.get("target") or item.get("to") or item.get("id")
    if not target or not isinstance(target, str):
        return []
    if knowledge_base := item.get("kb"):
        target = f"{knowledge_base}:{target}"
    relation = item.get("relation") or item.get("type") or ""
    return [Link("id", target, line, canonical(str(relation)))]
