"""`fusty report`: where its file lands. report/html has the page itself."""

from support.world import write

FILES = {"CLAUDE.md": "Be brief.\n"}


def test_it_warns_only_if_a_commit_could_take_other_projects_with_it(world):
    project = world.project(FILES)
    world.commit(project)
    other = world.watch(FILES, "other")

    done = world.run("report", cwd=project)
    assert done.stderr == "Do not commit fusty-report.html: it tells of 1 other project, and git does not ignore it.\n"
    assert done.stdout == f"{project}/fusty-report.html\n"

    assert world.run("report", ".", cwd=project).stderr == ""
    assert world.run("report", project, other, "-o", "../outside.html", cwd=project).stderr == ""
    write(project, {".gitignore": "fusty-report.html\n"})
    assert world.run("report", cwd=project).stderr == ""
