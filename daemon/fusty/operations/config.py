"""`fusty config`: reading the settings in force, and changing the person's own."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from fusty.errors import UsageError
from fusty.operations.session import Session
from fusty.operations.targets import project_at
from fusty.projects.known_names import known_names
from fusty.settings import edit
from fusty.settings.loading import load_config
from fusty.settings.validation import unknown
from fusty.system.files import replace_file

# The person chooses the keys of these tables, so one that is absent is unset, and not unknown.
_OPEN_TABLES = ("checks.", "types.")


class Setting(Struct, frozen=True):
    """One setting under its dotted name, and where its value comes from."""

    name: str
    value: object
    source: str
    is_default: bool


def get_settings(session: Session, key: str | None) -> list[Setting]:
    """Return one setting or one table as it is in force in this project or, with no key, all of them."""
    layered = session.finder().settings.of(project_at(session).path)
    values = dict(_flattened(msgspec.to_builtins(layered.values)))
    names = [name for name in values if not key or name == key or name.startswith(f"{key}.")]
    if key and not names and not key.startswith(_OPEN_TABLES):
        raise UsageError(unknown("setting", key, values))
    return [
        Setting(name=name, value=values[name], source=layered.source_of(name), is_default=not layered.layer_of(name))
        for name in names
    ]


def _flattened(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Yield each value of nested tables with its dotted name. An empty table counts as a value."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def set_setting(session: Session, key: str, value: str, *, for_project: bool) -> None:
    """Write a setting to the person's file, for every project or only this one. The value is TOML, or a bare word."""
    parts = edit.split_key(key)
    if parts[0] == "checks" and len(parts) > 1:
        _require_check(parts[1])
    with edit.editing(session.locations, known_names()) as document:
        table = document
        if for_project:
            table = edit.project_section(document, session.locations, project_at(session).path)
        edit.set_value(table, parts, edit.parse_value(value))


def _require_check(name: str) -> None:
    from fusty.checks.registry import CHECKS

    if name not in CHECKS:
        raise UsageError(unknown("check", name, CHECKS))


def file_to_edit(session: Session) -> Path:
    """Return the person's settings file, making it from the template if there is none."""
    file = session.locations.settings_file
    if not file.exists():
        replace_file(file, edit.template().encode())
    return file


def validate_file(session: Session) -> None:
    """Read the settings file again, raising or warning about any mistake in it."""
    session.warn(load_config(session.locations, known_names()).warnings)
