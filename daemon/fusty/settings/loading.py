"""Reading settings files into layers."""

import contextlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from fusty.errors import explain
from fusty.settings.layers import Config, KnownNames, Layer, SettingsError
from fusty.settings.schema import Settings
from fusty.settings.validation import SettingsFile
from fusty.system.files import read_if_there, replace_file
from fusty.system.locations import Locations, followed
from fusty.system.spelling import as_stored
from fusty.text.source import decode_text


def load_config(locations: Locations, names: KnownNames) -> Config:
    """Return the person's settings, which are the defaults if they have no file."""
    file = locations.settings_file
    try:
        return parse_config(file.read_bytes(), locations, names)
    except FileNotFoundError:
        return Config(Layer(str(file), trusted=True), names)
    except OSError as error:
        refusal = explain(error)
        raise SettingsError(str(file), refusal.cause, remedy=refusal.remedy) from None


def load_or_last_good(locations: Locations, names: KnownNames) -> Config:
    """Return the person's settings or, if the file has a mistake, the last ones that had none.

    A mistake must not stop the daemon, or the commands that a nudge names.
    """
    last_good = locations.state / "last-good.toml"
    try:
        config = load_config(locations, names)
    except SettingsError as error:
        data = read_if_there(last_good)
        if data is None:
            raise
        return replace(parse_config(data, locations, names), fault=error)
    with contextlib.suppress(OSError, SettingsError):
        data = read_if_there(locations.settings_file) or b""
        if locations.state.is_dir() and data != read_if_there(last_good):
            parse_config(data, locations, names)  # it may have been saved again since it was loaded
            replace_file(last_good, data, durable=False)
    return config


def parse_config(data: bytes, locations: Locations, names: KnownNames) -> Config:
    """Return the person's settings from the bytes of their file."""
    file = SettingsFile(str(locations.settings_file), decode_text(data), names, trusted=True)
    values = _parse_toml(file)
    projects = _project_layers(values.pop("projects", {}), file, locations)
    own = file.layer(values)
    return Config(own, names, projects, msgspec.convert(own.values, Settings))


def parse_project_file(text: str, source: str, names: KnownNames) -> Layer:
    """Return the layer that a repository's own settings file makes."""
    file = SettingsFile(source, text, names, trusted=False)
    return file.layer(_parse_toml(file))


def _project_layers(tables: object, file: SettingsFile, locations: Locations) -> dict[Path, Layer]:
    """Return a layer for each `[projects."/path"]` table."""
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise SettingsError(file.source, 'each project must be a table such as [projects."/path/to/it"]')
    layers = {}
    for name, table in tables.items():
        if "\0" in name or not locations.expand(name).is_absolute():
            raise SettingsError(file.source, f'[projects."{name}"] must name an absolute path')
        layers[name] = file.layer(table, prefix=f'projects."{name}".')
    return {project: layers[names[-1]] for project, names in names_by_project(tables, locations).items()}


def names_by_project(names: Iterable[str], locations: Locations) -> dict[Path, list[str]]:
    """Group the names of `[projects]` tables by the folder that they mean. The last of each group is in force.

    That is the last in the file, except that a name which is spelled as on the disk wins over one that is not.
    """
    groups: dict[Path, list[str]] = {}
    for name in names:
        path = followed(locations.expand(name))
        project = Path(as_stored(str(path)))
        group = groups.setdefault(project, [])
        group.insert(len(group) if path == project else 0, name)
    return groups


def _parse_toml(file: SettingsFile) -> dict[str, Any]:
    import tomllib  # slow to import, and many people have no settings file

    try:
        return tomllib.loads(file.text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"line (\d+)", str(error))
        line = int(place[1]) if place else None
        cause = re.sub(r" \(at .*\)$", "", str(error))
        raise SettingsError(file.source, f"not valid TOML ({cause})", line) from None
