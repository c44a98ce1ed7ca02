"""ARIA's settings file. It looks like YAML, but ARIA matches lines, and so does this."""

import codecs
import os
import re
from pathlib import Path

from msgspec import Struct

from fusty.formats.shared.field_reader import FieldReader
from fusty.model import Problem, Root, malformed
from fusty.reading.cache import ScanCache
from fusty.reading.reader import Reader, Surroundings
from fusty.settings.layers import Layer
from fusty.system.locations import Locations, resolved
from fusty.text.fields import Fields, split_list, unquote
from fusty.text.source import decode_text

VARIABLES = ("KT_CONFIG", "ARIA_KNOWLEDGE_CONFIG")  # each may name the settings file
_NAME = "aria-knowledge.local.md"
_LIMITS = {
    "audit_trigger_threshold": "audit_backlog",
    "audit_cadence_knowledge": "audit_days",
    "audit_cadence_config": "config_audit_days",
    "ideas_staleness_threshold_days": "idea_days",
    "staleness_threshold_months": "knowledge_months",
}
_REMEDY = "fusty has read it, but ARIA's own hook cannot."


class AriaConfig(Struct, frozen=True):
    path: Path
    folder: Path | None
    fields: Fields
    layer: Layer
    problems: tuple[Problem, ...]

    def pairs(self, key: str) -> dict[str, str]:
        parts = (item.partition(":") for item in split_list(self.fields.text(key)))
        return {tag.strip(): value.strip() for tag, _, value in parts}

    def number(self, key: str, default: int) -> int:
        return int(FieldReader("", self.fields).number(key) or default)

    @property
    def projects(self) -> dict[str, str]:
        return self.pairs("projects_list") if self.fields.word("projects_enabled") == "true" else {}


def load(locations: Locations, cache: ScanCache, surroundings: Surroundings) -> AriaConfig | None:
    reader = Reader(Root(locations.home, "aria", locations.home, None), cache, surroundings)
    named = [locations.environ.get(variable, "") for variable in VARIABLES]
    usual = [f"{folder}/{_NAME}" for folder in (".claude", ".codex", ".gemini/antigravity")]
    for path in filter(None, named + usual):
        if reader.exists(path):
            data = reader.read(path)
            absolute = Path(reader.absolute(path))
            if data is None:
                return AriaConfig(absolute, None, Fields(), Layer(str(absolute)), tuple(reader.problems))
            return _parse(absolute, data, locations)
    return None


def for_root(reader: Reader) -> AriaConfig | None:
    """The person's ARIA settings, if they are about this folder."""
    locations = reader.surroundings.locations
    config = load(locations, reader.cache, reader.surroundings) if locations else None
    if config is None or config.folder != resolved(reader.root.path):
        return None
    reader.problems += config.problems
    return config


def _parse(path: Path, data: bytes, locations: Locations) -> AriaConfig:
    fields, quirks, fences = Fields(), list[tuple[int, str]](), 0
    if b"\r\n" in data or data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        quirks.append((1, "it is saved with CRLF line ends or a byte-order mark"))
    for number, line in enumerate(decode_text(data).split("\n"), 1):
        fences += line.strip() == "---"
        if fences > 1:
            break
        if not (match := re.match(r"(\w+):[ \t]*(.*)", line)):
            continue
        key, value = match[1].lower(), unquote(match[2])
        if key in _LIMITS or key == "knowledge_folder":
            if key in fields.values:
                quirks.append((number, f"`{key}` appears twice"))
            elif value != match[2]:
                quirks.append((number, f"`{key}` has quotes, a comment or a trailing space"))
            elif value.startswith("~"):
                quirks.append((number, f"`{key}` starts with ~"))
        fields.values[key], fields.lines[key] = value, number
    typed = FieldReader(str(path), fields)
    layer = Layer(str(path), {"limits": typed.limits(_LIMITS)}, trusted=True)
    folder = locations.expand(fields.text("knowledge_folder"))
    usable = os.path.isabs(folder) and "\0" not in str(folder)
    if not usable:
        typed.complain("knowledge_folder", "`knowledge_folder` is not an absolute path", "Set it to one.")
    problems = (*typed.problems, *(malformed(str(path), line, cause, _REMEDY) for line, cause in quirks))
    return AriaConfig(path, resolved(folder) if usable else None, fields, layer, problems)
