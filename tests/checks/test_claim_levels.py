"""Which evidence makes a dead claim a notice, by the kind of name and the kind of file."""

import json

import pytest

from fusty.agents.claude import project_folder_name
from support.scanned import TODAY, days_ago, scan
from support.world import write

SKILL = ".claude/skills/routes/SKILL.md"
NOTES = [".serena/memories/routes.md", "memory-bank/systemPatterns.md"]
CODE = "def list_routes():\n    return []\n"
LINE = "Routes are in `src/routes.py`.\n"
DELETED = {"src/routes.py": None}
RENAMED = DELETED | {"src/urls.py": CODE}


def broken(world, before, after, days=30):
    """A repository that was changed some days ago, or with None for the days, in a change that is not committed."""
    project = world.project()
    world.commit(project, {"src/routes.py": CODE, "src/main.py": "pass\n", **before}, day=days_ago(60))
    write(project, {path: text for path, text in after.items() if text is not None})
    for path in (path for path, text in after.items() if text is None):
        (project / path).unlink()
    if days is not None:
        world.commit(project, day=days_ago(days))
    return project


def levels(world, project):
    return [str(finding.level) for finding in scan(world, project, TODAY).findings if finding.broken_at is not None]


@pytest.mark.parametrize(
    ("name", "source", "level"),
    [
        ("findRoute", "export function findRoute(path) {", "notice"),
        ("findRoute", "  async findRoute(path) {", "notice"),
        ("findRoute", "  findRoute?: string;", "notice"),
        ("find_route", "    pub find_route: bool,", "notice"),
        ("find_route", "    find_route: bool = False", "notice"),
        ("MOST_ROUTES", "MOST_ROUTES = 5", "notice"),
        ("MOST_ROUTES", "limit(process.env.MOST_ROUTES)", "notice"),
        ("MOST_ROUTES", 'limit(os.environ.get("MOST_ROUTES"))', "notice"),
        ("MOST_ROUTES", 'limit(os.Getenv("MOST_ROUTES"))', "notice"),
        ("MOST_ROUTES", 'run(env={"MOST_ROUTES": "5"})', "info"),
        ("findRoute", 'allow(["findRoute"])', "info"),
        ("findRoute", "  findRoute: true,", "info"),
        ("find_route", "    find_route=True,", "info"),
    ],
)
def test_a_symbol_is_a_notice_only_if_the_code_defined_it_or_read_it_from_the_environment(world, name, source, level):
    project = broken(world, {"CLAUDE.md": f"Use `{name}`.\n", "src/a.ts": f"{source}\n"}, {"src/a.ts": "\n"})
    assert levels(world, project) == [level]


def test_a_definition_counts_even_if_an_earlier_file_only_uses_the_name(world):
    before = {"CLAUDE.md": "Use `list_routes`.\n", "src/a.py": 'call("list_routes")\n'}
    assert levels(world, broken(world, before, DELETED | {"src/a.py": None})) == ["notice"]


@pytest.mark.parametrize("path", [SKILL, *NOTES])
@pytest.mark.parametrize(("days", "level"), [(None, "notice"), (7, "notice"), (8, "info")])
def test_in_a_skill_or_a_committed_note_a_deletion_is_a_notice_only_while_it_is_fresh(world, path, days, level):
    assert levels(world, broken(world, {path: LINE}, DELETED, days)) == [level]


def scripts(**named):
    return {"package.json": json.dumps({"scripts": named})}


@pytest.mark.parametrize(
    ("line", "after", "level"),
    [
        (LINE, RENAMED, "notice"),
        (LINE, DELETED | {"archive/routes.py": CODE}, "info"),
        ("Call `list_routes()`.\n", {"src/routes.py": CODE.replace("list_", "all_")}, "notice"),
        ("Call `list_routes()`.\n", DELETED, "info"),
        ("Run `npm run lint`.\n", scripts(vet="a"), "notice"),
        ("Run `npm run lint`.\n", scripts(vet="b"), "info"),
        ("- Go 1.21\n", {"go.mod": "go 1.26\n"}, "info"),
    ],
)
def test_in_a_skill_an_old_break_is_a_notice_only_if_something_took_its_place(world, line, after, level):
    before = {SKILL: line, "go.mod": "go 1.21\n"} | scripts(lint="a")
    assert levels(world, broken(world, before, after)) == [level]


@pytest.mark.parametrize("path", NOTES)
def test_in_a_committed_note_even_a_rename_is_only_listed_once_it_is_old(world, path):
    assert levels(world, broken(world, {path: LINE}, RENAMED)) == ["info"]


def test_an_old_deletion_stays_a_notice_in_an_instruction_file(world):
    assert levels(world, broken(world, {"CLAUDE.md": LINE}, DELETED)) == ["notice"]


def test_an_old_deletion_stays_a_notice_in_memory_outside_git(world):
    project = broken(world, {}, DELETED)
    write(world.home / ".claude/projects" / project_folder_name(project), {"memory/MEMORY.md": LINE})
    assert levels(world, project) == ["notice"]
