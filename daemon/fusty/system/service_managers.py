"""The service managers that can keep the daemon running: a systemd user unit, or a launchd agent."""

import os
import plistlib
import pwd
import subprocess
import sys
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from fusty.errors import FustyError
from fusty.system.locations import Locations, resolved, shipped

_UNIT = "fusty.service"
_LABEL = "local.fusty"
_TIMEOUT_SECONDS = 60
_UNIT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n"})


class Job(Struct, frozen=True, kw_only=True):
    """What the service runs."""

    command: list[str]
    environment: dict[str, str]


class Manager(Protocol):
    """A service manager, and fusty's service in it."""

    name: str
    file: Path  # where the service's definition belongs

    def reachable(self) -> bool:
        """Whether it is running, and for this home: under another HOME, the person's own services are not fusty's."""

    def definition(self) -> bytes:
        """Return what `file` should hold."""

    def enable(self) -> None:
        """Have the service in `file` start at login."""

    def disable(self) -> None:
        """Stop the service and delete `file`."""

    def start(self) -> None:
        """Start the service now."""

    def stop(self) -> None:
        """Stop the service, if it is running."""

    def stops_at_logout(self) -> bool:
        """Whether logging out would stop the daemon while agents go on running."""


def for_this_platform(locations: Locations, job: Job) -> Manager:
    """Return the manager that this operating system uses, whether or not it is running."""
    if sys.platform == "darwin":
        return Launchd(locations, job)
    return Systemd(locations, job)


class Systemd(Manager):
    """A unit of the person's own systemd."""

    name = "systemd"

    def __init__(self, locations: Locations, job: Job) -> None:
        self.file = locations.config_home / "systemd/user" / _UNIT
        self._locations = locations
        self._job = job

    def reachable(self) -> bool:
        variables = {}
        for line in (_try("systemctl", "--user", "show-environment") or "").splitlines():
            name, _, value = line.partition("=")
            variables[name] = value
        if "HOME" not in variables:
            return False
        config_home = variables.get("XDG_CONFIG_HOME") or f"{variables['HOME']}/.config"
        same_home = resolved(variables["HOME"]) == self._locations.home
        return same_home and resolved(config_home) == resolved(self._locations.config_home)

    def definition(self) -> bytes:
        program, *arguments = self._job.command
        command = " ".join((_quote_for_unit(program), *arguments))
        assignments = [_quote_for_unit(f"{name}={value}") for name, value in self._job.environment.items()]
        environment = "\n".join(f"Environment={assignment}" for assignment in assignments)
        # The first line is a comment about the template itself.
        _, _, template = shipped(f"systemd/{_UNIT}").read_text(encoding="utf-8").partition("\n")
        return os.fsencode(template.replace("@COMMAND@", command).replace("@ENVIRONMENT@", environment))

    def enable(self) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", _UNIT)

    def disable(self) -> None:
        _try("systemctl", "--user", "disable", "--now", _UNIT)
        self.file.unlink(missing_ok=True)
        _try("systemctl", "--user", "daemon-reload")

    def start(self) -> None:
        _try("systemctl", "--user", "reset-failed", _UNIT)
        _run("systemctl", "--user", "start", _UNIT)

    def stop(self) -> None:
        _try("systemctl", "--user", "stop", _UNIT)

    def stops_at_logout(self) -> bool:
        linger = _try("loginctl", "show-user", str(os.getuid()), "--property=Linger") or ""
        return linger.strip() != "Linger=yes"


class Launchd(Manager):
    """A launch agent in the person's desktop session."""

    name = "launchd"

    def __init__(self, locations: Locations, job: Job) -> None:
        self.file = locations.home / f"Library/LaunchAgents/{_LABEL}.plist"
        self._locations = locations
        self._job = job
        self._domain = f"gui/{os.getuid()}"
        self._service = f"{self._domain}/{_LABEL}"

    def reachable(self) -> bool:
        same_home = resolved(pwd.getpwuid(os.getuid()).pw_dir) == self._locations.home
        return same_home and _try("launchctl", "print", self._domain) is not None

    def definition(self) -> bytes:
        properties = plistlib.loads(shipped("systemd/fusty.plist").read_bytes())
        properties["ProgramArguments"] = self._job.command
        properties["EnvironmentVariables"] = self._job.environment
        return plistlib.dumps(properties)

    def enable(self) -> None:
        _try("launchctl", "enable", self._service)

    def disable(self) -> None:
        self.stop()
        self.file.unlink(missing_ok=True)

    def start(self) -> None:
        _try("launchctl", "bootstrap", self._domain, str(self.file))
        _run("launchctl", "kickstart", self._service)

    def stop(self) -> None:
        _try("launchctl", "bootout", self._service)

    def stops_at_logout(self) -> bool:
        return False  # it does stop, but so does every agent on that desktop


def _quote_for_unit(word: str) -> str:
    return f'"{word.translate(_UNIT_ESCAPES)}"'


def _run(*command: str) -> str:
    """Run a command and return its output. Raises FustyError if it fails."""
    try:
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
            stdin=subprocess.DEVNULL,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        complaint = str(error)
    else:
        if done.returncode == 0:
            return done.stdout
        complaint = done.stderr.strip() or "it failed"
    raise FustyError(f"`{' '.join(command)}`: {complaint}", "Run `fusty daemon` to see what stops it.")


def _try(*command: str) -> str | None:
    """Run a command and return its output, or None if it fails."""
    try:
        return _run(*command)
    except FustyError:
        return None
