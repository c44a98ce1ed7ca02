"""Starting and stopping the daemon, through the service manager if there is one."""

import contextlib
import os
import shlex
import tempfile
import time
from collections.abc import Callable

from fusty.delivery.queue import Queue
from fusty.delivery.wording import Wording
from fusty.errors import FustyError
from fusty.install import launch, services
from fusty.system import processes
from fusty.system.files import replace_file
from fusty.system.instance import PID_IN_ANOTHER_CONTAINER, daemon_pid
from fusty.system.locations import Locations, shipped
from fusty.watch.housekeeping import install_shim

_POLL_SECONDS = 0.02
_SERVICE_START_SECONDS = 30
_OWN_START_SECONDS = 60
_STOP_SECONDS = 15


def wait_for(condition: Callable[[], object], seconds: float) -> bool:
    """Wait until the condition holds. Returns False if the time ran out first."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def is_beating(locations: Locations) -> bool:
    """Whether the daemon has renewed its heartbeat lately. It dates that file ahead."""
    with contextlib.suppress(OSError):
        return locations.heartbeat.stat().st_mtime > time.time()
    return False


def _is_up(locations: Locations) -> bool:
    return daemon_pid(locations) is not None and is_beating(locations)


def start(locations: Locations) -> bool:
    """Start the daemon, and let the hook restart it from now on. Returns False if it was already running."""
    install_shim(locations)
    _install_wake_script(locations)
    if daemon_pid(locations) is not None:
        return False
    locations.heartbeat.unlink(missing_ok=True)
    if service := services.in_charge(locations):
        service.start()
        wait_for(lambda: _is_up(locations), _SERVICE_START_SECONDS)
    else:
        _start_without_service(locations)
    return True


def _start_without_service(locations: Locations) -> None:
    """Start the daemon as a process of its own. Raises FustyError, with its last words, if it does not come up."""
    command = launch.command("daemon", "--detached")
    environment = launch.environment(locations, desktop=True)
    with tempfile.TemporaryFile(dir=locations.state) as errors:
        child = processes.spawn_detached(command, environment=environment, errors=errors)

        def has_failed() -> bool:
            # Of two that start together one exits, and the other is what was asked for.
            return child.poll() is not None and daemon_pid(locations) is None

        wait_for(lambda: _is_up(locations) or has_failed(), _OWN_START_SECONDS)
        if _is_up(locations):
            return
        errors.seek(0)
        _, _, last_line = errors.read().decode("utf-8", "replace").strip().rpartition("\n")
    reason = last_line.removeprefix("fusty: ") or "it gave no reason"
    raise FustyError(f"the daemon did not start: {reason}", f"Its log is {locations.log}.")


def _install_wake_script(locations: Locations) -> None:
    """Write the script with which the hook restarts a dead daemon, and the nudge that it queues if that fails."""
    variables = [f"{name}={value}" for name, value in launch.environment(locations, desktop=True).items()]
    start_command = shlex.join((*variables, *launch.command("start")))
    script = shipped("nudges/wake.sh").read_text(encoding="utf-8").replace("@START@", start_command)
    replace_file(locations.state / "down.nudge", Wording(locations).down().for_shim().encode())
    replace_file(locations.wake_script, os.fsencode(script), mode=0o700)


def _remove_wake_script(locations: Locations) -> None:
    """Delete the wake script, and what it left behind if it failed."""
    for path in (locations.wake_script, locations.state / "wake.failed", Queue(locations).shared / "down.0"):
        path.unlink(missing_ok=True)


def stop(locations: Locations) -> bool:
    """Stop the daemon, and keep the hook from restarting it. Returns False if it was not running."""
    _remove_wake_script(locations)
    was_running = daemon_pid(locations) is not None
    if service := services.in_charge(locations):
        service.stop()
    for end in (processes.ask_to_stop, processes.kill):
        pid = daemon_pid(locations)
        if pid == PID_IN_ANOTHER_CONTAINER:
            raise FustyError("the daemon runs in another container", "Stop it there.")
        if pid is not None:
            end(pid)
            wait_for(lambda: daemon_pid(locations) is None, _STOP_SECONDS)
    locations.heartbeat.unlink(missing_ok=True)
    return was_running


def hand_over(locations: Locations, service: services.Manager) -> None:
    """Put the service manager in charge, stopping a daemon that it did not start."""
    if not services.is_installed(service):
        stop(locations)
    services.install(service)
