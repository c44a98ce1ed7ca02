"""The daemon hears that HEAD has moved, in each of git's formats for refs."""

import pytest

from support import ref_formats, samples
from support.watched import Watched
from support.world import until


@pytest.mark.parametrize("ref_format", ref_formats.REF_FORMATS)
def test_a_switch_that_touches_no_knowledge_file_is_noticed(world, ref_format):
    project = ref_formats.init(world, world.project(), ref_format)
    world.commit(project, samples.ctx(1) | {"CLAUDE.md": "See `src/a.py`.\n", "src/a.py": "a\n", "src/b.py": "b\n"})
    world.git(project, "switch", "-c", "side")
    world.rename(project, {"src/a.py": "src/c.py"})
    world.git(project, "switch", "main")
    Watched(world, project, settings="").start()
    assert world.stored("dead-path") == []

    world.git(project, "switch", "side")

    until(lambda: world.stored("dead-path"), "the dead path to be found", patience=30)
