"""Keeping one slow thread from holding up the others inside the interpreter."""

import contextlib
import functools
import sys

# A thread waits this long for a busy one after each system call, and a small scan makes thousands. Python's is 5 ms.
_SWITCH_SECONDS = 0.0002


def share_fairly() -> None:
    """Set the interpreter up for threads of which one may compute, or wait for a program, for a long time."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    # In Python 3.11 all instances share one lock for each cached property, so a thread that waits for git in one
    # project would stop every other at the same property. This hides that lock, which later versions do not have.
    no_lock = property(lambda _: contextlib.nullcontext(), lambda _, lock: None)
    functools.cached_property.lock = no_lock  # type: ignore[attr-defined]
