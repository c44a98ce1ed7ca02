"""`fusty config`."""

import json
from collections.abc import Iterator
from typing import Any

import click
import msgspec

from fusty.cli.console import say
from fusty.cli.options import format_option
from fusty.cli.session import open_session
from fusty.errors import UsageError
from fusty.operations.targets import project_at
from fusty.report import as_json
from fusty.settings import edit as editing
from fusty.settings.layers import load_config, unknown
from fusty.system.files import replace_file
from fusty.text.words import printable


@click.group()
def config() -> None:
    """Get, set or edit settings."""


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@config.command()
@click.argument("key", required=False)
@format_option()
def get(key: str | None, output: str) -> None:
    """Print the value of KEY in this project, or all the settings."""
    session = open_session()
    settings = session.finder().settings(project_at(session).path)
    everything = dict(_flat(msgspec.to_builtins(settings.values)))
    chosen = {name: value for name, value in everything.items() if not key or f"{name}.".startswith(f"{key}.")}
    if key and not chosen:
        if not key.startswith(("checks.", "types.")):
            raise UsageError(unknown("setting", key, everything))
        say(f"`{key}` is not set, so the default applies.")
    if output == "json":
        click.echo(as_json.document(settings=chosen, sources={name: settings.source_of(name) for name in chosen}))
    elif key in chosen:
        click.echo(printable(value if isinstance(value := chosen[key], str) else json.dumps(value)))
    else:
        for name, value in chosen.items():
            source = f"  # {session.locations.abbreviate(layer.source)}" if (layer := settings.layer_of(name)) else ""
            click.echo(printable(f"{name} = {json.dumps(value, ensure_ascii=False)}{source}"))


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
@click.option("--project", is_flag=True, help="For this project only. It is watched from then on.")
def set_(key: str, value: str, project: bool) -> None:
    """Set KEY in your settings file, keeping its comments. VALUE is TOML, or a bare word."""
    session, parts = open_session(), editing.split_key(key)
    if parts[0] == "checks" and parts[1:]:
        from fusty.checks import CHECKS

        if parts[1] not in CHECKS:
            raise UsageError(unknown("check", parts[1], CHECKS))
    with editing.editing(session.locations) as document:
        table = editing.project_section(document, session.locations, project_at(session).path) if project else document
        editing.set_value(table, parts, editing.parse_value(value))


@config.command()
def edit() -> None:
    """Open your settings file in $EDITOR."""
    session = open_session()
    if not (file := session.locations.settings_file).exists():
        replace_file(file, editing.template().encode())
    click.edit(filename=str(file))
    session.warn(load_config(session.locations).warnings)


@config.command()
def path() -> None:
    """Print where your settings file is."""
    click.echo(open_session().locations.settings_file)
