"""ARIA's settings file. It looks like YAML, but ARIA matches lines, and so does this."""

import codecs
import os
import re
from collections.abc import Iterator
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
# fusty's name for each of ARIA's limits.
_LIMITS = {
    "audit_trigger_threshold": "audit_backlog",
    "audit_cadence_knowledge": "audit_days",
    "audit_cadence_config": "config_audit_days",
    "ideas_staleness_threshold_days": "idea_days",
    "staleness_threshold_months": "knowledge_months",
}
_AGENT_FOLDERS = (".claude", ".codex", ".gemini/antigravity")
_FOLDER_KEY = "knowledge_folder"
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_QUIRK_REMEDY = "fusty has read it, but ARIA's own hook cannot."


class AriaConfig(Struct, frozen=True, kw_only=True):
    """The person's ARIA settings."""

    path: Path
    folder: Path | None  # the ARIA folder that they are about, if they name a usable one
    fields: Fields
    layer: Layer  # their limits, as fusty's settings
    problems: tuple[Problem, ...]

    def pairs(self, key: str) -> dict[str, str]:
        """Return a setting that is written as `name:value, name:value`."""
        parts = (item.partition(":") for item in split_list(self.fields.text(key)))
        return {name.strip(): value.strip() for name, _, value in parts}

    def number(self, key: str, default: int) -> int:
        """Return a setting's number, or the default if it is absent, unreadable or 0."""
        return int(FieldReader("", self.fields).number(key) or default)

    @property
    def projects(self) -> dict[str, str]:
        """The folder of each project, by its tag. It is empty unless projects are switched on."""
        return self.pairs("projects_list") if self.fields.word("projects_enabled") == "true" else {}


class _Setting(Struct, frozen=True):
    """One `key: value` line."""

    key: str
    written: str
    value: str  # without quotes or a comment
    line: int


def load(locations: Locations, cache: ScanCache, surroundings: Surroundings) -> AriaConfig | None:
    """Return the settings that a variable names, or else the first that an agent's folder has."""
    home = Root(locations.home, "aria", project=locations.home, boundary=None)
    reader = Reader(home, cache, surroundings)
    named = [path for variable in VARIABLES if (path := locations.environ.get(variable))]
    usual = [f"{folder}/{_NAME}" for folder in _AGENT_FOLDERS]
    path = next(filter(reader.exists, named + usual), None)
    if path is None:
        return None
    data = reader.read(path)
    file = Path(reader.absolute(path))
    if data is None:
        problems = tuple(reader.problems)
        return AriaConfig(path=file, folder=None, fields=Fields(), layer=Layer(str(file)), problems=problems)
    return _parse(file, data, locations)


def for_root(reader: Reader) -> AriaConfig | None:
    """Return the person's ARIA settings if they are about the reader's folder, and give the reader their problems."""
    locations = reader.surroundings.locations
    config = load(locations, reader.cache, reader.surroundings) if locations else None
    if config is None or config.folder != resolved(reader.root.path):
        return None
    reader.problems += config.problems
    return config


def _parse(file: Path, data: bytes, locations: Locations) -> AriaConfig:
    source = str(file)
    fields = Fields()
    quirks = []
    if b"\r\n" in data or data.startswith(_BYTE_ORDER_MARKS):
        quirks.append(malformed(source, 1, "it is saved with CRLF line ends or a byte-order mark", _QUIRK_REMEDY))
    for setting in _settings(decode_text(data)):
        if cause := _quirk_of(setting, earlier=fields):
            quirks.append(malformed(source, setting.line, cause, _QUIRK_REMEDY))
        fields.values[setting.key] = setting.value
        fields.lines[setting.key] = setting.line
    typed = FieldReader(source, fields)
    layer = Layer(source, {"limits": typed.limits(_LIMITS)}, trusted=True)
    folder = _knowledge_folder(typed, locations)
    return AriaConfig(path=file, folder=folder, fields=fields, layer=layer, problems=(*typed.problems, *quirks))


def _settings(text: str) -> Iterator[_Setting]:
    """Return the settings above the second `---` line."""
    rules_seen = 0
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() == "---":
            rules_seen += 1
        if rules_seen > 1:
            return
        if match := re.match(r"(\w+):[ \t]*(.*)", line):
            yield _Setting(key=match[1].lower(), written=match[2], value=unquote(match[2]), line=number)


def _quirk_of(setting: _Setting, earlier: Fields) -> str | None:
    """Return why ARIA's own hook would misread a setting that it needs, if it would."""
    key = setting.key
    if key not in _LIMITS and key != _FOLDER_KEY:
        return None
    if key in earlier.values:
        return f"`{key}` appears twice"
    if setting.value != setting.written:
        return f"`{key}` has quotes, a comment or a trailing space"
    if setting.value.startswith("~"):
        return f"`{key}` starts with ~"
    return None


def _knowledge_folder(typed: FieldReader, locations: Locations) -> Path | None:
    """Return the folder that the settings name, or record a problem if it is not an absolute path."""
    folder = locations.expand(typed.fields.text(_FOLDER_KEY))
    if os.path.isabs(folder) and "\0" not in str(folder):
        return resolved(folder)
    typed.complain(_FOLDER_KEY, f"`{_FOLDER_KEY}` is not an absolute path", "Set it to one.")
    return None
