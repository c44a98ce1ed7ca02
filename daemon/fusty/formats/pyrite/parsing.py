"""Parsing Pyrite's entries and its `kb.yaml`."""

import re
from posixpath import basename, dirname
from typing import Any

from fusty.formats.shared import notes
from fusty.formats.shared.field_reader import FieldReader
from fusty.model import Document, malformed
from fusty.reading.reader import Reader
from fusty.settings.layers import Layer
from fusty.text import frontmatter
from fusty.text.fields import Fields, load
from fusty.text.frontmatter import FrontMatter
from fusty.text.markdown import Outline, outline

SETTINGS = "kb.yaml"
COLLECTION = "__collection.yaml"


def as_table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def parse_settings(path: str, text: str) -> Fields:
    return load(text)


def settings_layer(reader: Reader, kb: Fields) -> Layer:
    if kb.error:
        reader.problems.append(malformed(SETTINGS, *kb.error, "Correct the YAML."))
    written = {kind: dict(as_table(facts)) for kind, facts in as_table(kb.values.get("types")).items()}
    for kind, boost in as_table(kb.values.get("search_boost")).items():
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


def parse_entry(path: str, text: str) -> Document:
    if path.endswith(COLLECTION):
        front = FrontMatter(load(text), "")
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
