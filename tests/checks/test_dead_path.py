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


def fixed(world, project, file="CLAUDE.md"):
    world.run("fix", "--yes", cwd=project)
    return (project / file).read_text()


def test_the_fix_follows_renames_to_the_present_name(world):
    project = repository(world)
    commit = world.rename(project, {"src/app.py": "src/server.py"})
    world.rename(project, {"src/server.py": "src/web.py"})
    (hit,) = hits(world, "dead-path", project)
    assert hit.message.endswith(f'renamed to "src/server.py" in commit {commit[:7]}, and is now "src/web.py".')
    assert fixed(world, project) == GUIDE.replace("app", "web")


@pytest.mark.parametrize("is_committed", [True, False])
def test_there_is_no_fix_if_the_renamed_file_is_gone_too(world, is_committed):
    project = repository(world)
    world.rename(project, {"src/app.py": "src/server.py"})
    (project / "src/server.py").unlink()
    if is_committed:
        world.commit(project)
    (hit,) = hits(world, "dead-path", project)
    assert hit.message.endswith(", and that is gone too.")
    assert fixed(world, project) == GUIDE


def test_one_finding_mends_every_line_but_those_about_the_past(world):
    guide = "See `{0}`.\n\nEdit {0}, at `{0}:12`.\n\nIt was `src/app.py` at first.\n"
    project = repository(world, guide.format("src/app.py"))
    world.rename(project, {"src/app.py": "src/server.py"})
    assert fields(hits(world, "dead-path", project), "line") == [1]
    assert fixed(world, project) == guide.format("src/server.py")


@pytest.mark.parametrize(
    ("written", "moved_to", "mended"),
    [
        ("src/a.py", "pkg/src/b.py", "src/b.py"),
        ("./src/a.py", "pkg/src/b.py", "./src/b.py"),
        ("pkg/src/a.py", "pkg/src/b.py", "pkg/src/b.py"),
        ("./src/a.py", "b.py", "../b.py"),
    ],
)
def test_the_new_path_starts_from_the_same_folder_as_the_old(world, written, moved_to, mended):
    project = world.project()
    world.commit(project, {"pkg/CLAUDE.md": f"See `{written}`.\n", "pkg/src/a.py": "code\n"})
    world.rename(project, {"pkg/src/a.py": moved_to})
    assert fixed(world, project, "pkg/CLAUDE.md") == f"See `{mended}`.\n"


@pytest.mark.parametrize(
    ("moves", "mended"),
    [
        pytest.param({"src/util/a.py": "src/lib/a.py", "src/util/b.py": "src/lib/b.py"}, "src/lib/", id="together"),
        pytest.param({"src/util/a.py": "src/lib/a.py", "src/util/b.py": "src/b.py"}, "src/util/", id="apart"),
    ],
)
def test_a_folder_has_a_new_name_only_if_its_files_moved_together(world, moves, mended):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "See `src/util/`.\n", "src/util/a.py": "one\n", "src/util/b.py": "two\n"})
    (project / "src/lib").mkdir()
    for old, new in moves.items():
        (project / old).rename(project / new)
    (project / "src/util").rmdir()
    world.commit(project)
    assert fixed(world, project) == f"See `{mended}`.\n"


def test_a_new_name_with_a_space_is_not_written(world):
    project = repository(world)
    world.rename(project, {"src/app.py": "src/my app.py"})
    assert fixed(world, project) == GUIDE
