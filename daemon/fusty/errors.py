"""Errors that are shown to a person: each names the file, the cause and the remedy."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

_IN_A_SANDBOX = "In an agent's sandbox, this command needs approval to run outside it."
_REMEDIES = {
    (errno.ENOSPC, errno.EDQUOT): "Free some disk space and try again.",
    (errno.EACCES, errno.EPERM): f"Check its owner and permissions. {_IN_A_SANDBOX}",
    (errno.EROFS,): f"The disk is mounted read-only. {_IN_A_SANDBOX}",
    (errno.ENOENT, errno.ENAMETOOLONG): "Check the path.",
    (errno.EISDIR,): "A file is needed there: check the path, or move the folder away.",
    (errno.ENOTDIR, errno.EEXIST): "A file is in the way: check the path, or move the file away.",
    (errno.ELOOP,): "Repair or remove the link.",
    (errno.EMFILE, errno.ENFILE): "Close some programs or raise `ulimit -n`, and try again.",
    (errno.EIO, errno.ESTALE, errno.ENOTCONN): "Check that the disk is connected and healthy.",
}
_GENERAL_REMEDY = "Try again, and run `fusty doctor` if it keeps happening."


class FustyError(Exception):
    """An action failed."""

    exit_code = 1

    def __init__(self, cause: str, remedy: str = "", *, path: str | PathLike[str] | None = None) -> None:
        self.cause = cause.rstrip(".")
        self.remedy = remedy
        self.path = path
        where = f"{path}: " if path is not None else ""
        full_stop = "" if self.cause.endswith("?") else "."
        super().__init__(f"{where}{self.cause}{full_stop} {remedy}".rstrip())


class UsageError(FustyError):
    """The command or the settings are wrong."""

    exit_code = 2


class NeedsApprovalError(UsageError):
    """A change was asked for where fusty may not write its own state. Its exit code is not that of findings."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        super().__init__(
            "fusty may not write here, so nothing was changed",
            f"{_IN_A_SANDBOX} Otherwise check the folder's owner and permissions.",
            path=folder,
        )


class NewerFormatError(FustyError):
    """A later release wrote this file, so this one must leave it alone."""

    def __init__(self, path: str | PathLike[str], found: int, known: int) -> None:
        super().__init__(
            f"written by a newer fusty (format {found}; this one reads up to {known})",
            "Upgrade fusty. The file was left as it is.",
            path=path,
        )


class Quit(Exception):
    """The person chose to stop. What they approved stays."""


def explain(error: FustyError | OSError) -> FustyError:
    """Return the error as one to show: the operating system's complaint gains what to do about it."""
    if isinstance(error, FustyError):
        return error
    return FustyError(error.strerror or str(error), _remedy_for(error), path=error.filename)


def _remedy_for(error: OSError) -> str:
    for numbers, remedy in _REMEDIES.items():
        if error.errno in numbers:
            return remedy
    return _GENERAL_REMEDY


@contextmanager
def blaming_path(path: PathLike[str]) -> Iterator[None]:
    """Make an OSError name this path, since a failed write names no file and a failed rename a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
