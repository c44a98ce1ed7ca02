"""How this installation of fusty is run by something other than the person's shell."""

import shlex
import shutil
import sys

from fusty.system.locations import LOCATING_VARIABLES, Locations

_PASSED_ON = ("PATH", "LANG", "LC_ALL", "TZ")
_DESKTOP = ("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY")


def command(*arguments: str) -> list[str]:
    """-P keeps the working folder, which may be any repository, off the import path."""
    return [sys.executable, "-P", "-m", "fusty", *arguments]


def typed(locations: Locations) -> str:
    """What to type in a shell to run fusty."""
    return "fusty" if shutil.which("fusty", path=locations.environ.get("PATH")) else shlex.join(command())


def environment(locations: Locations, *, desktop: bool) -> dict[str, str]:
    """An agent's environment holds its tokens, so only these are handed on."""
    names = (*LOCATING_VARIABLES, *_PASSED_ON, *(_DESKTOP if desktop else ()))
    return {name: locations.environ[name] for name in names if locations.environ.get(name)}
