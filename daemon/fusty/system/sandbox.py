"""Finding out that a folder may not be written in, as inside an agent's sandbox."""

import errno
import os
import sys
from pathlib import Path

from fusty.errors import NeedsApprovalError

REFUSALS = (errno.EROFS, errno.EACCES, errno.EPERM)


def is_barred(folder: Path) -> bool:
    """Whether this process may neither write in a folder nor, if it is missing, make it. Asking leaves no trace."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if not os.path.isdir(nearest):
        return False  # a file in the way is a fault, for the write to report
    if sys.platform != "linux":
        return not os.access(nearest, os.W_OK)
    # `access` knows nothing of Landlock, so a file with no name is really made.
    try:
        os.close(os.open(nearest, os.O_TMPFILE | os.O_WRONLY, 0o600))
    except OSError as error:
        return error.errno in REFUSALS
    return False


def require_writable(folder: Path) -> None:
    """Refuse to begin a change that would have to write in a barred folder."""
    if is_barred(folder):
        raise NeedsApprovalError(folder)
