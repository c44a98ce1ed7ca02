import pytest

from support import samples
from support.watched import Watched


@pytest.fixture
def budget():
    """The usual budget of watches, for a test that is not marked `also_dormant`."""
    return ""


@pytest.fixture
def watched(world, budget):
    """A healthy project under the real daemon."""
    return Watched(world, world.project(samples.ctx(5) | {"README.txt": ""}), budget=budget).start()
