"""Reading settings files and stacking them, remembering which file set what."""

import contextlib
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fusty.errors import UsageError, explain
from fusty.settings.schema import LISTS, REPOSITORY_KEYS, TABLES, VERSION, Settings, TypeFacts
from fusty.system.files import read_if_there, replace_file
from fusty.system.locations import Locations, resolved
from fusty.text.fields import canonical
from fusty.text.source import decode_text

PROJECT_FILE = ".fusty.toml"
_ACCUMULATING = ("ignore", "exclude")


class SettingsError(UsageError):
    def __init__(self, path: str, cause: str, line: int | None = None, remedy: str = "") -> None:
        super().__init__(cause, remedy or "Correct it and save the file.", path=f"{path}:{line}" if line else path)
        self.file = path
        self.line = line


class KnownNames(Struct, frozen=True):
    """The formats and agents that a settings file may name."""

    formats: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()


class Layer(Struct, frozen=True):
    source: str
    values: dict[str, Any] = {}
    trusted: bool = False  # written by the person, as opposed to found in a repository
    warnings: tuple[str, ...] = ()


class Layered(Struct, frozen=True):
    """The settings in force somewhere, and the layers they came from."""

    values: Settings
    layers: tuple[Layer, ...] = ()

    def layer_of(self, key: str) -> Layer | None:
        for layer in reversed(self.layers):
            value: Any = layer.values
            for part in key.split("."):
                value = value.get(part) if isinstance(value, dict) else None
            if value is not None:
                return layer
        return None

    def source_of(self, key: str) -> str:
        return layer.source if (layer := self.layer_of(key)) else "fusty's defaults"


class Config(Struct, frozen=True, dict=True):
    """The person's own settings file."""

    own: Layer
    names: KnownNames
    projects: dict[Path, Layer] = {}
    settings: Settings = msgspec.field(default_factory=Settings)
    fault: SettingsError | None = None  # set when these are the last good settings, and not the file's

    def layered(self, project: Path, *between: Layer | None) -> Layered:
        layers = tuple(layer for layer in (self.own, *between, self.projects.get(project)) if layer)
        merged: dict[str, Any] = {}
        for layer in layers:
            _merge(merged, layer.values)
        return Layered(msgspec.convert(merged, Settings), layers)

    def watches(self, project: Path) -> bool | None:
        """True if it was added, False if it was removed, None if the person has not said."""
        return bool(layer.values.get("watch", True)) if (layer := self.projects.get(project)) else None

    @cached_property
    def removed(self) -> list[Path]:
        """Worked out once, so that the work for one project does not grow with the number of others."""
        return sorted(path for path in self.projects if not self.watches(path))

    @property
    def warnings(self) -> list[str]:
        return [warning for layer in (self.own, *self.projects.values()) for warning in layer.warnings]


def _merge(into: dict[str, Any], values: dict[str, Any]) -> None:
    for key, value in values.items():
        if isinstance(value, dict):
            _merge(into.setdefault(key, {}), value)
        else:
            into[key] = [*into.get(key, ()), *value] if key in _ACCUMULATING else value


def load_config(locations: Locations, names: KnownNames) -> Config:
    try:
        return parse_config(locations.settings_file.read_bytes(), locations, names)
    except FileNotFoundError:
        return Config(Layer(str(locations.settings_file), trusted=True), names)
    except OSError as error:
        refusal = explain(error)
        raise SettingsError(str(locations.settings_file), refusal.cause, remedy=refusal.remedy) from None


def load_or_last_good(locations: Locations, names: KnownNames) -> Config:
    """For the daemon, and for the commands that a nudge names: a mistake in the file must not stop them."""
    kept = locations.state / "last-good.toml"
    try:
        config = load_config(locations, names)
    except SettingsError as error:
        if (data := read_if_there(kept)) is None:
            raise
        return replace(parse_config(data, locations, names), fault=error)
    with contextlib.suppress(OSError, SettingsError):
        data = read_if_there(locations.settings_file) or b""
        if locations.state.is_dir() and data != read_if_there(kept) and parse_config(data, locations, names):
            replace_file(kept, data, durable=False)
    return config


def parse_config(data: bytes, locations: Locations, names: KnownNames) -> Config:
    source, text = str(locations.settings_file), decode_text(data)
    values = _parse_toml(text, source)
    sections = values.pop("projects", {})
    if not isinstance(sections, dict) or not all(isinstance(table, dict) for table in sections.values()):
        raise SettingsError(source, 'each project must be a table such as [projects."/path/to/it"]')
    projects = {}
    for name, table in sections.items():
        if "\0" in name or not (path := locations.expand(name)).is_absolute():
            raise SettingsError(source, f'[projects."{name}"] must name an absolute path')
        projects[resolved(path)] = _layer(table, source, text, names, trusted=True, prefix=f'projects."{name}".')
    own = _layer(values, source, text, names, trusted=True)
    return Config(own, names, projects, msgspec.convert(own.values, Settings))


def parse_project_file(text: str, source: str, names: KnownNames) -> Layer:
    return _layer(_parse_toml(text, source), source, text, names, trusted=False)


def _parse_toml(text: str, source: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        cause = re.sub(r" \(at .*\)$", "", str(error))
        raise SettingsError(source, f"not valid TOML ({cause})", int(line[1]) if line else None) from None


def _layer(
    values: dict[str, Any], source: str, text: str, names: KnownNames, *, trusted: bool, prefix: str = ""
) -> Layer:
    version = values.get("version", VERSION)
    if isinstance(version, int) and version > VERSION:
        cause = f"version {version} needs a newer fusty; this one reads up to {VERSION}"
        raise SettingsError(source, cause, remedy="Upgrade fusty.")
    warnings = [f"{source}: {warning}" for warning in _unknown_keys(values, prefix)]
    known = {key: value for key, value in values.items() if key in Settings.__struct_fields__}
    if not trusted:
        refused = sorted(known.keys() - REPOSITORY_KEYS)
        warnings += [f"{source}: `{key}` is ignored here; only your own settings set it." for key in refused]
        known = {key: value for key, value in known.items() if key in REPOSITORY_KEYS}
    if isinstance(checks := known.get("checks"), dict):
        known["checks"] = {name: _level_name(level) for name, level in checks.items() if level is not True}
    if isinstance(types := known.get("types"), dict):
        known["types"] = {canonical(name): facts for name, facts in types.items()}
    try:
        _require_known_names(msgspec.convert(known, Settings), names)
    except msgspec.ValidationError as error:
        cause, _, where = str(error).partition(" - at `$.")
        key = where.rstrip("`").replace("[...]", "")
        if key == "checks":
            cause += "; use off, info, notice, warning or urgent"
        name = re.escape(re.sub(r"\[\d+\]", "", key).rpartition(".")[2])
        match = re.search(rf"^[ \t]*{name}[ \t]*=", text, re.MULTILINE)
        line = text.count("\n", 0, match.start()) + 1 if match else None
        raise SettingsError(source, f"`{prefix}{key}`: {cause[0].lower()}{cause[1:]}", line) from None
    return Layer(source, known, trusted, tuple(warnings))


def _require_known_names(settings: Settings, names: KnownNames) -> None:
    """Refuse a format or agent that does not exist, in the words that msgspec has for any other wrong choice."""
    used = [(f"agents[{at}]", agent, names.agents) for at, agent in enumerate(settings.agents)]
    used += [(f"roots[{at}].format", root.format, names.formats) for at, root in enumerate(settings.roots)]
    for key, name, choices in used:
        if name not in choices:
            raise msgspec.ValidationError(f"Invalid enum value {name!r} - at `$.{key}`")


def _level_name(level: object) -> object:
    if level is False:
        return "off"
    return level.lower() if isinstance(level, str) else level


def _unknown_keys(values: dict[str, Any], prefix: str) -> Iterator[str]:
    everything = [*Settings.__struct_fields__, "projects"]
    everything += [f"{name}.{key}" for name, table in TABLES.items() for key in table.__struct_fields__]
    for key, value in values.items():
        if key not in Settings.__struct_fields__:
            yield unknown("setting", key, everything, prefix)
        elif key in TABLES:
            yield from _unknown_in([value], TABLES[key], f"{prefix}{key}.")
        elif key in LISTS and isinstance(value, list):
            yield from _unknown_in(value, LISTS[key], f"{prefix}{key}.")
        elif key == "types" and isinstance(value, dict):
            for name, table in value.items():
                yield from _unknown_in([table], TypeFacts, f"{prefix}types.{name}.")


def _unknown_in(tables: Iterable[object], schema: type[Struct], prefix: str) -> Iterator[str]:
    for table in tables:
        for key in table if isinstance(table, dict) else ():
            if key not in schema.__struct_fields__:
                yield unknown("setting", key, schema.__struct_fields__, prefix)


def unknown(what: str, name: str, known: Collection[str], prefix: str = "") -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(name[:100], known, n=1, cutoff=0.4)
    return f"unknown {what} `{prefix}{name}`" + (f"; did you mean `{prefix}{nearest[0]}`?" if nearest else ".")
