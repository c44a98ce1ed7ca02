"""Renames that destroy nothing, which `os.rename` cannot promise."""

import contextlib
import errno
import os
from pathlib import Path
from typing import NamedTuple

_CURRENT_FOLDER = -100  # Linux's AT_FDCWD
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EPERM)


class _Flag(NamedTuple):
    """One flag's value for Linux's `renameat2` and for macOS's `renamex_np`."""

    linux: int
    macos: int


_EXCHANGE = _Flag(linux=2, macos=2)
_NO_REPLACE = _Flag(linux=1, macos=4)


def exchange(spare: Path, path: Path) -> None:
    """Give each of two files the other's name, in one step where the file system can."""
    if _rename_with_flag(spare, path, _EXCHANGE):
        return
    displaced = spare.with_name(f".old{spare.name}")
    try:
        os.link(path, displaced, follow_symlinks=False)
    except OSError:  # without hard links, the name is free for a moment
        os.rename(path, displaced)
    try:
        os.replace(spare, path)
    except OSError:
        os.replace(displaced, path)
        with contextlib.suppress(FileNotFoundError):  # renaming one hard link onto another leaves both
            displaced.unlink()
        raise
    os.rename(displaced, spare)


def rename_if_free(source: Path, path: Path) -> None:
    """Rename a file, or raise FileExistsError if something has that name."""
    if _rename_with_flag(source, path, _NO_REPLACE):
        return
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))
    os.rename(source, path)


def _rename_with_flag(source: Path, path: Path, flag: _Flag) -> bool:
    """Rename through the C library, and return False if this system or file system does not know the flag."""
    import ctypes  # slow to import, and most commands write nothing

    library = ctypes.CDLL(None, use_errno=True)
    if hasattr(library, "renameat2"):
        status = library.renameat2(_CURRENT_FOLDER, bytes(source), _CURRENT_FOLDER, bytes(path), flag.linux)
    elif hasattr(library, "renamex_np"):
        status = library.renamex_np(bytes(source), bytes(path), flag.macos)
    else:
        return False
    number = ctypes.get_errno()
    if status != 0 and number not in _UNSUPPORTED:
        raise OSError(number, os.strerror(number), str(path))
    return bool(status == 0)
