"""Opening the session that a command works in, with its warnings and progress shown on stderr."""

import os
from datetime import date

from fusty.cli.console import say
from fusty.cli.progress import progress
from fusty.operations.session import Session
from fusty.system.locations import Locations


def open_session(today: date | None = None, *, repository_only: bool = False, forgiving: bool = False) -> Session:
    """Return a session for this process's environment. `Session` explains the arguments."""
    return Session(
        Locations(os.environ),
        on_warning=lambda warning: say(f"warning: {warning}"),
        progress=progress,
        today=today,
        repository_only=repository_only,
        forgiving=forgiving,
    )
