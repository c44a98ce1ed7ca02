"""`knowledge-lost` as a check. When the alarm is raised is tested in history/."""

from fusty.checks.registry import CHECKS, is_loss_alarm
from support import samples
from support.scanned import hits
from support.world import write


def test_one_snapshot_shows_no_loss_even_where_git_has_the_old_text(world):
    project = world.project()
    world.commit(project, samples.ctx(learnings=10))
    write(project, samples.ctx(learnings=0))
    assert hits(world, "knowledge-lost", project) == []


def test_it_is_the_only_loss_alarm():
    assert list(filter(is_loss_alarm, [*CHECKS, "from-another-release", None])) == ["knowledge-lost"]
