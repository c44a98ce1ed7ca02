import time

import pytest

from fusty.reading.cache import ScanCache


@pytest.fixture
def cache_at(monkeypatch):
    """Make the cache of a scan that starts at a given time."""

    def make(started_ns, earlier=None):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time_ns", lambda: started_ns)
            return ScanCache(earlier)

    return make


@pytest.fixture
def later_cache(cache_at):
    """Make the cache of a scan that starts once the test's files have settled."""
    return lambda earlier=None: cache_at(time.time_ns() + 10**10, earlier)
