"""Making one write while an agent may be writing to the same file.

Comparing a file and then replacing it would lose whatever arrived in between. So the file is swapped out first and
compared afterwards, when nobody can open it any more. If it is not as expected, it is swapped back in.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from fusty.edits.draft import Write
from fusty.errors import FustyError
from fusty.system.files import (
    TEMPORARY_SUFFIX,
    is_dead_link,
    read_if_there,
    sync_folder,
    temporary_beside,
    write_beside,
)
from fusty.system.locations import resolved
from fusty.system.renaming import exchange, rename_if_free
from fusty.system.writers import wait_until_closed

_SECONDS_FOR_A_WRITER_TO_FINISH = 2
_KEPT_PREFIX = "fusty-kept-"


class WriteRefusedError(FustyError):
    """A write was not made, because of what someone else did or is doing to its file."""


def bytes_at(path: Path) -> bytes | None:
    """Return a file's bytes, or None if there is no file or only a link that leads nowhere."""
    return None if is_dead_link(path) else read_if_there(path)


def is_made(write: Write) -> bool:
    """Whether the disk is as a write would leave it."""
    if write.new_spelling:
        return write.path.parent.is_dir() and write.new_spelling in os.listdir(write.path.parent)
    if (write.old_link or write.new_link) and write.path.is_symlink() != bool(write.new_link):
        return False
    return bytes_at(write.path) == write.new


def put(write: Write) -> None:
    """Give one file its new bytes, or delete it. If it does not hold the old bytes, leave it and refuse."""
    if bytes_at(write.path) != write.old:
        raise _changed(write.path)
    # A link is followed, unless it is the link itself that comes or goes.
    is_about_link = write.link or write.dead_link or write.old_link or write.new_link
    path = resolved(write.path.parent) / write.path.name if is_about_link else resolved(write.path)
    try:
        if write.new_spelling:
            os.rename(write.path, write.path.with_name(write.new_spelling))
        elif write.old is None and not write.dead_link:
            _create(path, write)
        elif write.new is None and not write.dead_link:
            _delete(path, write)
        else:
            _replace(path, write)
    except (FileExistsError, FileNotFoundError):
        raise _changed(write.path) from None
    sync_folder(path.parent)


def _create(path: Path, write: Write) -> None:
    spare = _prepare(path, write)
    try:
        rename_if_free(spare, path)
    except OSError:
        spare.unlink()
        raise


def _delete(path: Path, write: Write) -> None:
    spare = temporary_beside(path)
    os.rename(path, spare)
    try:
        _require_untouched(spare, write)
    except BaseException:
        try:
            rename_if_free(spare, path)
        except FileExistsError:  # an append has made the file anew
            _swap_back(spare, path, written=b"")
        raise
    spare.unlink()


def _replace(path: Path, write: Write) -> None:
    spare = _prepare(path, write)
    try:
        exchange(spare, path)
    except OSError:
        spare.unlink(missing_ok=True)
        raise
    try:
        _require_untouched(spare, write)
    except BaseException:
        _swap_back(spare, path, written=write.new or b"")
        raise
    spare.unlink()


def _prepare(path: Path, write: Write) -> Path:
    """Make what is to stand at the path, under a temporary name beside it, and return that name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if write.new is not None and not write.link and not write.new_link:
        is_new_file = write.old is None or write.old_link
        return write_beside(path, write.new, mode=write.mode if is_new_file else None)
    spare = temporary_beside(path)
    spare.symlink_to(write.new_link or write.link or write.dead_link)
    return spare


def _require_untouched(displaced: Path, write: Write) -> None:
    """Refuse unless what was swapped out is what the write expected, and will stay so."""
    if displaced.is_symlink():
        if os.readlink(displaced) not in (write.link, write.dead_link, write.old_link):
            raise _changed(write.path)
        return
    if not wait_until_closed(displaced, patience=_SECONDS_FOR_A_WRITER_TO_FINISH):
        cause = "another program has it open for writing"
        raise WriteRefusedError(cause, "Run the command again when that is done.", path=write.path)
    if displaced.read_bytes() != write.old:
        raise _changed(write.path)


def _swap_back(spare: Path, path: Path, *, written: bytes) -> None:
    """Put the displaced file back, with whatever was appended to the one that stood in its place meanwhile."""
    exchange(spare, path)
    if spare.is_symlink():
        spare.unlink()
        return
    is_closed = wait_until_closed(spare, patience=_SECONDS_FOR_A_WRITER_TO_FINISH)
    found = spare.read_bytes()
    if not is_closed or not found.startswith(written):
        remedy = f"One version is in {_keep(spare)}. Merge the two, and run the command again."
        raise WriteRefusedError("it was written twice while fusty was at work", remedy, path=path)
    if appended := found.removeprefix(written):
        with path.open("ab") as file:
            file.write(appended)
            file.flush()
            os.fsync(file.fileno())
    spare.unlink()


def clear_temporary_files(writes: Sequence[Write]) -> list[Path]:
    """Delete what interrupted writes left beside their files. Keep and return any that has someone else's text."""
    known = [data for write in writes for data in (write.old, write.new) if data is not None]
    folders = {resolved(write.path).parent for write in writes} | {resolved(write.path.parent) for write in writes}
    kept = []
    for folder in folders:
        for temporary in list(folder.glob(f".*{TEMPORARY_SUFFIX}")):
            found = b"" if temporary.is_symlink() else temporary.read_bytes()
            if any(data.startswith(found) for data in known):
                temporary.unlink()
            else:
                kept.append(_keep(temporary))
    return kept


def _keep(temporary: Path) -> Path:
    """Give a temporary file a name that the person can see, and that nothing clears away. Returns it."""
    return temporary.rename(temporary.with_name(_KEPT_PREFIX + os.urandom(4).hex()))


def kept_beside(files: Iterable[Path]) -> list[Path]:
    """Return the versions that were left, for the person to merge, beside these files or those that they link to."""
    folders = set()
    for file in files:
        folders.add(file.parent)
        if file.is_symlink():
            folders.add(resolved(file).parent)
    kept = {path for folder in folders for path in resolved(folder).glob(f"{_KEPT_PREFIX}*")}
    return sorted(path for path in kept if path.is_file() and not path.is_symlink())


def _changed(path: Path) -> WriteRefusedError:
    return WriteRefusedError("it changed while fusty was at work", "Run the command again.", path=path)
