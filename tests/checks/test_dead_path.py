"""`dead-path`."""

import pytest

from support.scanned import fields, hits, scan

GUIDE = "# Guide\n\nRoutes are in `src/app.py`.\n"


def repository(world, guide=GUIDE):
    project = world.project()
    world.commit(project, {"CLAUDE.md": guide, "src/app.py": "routes\n", "src/db.py": "models\n"})
    return project


def delete_the_routes(world, project):
    (project / "src/app.py").unlink()
    return world.commit(project, day="2026-12-01")


def test_a_renamed_path_is_reported_with_its_new_name_and_a_fix(world):
    project = repository(world)
    commit = world.rename(project, {"src/app.py": "src/server.py"})
    (hit,) = hits(world, "dead-path", project)
    assert (hit.path, hit.line, hit.key) == ("CLAUDE.md", 3, "src/app.py")
    assert hit.message == f'It names "src/app.py", which was renamed to "src/server.py" in commit {commit[:7]}.'
    (finding,) = scan(world, project).findings
    assert fields(finding.fixes, "name") == ["rename"]


def test_a_deleted_path_is_reported_with_its_commit_and_no_fix(world):
    project = repository(world)
    commit = delete_the_routes(world, project)
    (finding,) = scan(world, project).findings
    assert finding.message == f'It names "src/app.py", which was deleted in commit {commit[:7]}.'
    assert finding.evidence == f"commit {commit[:7]}, 2026-12-01"
    assert finding.fixes == ()


@pytest.mark.parametrize(
    "guide",
    [
        pytest.param("Models are in `src/db.py`.\n", id="it exists"),
        pytest.param("Views are in `src/views.py`.\n", id="git never saw it"),
        pytest.param("`src/app.py` was removed.\n", id="the sentence tells of its past"),
        pytest.param("See [`src/app.py`](src/app.py).\n", id="the line has a broken link"),
    ],
)
def test_a_path_is_not_reported_if(world, guide):
    project = repository(world, guide)
    delete_the_routes(world, project)
    assert hits(world, "dead-path", project) == []


def test_without_git_no_path_is_dead(world):
    assert hits(world, "dead-path", {"CLAUDE.md": GUIDE}) == []
