"""Parsing the agents' own settings files."""

import json
import tomllib
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct, ValidationError, convert

from fusty.text.json_text import loads_with_comments
from fusty.text.source import decode_text


class AgentSettings(Struct, frozen=True):
    """What one settings file says. If it does not parse it says nothing, and has a `fault`."""

    values: Mapping[str, Any] = {}
    fault: str = ""

    def get(self, dotted_key: str) -> Any:
        """Return the value under a key such as `context.fileName`, or None."""
        value: Any = self.values
        for key in dotted_key.split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def strings(self, dotted_key: str) -> list[str]:
        """Return the strings under a key that may hold one or a list."""
        value = self.get(dotted_key)
        items = value if isinstance(value, list) else [value]
        return [item for item in items if isinstance(item, str)]

    def checked(self, schema: type[Struct]) -> "AgentSettings":
        """Return these settings if their values have a schema's types, and else only the fault."""
        try:
            convert(self.values, schema)
        except ValidationError as error:
            return AgentSettings(fault=str(error))
        return self


SettingsParser = Callable[[bytes], AgentSettings]


def parse_json(data: bytes) -> AgentSettings:
    """Parse strict JSON."""
    return _parsed(data, json.loads)


def parse_json_with_comments(data: bytes) -> AgentSettings:
    """Parse JSON that may have comments."""
    return _parsed(data, loads_with_comments)


def parse_toml(data: bytes) -> AgentSettings:
    """Parse TOML."""
    return _parsed(data, tomllib.loads)


def _parsed(data: bytes, loads: Callable[[str], object]) -> AgentSettings:
    text = decode_text(data)
    try:
        values = loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        return AgentSettings(fault=str(error))
    return AgentSettings(values) if isinstance(values, dict) else AgentSettings(fault="it is not a table of settings")
