"""Holding the values in a settings file against the schema, and saying what is wrong and where."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Struct

from fusty.settings.layers import KnownNames, Layer, SettingsError
from fusty.settings.schema import LISTS, REPOSITORY_KEYS, TABLES, VERSION, Settings, TypeFacts
from fusty.text.fields import canonical

_LONGEST_NAME_TO_MATCH = 100


class SettingsFile(Struct, frozen=True):
    """A settings file's text, and what it is allowed to say."""

    source: str
    text: str
    names: KnownNames
    trusted: bool

    def layer(self, values: dict[str, Any], prefix: str = "") -> Layer:
        """Return the layer that some of the file's values make. A wrong value is an error, a wrong key a warning."""
        self._require_readable_version(values)
        warnings = list(_unknown_keys(values, prefix))
        known = {key: value for key, value in values.items() if key in Settings.__struct_fields__}
        if not self.trusted:
            for key in sorted(known.keys() - REPOSITORY_KEYS):
                warnings.append(f"`{key}` is ignored here; only your own settings set it.")
                del known[key]
        _normalise(known)
        try:
            _require_known_names(msgspec.convert(known, Settings), self.names)
        except msgspec.ValidationError as error:
            raise self._explained(error, prefix) from None
        return Layer(self.source, known, self.trusted, tuple(f"{self.source}: {warning}" for warning in warnings))

    def _require_readable_version(self, values: dict[str, Any]) -> None:
        version = values.get("version", VERSION)
        if isinstance(version, int) and version > VERSION:
            cause = f"version {version} needs a newer fusty; this one reads up to {VERSION}"
            raise SettingsError(self.source, cause, remedy="Upgrade fusty.")

    def _explained(self, error: msgspec.ValidationError, prefix: str) -> SettingsError:
        """Turn msgspec's error into one that names the key and its line."""
        cause, _, where = str(error).partition(" - at `$.")
        key = where.rstrip("`").replace("[...]", "")
        if key == "checks":
            cause += "; use off, info, notice, warning or urgent"
        cause = cause[0].lower() + cause[1:]
        return SettingsError(self.source, f"`{prefix}{key}`: {cause}", self._line_of(key))

    def _line_of(self, key: str) -> int | None:
        """Return the first line that sets the last part of a dotted key."""
        name = re.sub(r"\[\d+\]", "", key).rpartition(".")[2]
        assignment = re.search(rf"^[ \t]*{re.escape(name)}[ \t]*=", self.text, re.MULTILINE)
        if assignment is None:
            return None
        return self.text.count("\n", 0, assignment.start()) + 1


def unknown(what: str, name: str, known: Collection[str], prefix: str = "") -> str:
    """Say that a name is unknown, and suggest the nearest known one."""
    from difflib import get_close_matches  # slow to import, and needed only after a mistake

    nearest = get_close_matches(name[:_LONGEST_NAME_TO_MATCH], known, n=1, cutoff=0.4)
    if nearest:
        return f"unknown {what} `{prefix}{name}`; did you mean `{prefix}{nearest[0]}`?"
    return f"unknown {what} `{prefix}{name}`."


def _normalise(values: dict[str, Any]) -> None:
    """Rewrite, in place, the values that may be spelled in several ways."""
    checks = values.get("checks")
    if isinstance(checks, dict):
        # `true` leaves a check at its own level.
        values["checks"] = {name: _level_name(level) for name, level in checks.items() if level is not True}
    types = values.get("types")
    if isinstance(types, dict):
        values["types"] = {canonical(name): facts for name, facts in types.items()}


def _level_name(level: object) -> object:
    if level is False:
        return "off"
    return level.lower() if isinstance(level, str) else level


def _require_known_names(settings: Settings, names: KnownNames) -> None:
    """Refuse a format or agent that does not exist, in the words that msgspec has for any other wrong choice."""
    used = [(f"agents[{at}]", agent, names.agents) for at, agent in enumerate(settings.agents)]
    used += [(f"roots[{at}].format", root.format, names.formats) for at, root in enumerate(settings.roots)]
    for key, name, choices in used:
        if name not in choices:
            raise msgspec.ValidationError(f"Invalid enum value {name!r} - at `$.{key}`")


def _unknown_keys(values: dict[str, Any], prefix: str) -> Iterator[str]:
    """Yield a warning for each key, at any depth, that is no setting."""
    every_key = [*Settings.__struct_fields__, "projects"]
    every_key += [f"{name}.{key}" for name, table in TABLES.items() for key in table.__struct_fields__]
    for key, value in values.items():
        if key not in Settings.__struct_fields__:
            yield unknown("setting", key, every_key, prefix)
        elif key in TABLES:
            yield from _unknown_in([value], TABLES[key], f"{prefix}{key}.")
        elif key in LISTS and isinstance(value, list):
            yield from _unknown_in(value, LISTS[key], f"{prefix}{key}.")
        elif key == "types" and isinstance(value, dict):
            for name, table in value.items():
                yield from _unknown_in([table], TypeFacts, f"{prefix}types.{name}.")


def _unknown_in(tables: Iterable[object], schema: type[Struct], prefix: str) -> Iterator[str]:
    for table in tables:
        if not isinstance(table, dict):
            continue  # the conversion reports it
        for key in table:
            if key not in schema.__struct_fields__:
                yield unknown("setting", key, schema.__struct_fields__, prefix)
