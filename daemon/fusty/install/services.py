"""The service managers: a systemd user unit, or a launchd agent."""

import os
import plistlib
import pwd
import subprocess
import sys
from pathlib import Path

from fusty.errors import FustyError
from fusty.install import launch
from fusty.system.files import replace_file
from fusty.system.locations import Locations, resolved, shipped


def _run(*command: str, required: bool = False) -> str | None:
    """None if it failed."""
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=60, stdin=subprocess.DEVNULL
        )
        complaint = done.stderr.strip() or "it failed" if done.returncode else ""
    except (OSError, subprocess.TimeoutExpired) as error:
        complaint = str(error)
    if complaint and required:
        raise FustyError(f"`{' '.join(command)}`: {complaint}", "Run `fusty daemon` to see what stops it.")
    return None if complaint else done.stdout


class Systemd:
    name = "systemd"

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self.file: Path = locations.config_home / "systemd/user/fusty.service"

    def reachable(self) -> bool:
        """And it is this home's manager: under another HOME, the person's own services are none of fusty's business."""
        shown = _run("systemctl", "--user", "show-environment") or ""
        theirs = dict(line.partition("=")[::2] for line in shown.splitlines())
        config = theirs.get("XDG_CONFIG_HOME") or f"{theirs.get('HOME')}/.config"
        return "HOME" in theirs and (resolved(theirs["HOME"]), resolved(config)) == (
            self._locations.home,
            resolved(self._locations.config_home),
        )

    def definition(self) -> bytes:
        def quoted(word: str) -> str:
            return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'

        variables = launch.environment(self._locations, desktop=False)
        program, *arguments = launch.command("daemon")
        command = " ".join((quoted(program), *arguments))
        environment = "\n".join(f"Environment={quoted(f'{name}={value}')}" for name, value in variables.items())
        template = shipped("systemd/fusty.service").read_text(encoding="utf-8").partition("\n")[2]
        return os.fsencode(template.replace("@COMMAND@", command).replace("@ENVIRONMENT@", environment))

    def enable(self) -> None:
        _run("systemctl", "--user", "daemon-reload", required=True)
        _run("systemctl", "--user", "enable", "fusty.service", required=True)

    def disable(self) -> None:
        _run("systemctl", "--user", "disable", "--now", "fusty.service")
        self.file.unlink(missing_ok=True)
        _run("systemctl", "--user", "daemon-reload")

    def start(self) -> None:
        _run("systemctl", "--user", "reset-failed", "fusty.service")
        _run("systemctl", "--user", "start", "fusty.service", required=True)

    def stop(self) -> None:
        _run("systemctl", "--user", "stop", "fusty.service")

    def stops_at_logout(self) -> bool:
        return (_run("loginctl", "show-user", str(os.getuid()), "--property=Linger") or "").strip() != "Linger=yes"


class Launchd:
    name = "launchd"

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self.file: Path = locations.home / "Library/LaunchAgents/local.fusty.plist"
        self._domain = f"gui/{os.getuid()}"

    def reachable(self) -> bool:
        own = resolved(pwd.getpwuid(os.getuid()).pw_dir) == self._locations.home
        return own and _run("launchctl", "print", self._domain) is not None

    def definition(self) -> bytes:
        job = plistlib.loads(shipped("systemd/fusty.plist").read_bytes())
        job["ProgramArguments"] = launch.command("daemon")
        job["EnvironmentVariables"] = launch.environment(self._locations, desktop=False)
        return plistlib.dumps(job)

    def enable(self) -> None:
        _run("launchctl", "enable", f"{self._domain}/local.fusty")

    def disable(self) -> None:
        self.stop()
        self.file.unlink(missing_ok=True)

    def start(self) -> None:
        _run("launchctl", "bootstrap", self._domain, str(self.file))
        _run("launchctl", "kickstart", f"{self._domain}/local.fusty", required=True)

    def stop(self) -> None:
        _run("launchctl", "bootout", f"{self._domain}/local.fusty")

    def stops_at_logout(self) -> bool:
        return False  # it does, and so does every agent on that desktop


Manager = Systemd | Launchd


def manager(locations: Locations) -> Manager:
    return Launchd(locations) if sys.platform == "darwin" else Systemd(locations)


def in_charge(locations: Locations) -> Manager | None:
    service = manager(locations)
    return service if service.file.exists() and service.reachable() else None


def install(service: Manager) -> bool:
    """False if the file was written but there is no manager to hand it to."""
    replace_file(service.file, service.definition())
    if reachable := service.reachable():
        service.enable()
    return reachable


def uninstall(service: Manager) -> bool:
    if not service.file.exists():
        return False
    if service.reachable():
        service.disable()
    else:
        service.file.unlink()
    return True
