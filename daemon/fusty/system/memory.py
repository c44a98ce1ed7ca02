"""Keeping a long-lived process small."""

import contextlib
import ctypes
import gc

_M_ARENA_MAX = -8


def economise() -> None:
    """Call before starting threads. Each watch is one, and glibc would give many of them a heap of their own."""
    with contextlib.suppress(AttributeError):  # not glibc
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    """Return to the system what a burst of work has left free."""
    gc.collect()
    with contextlib.suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
