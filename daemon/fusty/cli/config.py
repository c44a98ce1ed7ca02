"""`fusty config`."""

import json

import click

from fusty.cli.console import say
from fusty.cli.options import Output, format_option
from fusty.cli.session import open_session
from fusty.operations.config import Setting, file_to_edit, get_settings, set_setting, validate_file
from fusty.report import as_json
from fusty.system.locations import Locations
from fusty.text.words import printable


@click.group()
def config() -> None:
    """Get, set or edit settings."""


@config.command()
@click.argument("key", required=False)
@format_option()
def get(key: str | None, output: Output) -> None:
    """Print the value of KEY in this project, or all the settings."""
    session = open_session(only_looking=True)
    settings = get_settings(session, key)
    if not settings:
        say(f"`{key}` is not set, so the default applies.")
    values = {setting.name: setting.value for setting in settings}
    if output == "json":
        click.echo(as_json.document(settings=values, sources={setting.name: setting.source for setting in settings}))
    elif key is not None and key in values:
        value = values[key]
        click.echo(printable(value if isinstance(value, str) else json.dumps(value)))
    else:
        for setting in settings:
            click.echo(printable(_assignment(setting, session.locations)))


def _assignment(setting: Setting, locations: Locations) -> str:
    """Return the setting as a line of a settings file, with a comment that names the file that sets it."""
    line = f"{setting.name} = {json.dumps(setting.value, ensure_ascii=False)}"
    return line if setting.is_default else f"{line}  # {locations.abbreviate(setting.source)}"


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
@click.option("--project", is_flag=True, help="For this project only. It is watched from then on.")
def set_(key: str, value: str, project: bool) -> None:
    """Set KEY in your settings file, keeping its comments. VALUE is TOML, or a bare word."""
    set_setting(open_session(), key, value, for_project=project)


@config.command()
def edit() -> None:
    """Open your settings file in $EDITOR."""
    session = open_session()
    click.edit(filename=str(file_to_edit(session)))
    validate_file(session)


@config.command()
def path() -> None:
    """Print where your settings file is."""
    click.echo(open_session(only_looking=True).locations.settings_file)
