"""Starting, signalling and replacing processes."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


def spawn_detached(
    command: Sequence[str], *, environment: Mapping[str, str], errors: IO[bytes]
) -> subprocess.Popen[bytes]:
    """Start a process that outlives this one, and that holds neither its terminal nor its working folder."""
    return subprocess.Popen(
        command,
        cwd="/",
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors,
        start_new_session=True,
    )


def ask_to_stop(pid: int) -> None:
    """Ask a process to stop in its own time. One that has already gone is no error."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)


def kill(pid: int) -> None:
    """End a process at once. One that has already gone is no error."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def kill_with_children(pid: int) -> None:
    """End at once a process that was started in a session of its own, and whatever it has started."""
    with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS's answer when all of them have just ended
        os.killpg(pid, signal.SIGKILL)


def when_asked_to_stop(loop: "AbstractEventLoop", callback: Callable[[], None]) -> None:
    """Have the loop run the callback on each of the signals that ask this process to stop."""
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, callback)


def restart_self() -> NoReturn:
    """Run this process's command line again under the same process id, so that a service manager keeps track of it."""
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
