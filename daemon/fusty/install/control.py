"""Starting and stopping the daemon, through the service manager if there is one."""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable

from fusty.delivery.queue import Queue
from fusty.delivery.wording import Wording
from fusty.errors import FustyError
from fusty.install import launch, services
from fusty.system.files import replace_file
from fusty.system.instance import daemon_pid
from fusty.system.locations import Locations, shipped
from fusty.watch.housekeeping import install_shim


def wait_for(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def is_beating(locations: Locations) -> bool:
    with contextlib.suppress(OSError):
        return locations.heartbeat.stat().st_mtime > time.time()
    return False


def _write_wake_script(locations: Locations) -> None:
    variables = (f"{name}={value}" for name, value in launch.environment(locations, desktop=True).items())
    script = shipped("nudges/wake.sh").read_text(encoding="utf-8")
    replace_file(locations.state / "down.nudge", Wording(locations).down().for_shim().encode())
    replace_file(
        locations.wake_script,
        os.fsencode(script.replace("@START@", shlex.join((*variables, *launch.command("start"))))),
        mode=0o700,
    )


def start(locations: Locations) -> bool:
    """False if it was already running."""
    install_shim(locations)
    _write_wake_script(locations)
    if daemon_pid(locations) is not None:
        return False
    locations.heartbeat.unlink(missing_ok=True)

    def running() -> bool:
        return daemon_pid(locations) is not None and is_beating(locations)

    if service := services.in_charge(locations):
        service.start()
        wait_for(running, 30)
        return True
    with tempfile.TemporaryFile(dir=locations.state) as errors:
        child = subprocess.Popen(
            launch.command("daemon", "--detached"),
            cwd="/",
            env=launch.environment(locations, desktop=True),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
        # Of two that start together one exits, and the other is what was asked for.
        wait_for(lambda: running() or (child.poll() is not None and daemon_pid(locations) is None), 60)
        if not running():
            errors.seek(0)
            said = errors.read().decode("utf-8", "replace").strip().rpartition("\n")[2].removeprefix("fusty: ")
            raise FustyError(f"the daemon did not start: {said or 'it gave no reason'}", f"Its log is {locations.log}.")
    return True


def stop(locations: Locations) -> bool:
    """False if it was not running."""
    for path in (locations.wake_script, locations.state / "wake.failed", Queue(locations).shared / "down.0"):
        path.unlink(missing_ok=True)
    was_running = daemon_pid(locations) is not None
    if service := services.in_charge(locations):
        service.stop()
    for number in (signal.SIGTERM, signal.SIGKILL):
        if (pid := daemon_pid(locations)) == 0:
            raise FustyError("the daemon runs in another container", "Stop it there.")
        if pid is not None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
            wait_for(lambda: daemon_pid(locations) is None, 15)
    locations.heartbeat.unlink(missing_ok=True)
    return was_running


def hand_over(locations: Locations, service: services.Manager) -> None:
    """Put the service manager in charge, stopping a daemon that it did not start."""
    if not service.file.exists() or service.file.read_bytes() != service.definition():
        stop(locations)
    services.install(service)
