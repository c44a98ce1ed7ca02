import pytest

from support import samples
from support.watched import Watched


@pytest.fixture
def watched(world):
    """A healthy project under the real daemon."""
    return Watched(world, world.project(samples.ctx(5) | {"README.txt": ""})).start()
