"""A progress bar that appears only on a terminal, and only once the work has taken a second."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from fusty.system import terminal

_SECONDS_BEFORE_SHOWING = 1.0
_SECONDS_BETWEEN_FRAMES = 0.1


@contextlib.contextmanager
def progress(label: str, total: int = 1) -> Iterator[Callable[[], None]]:
    """Show a bar while the block runs, and yield a function to call after each step. A bar of one step pulses."""
    done = 0
    finished = threading.Event()

    def advance() -> None:
        nonlocal done
        done += 1

    def draw() -> None:
        if finished.wait(_SECONDS_BEFORE_SHOWING):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        columns = (label, BarColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total if total > 1 else None)
            while not finished.wait(_SECONDS_BETWEEN_FRAMES):
                bar.update(task, completed=done)

    drawer = threading.Thread(target=draw, daemon=True)
    if terminal.can_draw():
        drawer.start()
    try:
        yield advance
    finally:
        finished.set()
        if drawer.is_alive():
            drawer.join()
