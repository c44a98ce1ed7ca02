"""The terminal: whether there is one, reading a single key from it, and lending it to another program."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

_CTRL_D = "\x04"


def can_ask() -> bool:
    """Whether input comes from a terminal, so that a person can answer a question."""
    return sys.stdin is not None and sys.stdin.isatty()


def can_draw() -> bool:
    """Whether messages go to a terminal, so that a progress bar can be drawn."""
    return sys.stderr.isatty()


def lend(command: Sequence[str], folder: Path) -> int:
    """Run a program at this terminal until it ends, and return its exit status. Meanwhile Ctrl-C is for it alone."""
    import signal
    import subprocess

    # A handler, because a child would inherit an ignored signal.
    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        return subprocess.run(command, cwd=folder).returncode
    finally:
        signal.signal(signal.SIGINT, before)


def read_key(when_listening: Callable[[], None]) -> str | None:
    """Return the next key, without waiting for Enter. Return None on Ctrl-C, Ctrl-D or a terminal that has closed.

    Unlike click.getchar, this keeps keys that were typed ahead, and lets the caller prompt once it is listening.
    """
    import termios
    import tty

    descriptor = sys.stdin.fileno()
    before = termios.tcgetattr(descriptor)
    try:
        tty.setcbreak(descriptor, termios.TCSANOW)
        when_listening()
        key = os.read(descriptor, 1).decode("latin-1")
    except (KeyboardInterrupt, OSError):
        return None
    finally:
        termios.tcsetattr(descriptor, termios.TCSANOW, before)
    return None if key in ("", _CTRL_D) else key
