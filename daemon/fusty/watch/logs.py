"""The daemon's log: bounded, and not repeating itself."""

import contextlib
import logging
import sys
import time
from logging.handlers import RotatingFileHandler

from fusty.system.locations import Locations
from fusty.text.words import printable

_MOST_BYTES = 512 * 1024
_QUIET_FOR = 3600


class _Once(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._said: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = printable(record.getMessage()), ()
        now = time.monotonic()
        self._said = {text: at for text, at in self._said.items() if now - at < _QUIET_FOR}
        if record.msg in self._said:
            return False
        self._said[record.msg] = now
        return True


def start(locations: Locations, *, detached: bool) -> None:
    logging.raiseExceptions = False  # a full disk must not fill stderr as well
    handlers: list[logging.Handler] = [logging.NullHandler() if detached else logging.StreamHandler(sys.stderr)]
    with contextlib.suppress(OSError):
        handlers.append(RotatingFileHandler(locations.log, maxBytes=_MOST_BYTES, backupCount=1, encoding="utf-8"))
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=handlers, level=logging.ERROR)
    logger = logging.getLogger("fusty")
    logger.setLevel(logging.INFO)
    logger.addFilter(_Once())
    # watchdog warns for each folder that vanishes while it looks, and the rescan covers those.
    logging.captureWarnings(True)
