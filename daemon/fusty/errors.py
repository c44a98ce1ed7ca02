"""Errors that are shown to a person: each names the file, the cause and the remedy."""

import errno
from os import PathLike


class FustyError(Exception):
    """An action failed."""

    exit_code = 1

    def __init__(self, cause: str, remedy: str = "", *, path: str | PathLike[str] | None = None) -> None:
        self.cause = cause.rstrip(".")
        self.remedy = remedy
        self.path = path
        where = f"{path}: " if path is not None else ""
        super().__init__(f"{where}{self.cause}. {remedy}".rstrip())


class UsageError(FustyError):
    """The command or the settings are wrong."""

    exit_code = 2


class NewerFormatError(FustyError):
    """A later release wrote this file, so this one must leave it alone."""

    def __init__(self, path: str | PathLike[str], found: int, known: int) -> None:
        super().__init__(
            f"written by a newer fusty (format {found}; this one reads up to {known})",
            "Upgrade fusty. The file was left as it is.",
            path=path,
        )


class Quit(Exception):
    """The person has had enough. What they approved stays."""


def explain(error: FustyError | OSError) -> FustyError:
    """The operating system's complaint, with what to do about it."""
    if isinstance(error, FustyError):
        return error
    remedy = {
        errno.ENOSPC: "Free some disk space and try again.",
        errno.EDQUOT: "Free some disk space and try again.",
        errno.EACCES: "Check its owner and permissions.",
        errno.EPERM: "Check its owner and permissions.",
        errno.EROFS: "The disk is mounted read-only.",
        errno.ENOENT: "Check the path.",
    }.get(error.errno or 0, "Put that right and try again.")
    return FustyError(error.strerror or str(error), remedy, path=error.filename)
