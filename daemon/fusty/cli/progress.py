"""A progress bar that appears only on a terminal, and only once the work has taken a second."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

_PATIENCE = 1.0


@contextlib.contextmanager
def progress(label: str, total: int = 1) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each step. With a single step the bar pulses."""
    done, finished = 0, threading.Event()

    def advance() -> None:
        nonlocal done
        done += 1

    def draw() -> None:
        if finished.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        columns = (label, BarColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total if total > 1 else None)
            while not finished.wait(0.1):
                bar.update(task, completed=done)

    drawer = threading.Thread(target=draw, daemon=True)
    if sys.stderr.isatty():
        drawer.start()
    try:
        yield advance
    finally:
        finished.set()
        if drawer.is_alive():
            drawer.join()
