"""Parsing Pyrite's entries and its `kb.yaml`."""

import re
from posixpath import basename, dirname
from typing import Any

from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.notes import note_document, status_of
from fusty.model import Document, malformed
from fusty.reading.reader import Reader
from fusty.settings.layers import Layer
from fusty.text import frontmatter
from fusty.text.fields import Fields, load
from fusty.text.markdown import Outline, outline

SETTINGS = "kb.yaml"
COLLECTION = "__collection.yaml"
_LONGEST_FRESHNESS_DAYS = 36500


def as_table(value: object) -> dict[str, Any]:
    """Return a YAML value if it is a mapping, and otherwise an empty one."""
    return value if isinstance(value, dict) else {}


def parse_settings(path: str, text: str) -> Fields:
    """Parse `kb.yaml`."""
    return load(text)


def settings_layer(reader: Reader, settings: Fields) -> Layer:
    """Return what `kb.yaml` says as a layer of fusty's settings. Its faults go in `reader.problems`."""
    if fault := settings.error:
        reader.problems.append(malformed(SETTINGS, fault.line, fault.cause, "Correct the YAML."))
    types = {}
    for entry_type, fields in _fields_by_type(settings).items():
        typed = FieldReader(SETTINGS, fields)
        types[entry_type] = _type_settings(typed)
        reader.problems += typed.problems
    typed = FieldReader(SETTINGS, settings)
    limits = typed.limits({"freshness_days": "freshness_days"})
    reader.problems += typed.problems
    return Layer(reader.absolute(SETTINGS), {"types": types, "limits": limits})


def _fields_by_type(settings: Fields) -> dict[str, Fields]:
    """Return what is written about each type of entry, under `types` and under `search_boost`."""
    written = {name: dict(as_table(table)) for name, table in as_table(settings.values.get("types")).items()}
    for name, boost in as_table(settings.values.get("search_boost")).items():
        written.setdefault(name, {})["search_boost"] = boost
    # Only the lines of top-level keys are known.
    types_line = settings.lines.get("types", 1)
    by_type = {}
    for name, values in written.items():
        lines = {key: settings.lines.get(key, types_line) for key in values}
        by_type[name] = Fields(values, lines)
    return by_type


def _type_settings(typed: FieldReader) -> dict[str, object]:
    """Return those of fusty's settings for a type that its fields give."""
    given: dict[str, object] = {}
    if matters := typed.fields.word("freshness_matters"):
        given["freshness_matters"] = matters in ("true", "yes", "on")
    if days := typed.number("freshness_days", low=1, high=_LONGEST_FRESHNESS_DAYS):
        given["freshness_days"] = int(days)
    if boost := typed.number("search_boost", low=0.001, high=1000):
        given["search_boost"] = boost
    return given


def parse_entry(path: str, text: str) -> Document:
    """Parse a Markdown entry or a collection."""
    if path.endswith(COLLECTION):
        return _parse_collection(path, text)
    front = frontmatter.split(text)
    fields = front.fields
    typed = FieldReader(path, fields)
    entry_type = fields.word("type")
    if not front.opening:
        typed.complain("", "it has no front matter, so Pyrite drops it", "Add some, with an id, title and type.")
    elif not entry_type and not fields.error:
        typed.complain("type", "it has no `type`, so Pyrite takes it for a note", "Add `type:`.")
    elif entry_type == "task":
        typed.number("priority")  # only to report one that is no number
    found = outline(front.body, front.body_line, brief=True)
    name = fields.text("id") or _id_from_title(fields.text("title"))
    return note_document(text, found, typed, name=name, entry_type=entry_type or "note", status=status_of(fields))


def _parse_collection(path: str, text: str) -> Document:
    """Parse the YAML file that makes its folder a collection."""
    fields = load(text)
    name = fields.text("id") or f"collection-{basename(dirname(path))}"
    return note_document(text, Outline(), FieldReader(path, fields), name=name, entry_type="collection", status="")


def _id_from_title(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")
