"""Writing files so that a reader, or a crash, sees the old bytes or the new and never a mix."""

import contextlib
import fcntl
import os
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from fusty.errors import FustyError

TEMPORARY_SUFFIX = ".fusty-tmp"
_LOCK_POLL_SECONDS = 0.005


def private_folder(path: Path) -> Path:
    """Make the folder, open to its owner alone, unless it is there. Returns it."""
    if not path.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def read_if_there(path: Path) -> bytes | None:
    """Return the file's bytes, or None if there is no such file."""
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_dead_link(path: Path) -> bool:
    """Whether the path is a symbolic link that leads to nothing."""
    return os.path.islink(path) and not os.path.exists(path)


def refuse_hard_link(path: Path) -> None:
    """Raise an error if a file has other names, from which replacing it would part it."""
    if path.is_file() and path.stat().st_nlink > 1:
        raise FustyError(
            "it is a hard link, and its other names would keep the old text",
            "Nothing was changed. Make the other names symbolic links, or make this one a copy.",
            path=path,
        )


def replace_file(path: Path, data: bytes, *, mode: int | None = None, durable: bool = True) -> None:
    """Replace the file, or the one it links to, keeping its mode and owner. A `durable` one survives a power cut."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = write_beside(path, data, mode=mode, durable=durable)
    with _removed_on_failure(temporary, blamed=path):
        os.replace(temporary, path)
    if durable:
        sync_folder(path.parent)


def temporary_beside(path: Path) -> Path:
    """Return an unused, hidden name in a file's folder."""
    return path.with_name(f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")


def write_beside(path: Path, data: bytes, *, mode: int | None = None, durable: bool = True) -> Path:
    """Write and return a temporary file that can take a file's place, with its owner and by default its mode."""
    temporary = temporary_beside(path)
    old = os.stat(path) if os.path.exists(path) else None
    if mode is None and old is not None:
        mode = stat.S_IMODE(old.st_mode)
    with _removed_on_failure(temporary, blamed=path):
        _write_new(temporary, data, mode=mode, owner=old, durable=durable)
    return temporary


@contextlib.contextmanager
def _removed_on_failure(temporary: Path, *, blamed: Path) -> Iterator[None]:
    """Delete a temporary file if the block fails, and have the error name the file that the person knows."""
    try:
        yield
    except OSError as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise OSError(error.errno, error.strerror, str(blamed)) from None


def _write_new(path: Path, data: bytes, *, mode: int | None, owner: os.stat_result | None, durable: bool) -> None:
    """Create a file. If it is to have a mode of its own, it stays private until it has been given that."""
    first_mode = 0o666 if mode is None else 0o600
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, first_mode)
    with open(descriptor, "wb") as file:
        file.write(data)
        file.flush()
        if owner is not None:
            with contextlib.suppress(PermissionError):
                os.fchown(descriptor, owner.st_uid, owner.st_gid)
        if mode is not None:
            os.fchmod(descriptor, mode)
        if durable:
            os.fsync(descriptor)


def sync_folder(path: Path, *, whole_drive: bool = False) -> None:
    """Write a folder's list of names to the disk, so that a rename in it survives a power cut.

    On macOS what is synced may still wait in the drive's own cache. `whole_drive` empties that too, which is slow.
    """
    descriptor = os.open(path, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # some file systems cannot sync a folder
            os.fsync(descriptor)
            if whole_drive and hasattr(fcntl, "F_FULLFSYNC"):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def locked(path: Path, *, patience: float = 60, holder: str = "another fusty") -> Iterator[None]:
    """Hold an OS lock, which the kernel releases however the process ends. Waits `patience` seconds for it."""
    private_folder(path.parent)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + patience
        while not _try_lock(descriptor):
            if time.monotonic() >= deadline:
                raise FustyError(f"locked by {holder}", "Try again when it is done.", path=path)
            time.sleep(_LOCK_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
