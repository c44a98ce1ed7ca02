"""Opening the session that a command works in, with its warnings and progress shown on stderr."""

import contextlib
import os
from datetime import date
from pathlib import Path

import click

from fusty.cli import COMMANDS
from fusty.cli.console import say
from fusty.cli.progress import progress
from fusty.operations.session import Session
from fusty.system import sandbox
from fusty.system.locations import Locations

# The commands that never need to store anything. None is `fusty` by itself.
_STORE_NOTHING = (None, "doctor", "stop", *COMMANDS["Look"])


def open_session(
    today: date | None = None, *, repository_only: bool = False, forgiving: bool = False, only_looking: bool = False
) -> Session:
    """Return a session for this process's environment. `Session` explains the arguments.

    Where fusty's state may not be written, a command that is not `only_looking` ends here, before it has begun.
    """
    context = click.get_current_context()
    stores_nothing = context.find_root().invoked_subcommand in _STORE_NOTHING or bool(context.params.get("dry_run"))
    locations = Locations(os.environ, only_looking=only_looking or stores_nothing)
    if not locations.only_looking:
        sandbox.require_writable(locations.state)
    return Session(
        locations,
        on_warning=lambda warning: say(f"warning: {warning}"),
        progress=progress,
        today=today,
        repository_only=repository_only,
        forgiving=forgiving,
    )


def find_room_for_exports(locations: Locations) -> None:
    """If the cache may not be written, use a temporary folder in its place until the command ends, if there is one."""
    if sandbox.is_barred(locations.cache):
        import tempfile

        with contextlib.suppress(OSError):
            scratch = tempfile.TemporaryDirectory(prefix="fusty-", dir=locations.folder("TMPDIR", "/tmp"))
            locations.cache = Path(click.get_current_context().with_resource(scratch))
