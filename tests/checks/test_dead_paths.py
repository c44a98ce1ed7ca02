"""`dead-path`."""

import shutil

import pytest

from fusty.agents.claude import project_folder_name
from support.scanned import fields, hits, scan
from support.world import write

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


def test_every_line_is_reported_and_mended_but_those_about_the_past(world):
    guide = "See `{0}`.\n\nEdit {0}, at `{0}:12`.\n\nIt was `src/app.py` at first.\n"
    project = repository(world, guide.format("src/app.py"))
    world.rename(project, {"src/app.py": "src/server.py"})
    assert fields(hits(world, "dead-path", project), "line") == [1, 3]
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


def lines_reported(world, guide, files, removed, where="CLAUDE.md"):
    project = world.project()
    world.commit(project, {where: guide, "main.py": "", **dict.fromkeys(files, "code\n")})
    world.git(project, "rm", "-qr", *removed)
    world.commit(project)
    return fields(hits(world, "dead-path", project), "line")


@pytest.mark.parametrize(
    ("guide", "lines"),
    [
        ("Run `node web/old/a.ts --check` first.\n", [1]),
        ("```sh\ncd web\nnode old/a.ts\necho 'web/old/a.ts'\n```\n", [3]),
        ("```\nweb/\n├── new/\n└── old/   # try things here\n    └── a.ts\n```\n", [4]),
        ("```\napp/\n  web/\n    new/\n    old/\n```\n", [5]),
        ("Tests match `web/old/**/*.ts`.\n", [1]),
        ("See [it](mdc:web/old/a.ts).\n", [1]),
        ("Start from `old/a.ts`, in the package.\n", [1]),
        ("Start from `a.ts`.\n", []),
        ("```js\nrequire(web/old/a.ts)\n```\n", []),
    ],
    ids=["command", "fence", "tree", "indented tree", "glob", "mdc", "from a package", "short for another", "sample"],
)
def test_a_path_is_found_however_it_is_written(world, guide, lines):
    assert lines_reported(world, guide, ["web/old/a.ts", "web/new/a.ts"], ["web/old"]) == lines


def test_a_namesake_that_it_cannot_be_short_for_hides_nothing(world):
    assert lines_reported(world, "- `ci/AGENTS.md` explains it.\n", ["ci/AGENTS.md"], ["ci"], "AGENTS.md") == [1]


def test_a_bare_name_that_had_gone_before_its_line_was_written_is_no_claim(world):
    project = world.project()
    world.commit(project, {"setup.py": "code\n", "CLAUDE.md": "Be brief.\n"})
    world.git(project, "rm", "-q", "setup.py")
    world.commit(project)
    world.commit(project, {"CLAUDE.md": "We keep no `setup.py`.\n"})
    assert hits(world, "dead-path", project) == []


def test_a_rename_that_is_not_committed_is_reported_and_mended(world):
    project = repository(world)
    (project / "src/app.py").rename(project / "src/server.py")
    (hit,) = hits(world, "dead-path", project)
    assert hit.message.endswith('renamed to "src/server.py" in a change that is not committed yet.')
    assert fixed(world, project) == GUIDE.replace("app", "server")


@pytest.mark.parametrize(
    ("path", "level"),
    [
        (".claude/skills/routes/SKILL.md", "notice"),
        (".agents/skills/a/SKILL.md", "notice"),
        (".agents/skills/a/b.md", "info"),
        (".claude/agents/a.md", "info"),
    ],
)
def test_skills_are_read_and_definitions_are_only_listed(world, path, level):
    project = repository(world, "Be brief.\n")
    world.commit(project, {path: f"---\nname: {path.split('/')[-2]}\ndescription: Add a route.\n---\n{GUIDE}"})
    (project / "src/app.py").unlink()
    assert [(finding.path, str(finding.level)) for finding in scan(world, project).findings] == [(path, level)]


@pytest.mark.parametrize(("branch", "paths"), [("main", ["MEMORY.md"]), ("feature", [])])
def test_memory_outside_git_is_judged_by_the_default_branch(world, branch, paths):
    project = repository(world, "Be brief.\n")
    write(world.home / ".claude/projects" / project_folder_name(project), {"memory/MEMORY.md": GUIDE})
    world.git(project, "checkout", "-qB", branch)
    delete_the_routes(world, project)
    assert fields(hits(world, "dead-path", project), "path") == paths


def test_a_folder_whose_files_joined_another_is_not_renamed_to_it(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "See `a/notes/`.\n", "a/notes/one.txt": "one\n", "specs/two.txt": "two\n"})
    world.rename(project, {"a/notes/one.txt": "specs/one.txt"})
    shutil.rmtree(project / "a", ignore_errors=True)
    (hit,) = hits(world, "dead-path", project)
    assert "which was deleted" in hit.message


def test_a_branch_is_not_taken_for_the_end_of_a_path(world):
    assert lines_reported(world, "Tag `origin/main`.\n", ["data/refs/origin/main"], ["data"]) == []


@pytest.mark.parametrize("by", ["id", "comment"])
def test_ignoring_the_first_line_that_names_a_path_ignores_the_others(world, by):
    guide = f"{GUIDE}\n## Tests\n\nThey cover `src/app.py`.\n"
    project = repository(world, guide)
    delete_the_routes(world, project)
    first, _ = scan(world, project).findings
    ignoring = {
        "id": {".fusty.toml": f'[[ignore]]\nid = "{first.id}"\n'},
        "comment": {"CLAUDE.md": guide.replace("Routes", "<!-- fusty: ignore dead-path -->\nRoutes")},
    }
    assert scan(world, write(project, ignoring[by])).findings == []


def levels(world, project):
    return [str(finding.level) for finding in scan(world, project).findings if finding.check == "dead-path"]


def levels_once_removed(world, guide, removed, after=None):
    project = world.project()
    world.commit(project, {"CLAUDE.md": guide, "src/db.py": "models\n", removed: "text\n"})
    world.git(project, "rm", "-q", removed)
    world.commit(project, after or {})
    return levels(world, project)


@pytest.mark.parametrize(
    ("guide", "level"),
    [
        pytest.param("```\napp/\n  src/\n    db.py\n    web.py\n```\n", "notice", id="this repository's tree"),
        pytest.param("```\nsrc/\n├─ db.py\n├─ web.py\n└─ [name].py\n```\n", "info", id="a placeholder"),
        pytest.param("```\nmy-app/\n├─ public/\n├─ logo.png\n└─ src/web.py\n```\n", "info", id="another tree"),
        pytest.param("See `src/web.py`, `a/b.py`, `a/c.py` and `a/d.py`.\n", "info", id="another project's paths"),
        pytest.param("Run `cd my-app && python src/web.py`.\n", "info", id="another folder"),
    ],
)
def test_a_path_among_those_of_another_project_is_only_listed(world, guide, level):
    assert levels_once_removed(world, guide, "src/web.py") == [level]


@pytest.mark.parametrize(
    ("name", "removed", "after", "level"),
    [
        pytest.param("kb/facts/", "kb/facts/a.txt", {"a.py": "# kb/facts\n"}, "notice", id="only in a comment"),
        pytest.param("kb/facts/", "kb/facts/a.txt", {"a.py": "Path('kb/facts')\n"}, "info", id="a string in the code"),
        pytest.param("kb/facts/", "kb/facts/.gitkeep", {}, "info", id="kept empty"),
        pytest.param("web/dist/a.js", "web/dist/a.js", {}, "info", id="output"),
        pytest.param("package.json", "package.json", {}, "info", id="a kind of file"),
    ],
)
def test_a_path_that_may_be_made_on_demand_is_only_listed(world, name, removed, after, level):
    assert levels_once_removed(world, f"See `{name}`.\n", removed, after) == [level]


def test_a_folder_that_was_removed_to_be_ignored_is_only_listed_once_it_is_not_ignored(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "See `kb/facts/`.\n", "kb/facts/a.txt": "text\n"})
    world.git(project, "rm", "-qr", "kb")
    world.commit(project, {".gitignore": "/kb/\n"})
    world.commit(project, {".gitignore": ""})
    assert levels(world, project) == ["info"]


@pytest.mark.parametrize(
    "guide",
    [
        "Find the commit that still contains `src/web.py`.",
        "If `src/web.py` exists, read it.",
        "Save the result to `src/web.py`.",
        "Edit `src/web.py` in the user's project.",
        "Use the package, not `src/web.py`.",
    ],
)
def test_a_line_that_does_not_say_that_a_path_is_here_is_no_claim(world, guide):
    assert levels_once_removed(world, f"{guide}\n", "src/web.py") == []


@pytest.mark.parametrize(("earlier", "level"), [(GUIDE, "notice"), ("Be kind.\n", "info")], ids=["moved", "new"])
def test_a_line_written_long_after_its_path_went_is_only_listed_unless_it_came_from_another_file(world, earlier, level):
    project = world.project()
    world.commit(project, {"docs/a.md": earlier, "src/app.py": "routes\n"}, day="2026-01-01")
    (project / "src/app.py").unlink()
    world.commit(project, day="2026-02-01")
    world.commit(project, {"docs/a.md": "Be brief.\n", "CLAUDE.md": GUIDE}, day="2026-06-01")
    assert levels(world, project) == [level]


def test_a_path_that_is_only_listed_is_not_mended(world):
    guide = "Run `cd my-app && python src/app.py`.\n"
    project = repository(world, f"{guide}\n{GUIDE}")
    world.rename(project, {"src/app.py": "src/server.py"})
    assert fixed(world, project) == f"{guide}\n{GUIDE.replace('app', 'server')}"


@pytest.mark.parametrize(
    "link", ["[{0}.py](mdc:src/{0}.py)", "[`{0}.py`](mdc:src/{0}.py)", "[`src/{0}.py`](./src/{0}.py)"]
)
def test_a_links_label_and_target_are_mended_together(world, link):
    project = repository(world, f"{GUIDE}\nSee {link.format('app')}.\n")
    world.rename(project, {"src/app.py": "src/server.py"})
    assert fixed(world, project) == f"{GUIDE.replace('app', 'server')}\nSee {link.format('server')}.\n"


def test_no_new_label_is_put_over_a_dead_target(world):
    link = "\nSee [`src/app.py`](lib/src/app.py).\n"
    project = repository(world, GUIDE + link)
    world.rename(project, {"src/app.py": "src/server.py"})
    assert fixed(world, project) == GUIDE.replace("app", "server") + link


@pytest.mark.parametrize("file", [".claude/commands/ship.md", ".claude/rules/archive/routes.md"])
@pytest.mark.parametrize("text", [GUIDE, "See [the routes](/src/app.md).\n"], ids=["path", "link"])
def test_a_borrowed_or_archived_file_is_mended_only_for_a_finding_that_is_named(world, file, text):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "Be kind.\n", file: text, "src/app.py": "routes\n", "src/app.md": "notes\n"})
    world.rename(project, {"src/app.py": "src/server.py", "src/app.md": "src/server.md"})
    assert fixed(world, project, file) == text
    (finding,) = [finding for finding in scan(world, project).findings if finding.fixes]
    world.run("fix", finding.id, "--yes", cwd=project)
    assert (project / file).read_text() == text.replace("app", "server")


def test_a_table_of_before_and_after_in_another_language_is_no_claim(world):
    assert (
        levels_once_removed(world, "| 修正前 | 修正後 |\n|---|---|\n| `src/web.py` | `web.py` |\n", "src/web.py") == []
    )


@pytest.mark.parametrize(("neighbour", "mended"), [("lib/db.py", "lib/app.py"), ("other/db.py", "src/app.py")])
def test_a_file_that_was_rewritten_as_its_folder_moved_is_followed(world, neighbour, mended):
    project = repository(world)
    shutil.rmtree(project / "src")
    world.commit(project, {neighbour: "models\n", "lib/app.py": "nothing like what it was\n"})
    assert fixed(world, project) == GUIDE.replace("src/app.py", mended)
