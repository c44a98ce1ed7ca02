"""The daemon's log: bounded, and not repeating itself."""

import contextlib
import logging
import sys
import time
from logging.handlers import RotatingFileHandler

from fusty.system.locations import Locations
from fusty.text.words import printable

_MOST_BYTES = 512 * 1024
_REPEAT_AFTER_SECONDS = 3600


class _NoRepeats(logging.Filter):
    """Lets each message through once an hour, without its control characters."""

    def __init__(self) -> None:
        super().__init__()
        self._logged_at: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        message = printable(record.getMessage())
        record.msg = message
        record.args = ()
        now = time.monotonic()
        self._logged_at = {text: at for text, at in self._logged_at.items() if now - at < _REPEAT_AFTER_SECONDS}
        if message in self._logged_at:
            return False
        self._logged_at[message] = now
        return True


def start(locations: Locations, *, detached: bool) -> None:
    """Send the log to its file, and also to stderr unless the daemon is detached."""
    logging.raiseExceptions = False  # a full disk must not fill stderr as well
    handlers: list[logging.Handler] = [logging.NullHandler() if detached else logging.StreamHandler(sys.stderr)]
    with contextlib.suppress(OSError):
        handlers.append(RotatingFileHandler(locations.log, maxBytes=_MOST_BYTES, backupCount=1, encoding="utf-8"))
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=handlers, level=logging.ERROR)
    logger = logging.getLogger("fusty")
    logger.setLevel(logging.INFO)
    logger.addFilter(_NoRepeats())
    # watchdog warns for each folder that vanishes while it looks, and the rescan covers those.
    logging.captureWarnings(True)
