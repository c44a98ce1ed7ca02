"""Pyrite: a knowledge base of typed Markdown entries, described by `kb.yaml`."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname
from typing import Any

from fusty.formats import notes
from fusty.formats.common import FieldReader, malformed
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Root
from fusty.reading.reader import Reader
from fusty.reading.search_folder import SearchFolder
from fusty.settings.layers import Layer
from fusty.text import frontmatter
from fusty.text.frontmatter import Fields, FrontMatter, strings
from fusty.text.markdown import Outline, outline

SETTINGS = "kb.yaml"
_COLLECTION = "__collection.yaml"


class PyriteRoot(ParsedRoot, frozen=True, kw_only=True):
    name: str
    kb: Fields

    def guidance(self, kind: str) -> list[str]:
        """What the knowledge base asks of an entry of this type: guidelines, then the rubric."""
        own = _table(_table(self.kb.values.get("types")).get(kind))
        rubrics = (table.get("evaluation_rubric") for table in (own, self.kb.values))
        items = [item for rubric in rubrics if isinstance(rubric, list) for item in rubric]
        guidelines = own.get("guidelines")
        texts = [*_table(guidelines).values(), guidelines, *(_table(item).get("text", item) for item in items)]
        return [" ".join(text.split()) for text in strings(texts)]


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def find(search: SearchFolder) -> Iterator[Root]:
    return (search.root(folder, "pyrite") for folder, names in search.folders.items() if SETTINGS in names)


def read(reader: Reader) -> ParsedRoot:
    paths = [
        path
        for path in reader.walk("", (".md", _COLLECTION))
        if path.rpartition("/")[2].lower() not in notes.NOT_ENTRIES and "/_templates/" not in f"/{path}"
    ]
    documents = reader.documents(paths, _entry)
    if not reader.root.declared and not reader.exists(SETTINGS):
        reader.report(SETTINGS, "it is missing", "Restore it.", missing=True)
    kb = reader.parse(SETTINGS, _parse_settings) or Fields()
    return PyriteRoot(
        root=reader.root,
        documents=documents,
        counts={"entries": len(documents)},
        layer=_layer(reader, kb),
        name=kb.text("name") or reader.root.path.name,
        kb=kb,
    )


def _parse_settings(path: str, text: str) -> Fields:
    return frontmatter.load(text)


def _layer(reader: Reader, kb: Fields) -> Layer:
    if kb.error:
        reader.problems.append(malformed(SETTINGS, *kb.error, "Correct the YAML."))
    written = {kind: dict(_table(facts)) for kind, facts in _table(kb.values.get("types")).items()}
    for kind, boost in _table(kb.values.get("search_boost")).items():
        written.setdefault(kind, {})["search_boost"] = boost
    types = {}
    for kind, values in written.items():
        lines = {key: kb.lines.get(key) or kb.lines.get("types", 1) for key in values}
        typed = FieldReader(SETTINGS, fields := Fields(values, lines))
        days = typed.number("freshness_days", 1, 36500)
        matters = fields.word("freshness_matters")
        facts = {
            "freshness_matters": matters in ("true", "yes", "on") if matters else None,
            "freshness_days": int(days) if days else None,
            "search_boost": typed.number("search_boost", 0.001, 1000),
        }
        types[kind] = {key: value for key, value in facts.items() if value is not None}
        reader.problems += typed.problems
    typed = FieldReader(SETTINGS, kb)
    limits = typed.limits({"freshness_days": "freshness_days"})
    reader.problems += typed.problems
    return Layer(reader.absolute(SETTINGS), {"types": types, "limits": limits})


def _entry(path: str, text: str) -> Document:
    if path.endswith(_COLLECTION):
        front = FrontMatter(frontmatter.load(text), "")
        name = front.fields.text("id") or f"collection-{basename(dirname(path))}"
        return notes.note(
            text, front, Outline(), FieldReader(path, front.fields), name=name, kind="collection", status=""
        )
    front = frontmatter.split(text)
    fields, typed = front.fields, FieldReader(path, front.fields)
    kind = fields.word("type")
    if not front.opening:
        typed.complain("", "it has no front matter, so Pyrite drops it", "Add some, with an id, title and type.")
    elif not kind and not fields.error:
        typed.complain("type", "it has no `type`, so Pyrite takes it for a note", "Add `type:`.")
    elif kind == "task":
        typed.number("priority")
    name = fields.text("id") or re.sub(r"[^a-z0-9]+", "-", fields.text("title").lower()).strip("-")
    found = outline(front.body, front.body_line, brief=True)
    return notes.note(text, front, found, typed, name=name, kind=kind or "note", status=notes.status_of(fields))
