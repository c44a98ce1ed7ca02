"""Where fusty keeps its files."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from fusty.system.spelling import as_stored

_PACKAGE = Path(__file__).parent.parent
# A daemon started by a service manager must be handed these to see what the person's shell sees.
LOCATING_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


def shipped(name: str) -> Path:
    """Return a file that comes with fusty: under `share/` in a wheel, at the top of a checkout."""
    share = _PACKAGE / "share"
    top = share if share.is_dir() else _PACKAGE.parent.parent
    return top / name


def resolved(path: str | Path) -> Path:
    """Return the one name of a place: with its links followed, and its folders spelled as the disk has them."""
    return Path(as_stored(os.path.realpath(path)))


def followed(path: str | Path) -> Path:
    """Return the path with its links followed. Unlike with `Path.resolve`, a loop is left for the reader to report."""
    return Path(os.path.realpath(path))


class Locations:
    """The folders and files that one environment leads to.

    For a command that is `only_looking`, a database that may not be written is copied into memory.
    """

    def __init__(self, environ: Mapping[str, str], *, only_looking: bool = False) -> None:
        self.environ = environ
        self.only_looking = only_looking
        self.home = resolved(environ.get("HOME") or os.path.expanduser("~"))
        self.config_home = self.folder("XDG_CONFIG_HOME", ".config")
        self.config = self.config_home / "fusty"
        self.state = self.folder("XDG_STATE_HOME", ".local/state") / "fusty"
        self.cache = self.folder("XDG_CACHE_HOME", ".cache") / "fusty"
        self.checkpoints = self.cache / "checkpoints"
        self.settings_file = self.config / "config.toml"
        self.queue = self.state / "queue"
        self.shim = self.state / "hook.sh"
        self.wake_script = self.state / "wake.sh"
        self.heartbeat = self.state / "heartbeat"
        self.visits = self.state / "visits"
        self.poke = self.state / "poke"
        self.summary = self.state / "summary"
        self.log = self.state / "daemon.log"

    def folder(self, variable: str, default: str) -> Path:
        """Return the folder that a variable names, or the default under the home if it is unset or relative."""
        value = self.environ.get(variable, "")
        return Path(value) if os.path.isabs(value) else self.home / default

    def expand(self, path: str) -> Path:
        """Return a path from a settings file, where `~` means the home folder."""
        if path == "~":
            return self.home
        if path.startswith("~/"):
            return self.home / path.removeprefix("~/")
        return Path(path)

    def abbreviate(self, path: str | Path) -> str:
        """Return a path as it is shown to the person, with `~` for the home folder."""
        text = str(path)
        home = str(self.home)
        if text == home or text.startswith(f"{home}/"):
            return "~" + text.removeprefix(home)
        return text


def machine_settings_file(*, on_macos: str, elsewhere: str) -> str:
    """Return the path of a program's settings for every user, given its name within each platform's folder of those."""
    return f"/Library/Application Support/{on_macos}" if sys.platform == "darwin" else f"/etc/{elsewhere}"
