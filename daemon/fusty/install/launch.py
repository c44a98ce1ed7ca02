"""How this installation of fusty is run by something other than the person's shell."""

import shlex
import shutil
import sys

from fusty.projects.known_names import locating_variables
from fusty.system.locations import Locations

_PASSED_ON = ("PATH", "LANG", "LC_ALL", "TZ")
_DESKTOP = ("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY")


def command(*arguments: str) -> list[str]:
    """Return the command line that runs fusty. -P keeps the working folder, any repository, off the import path."""
    return [sys.executable, "-P", "-m", "fusty", *arguments]


def typed(locations: Locations) -> str:
    """Return what to type in a shell to run fusty."""
    return "fusty" if shutil.which("fusty", path=locations.environ.get("PATH")) else shlex.join(command())


def environment(locations: Locations, *, desktop: bool) -> dict[str, str]:
    """Return the variables that a daemon needs to see what the person's shell sees.

    An agent's environment holds its tokens, so nothing else is handed on.
    """
    names = [*locating_variables(), *_PASSED_ON]
    if desktop:
        names += _DESKTOP
    return {name: locations.environ[name] for name in names if locations.environ.get(name)}
