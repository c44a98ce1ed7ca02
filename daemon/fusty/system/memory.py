"""Keeping a long-lived process small."""

import contextlib
import ctypes
import gc

_M_ARENA_MAX = -8  # from glibc's malloc.h


def share_one_heap() -> None:
    """Make all later threads allocate from one heap. Each watch is a thread, and glibc would give many their own."""
    with contextlib.suppress(AttributeError):  # not glibc
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def release_unused() -> None:
    """Return to the system what a burst of work has left free."""
    gc.collect()
    with contextlib.suppress(AttributeError):  # not glibc
        ctypes.CDLL(None).malloc_trim(0)
