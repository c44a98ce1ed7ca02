import os
import time

import pytest

from support.world import World


@pytest.fixture(autouse=True)
def world(tmp_path, monkeypatch):
    """Every test, in process or not, gets a throwaway HOME and none of the caller's environment."""
    world = World(tmp_path.resolve())
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    time.tzset()
    yield world
    world.close()
