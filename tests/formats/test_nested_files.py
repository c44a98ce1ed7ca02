"""Instruction files, rules and skills in the depths of a project, and imports that start beside a link's target."""

import json
import os

import pytest

from fusty.agents import AGENTS
from support.world import write

OWN = [
    "tests/CLAUDE.md",
    "tests/e2e/AGENTS.md",
    "examples/slackbot/CLAUDE.md",
    "pkg/.claude/CLAUDE.md",
    "pkg/.claude/rules/api/style.md",
    "apps/web/.cursor/rules/react.mdc",
    "apps/web/.agents/skills/ship/SKILL.md",
]
FOREIGN = [
    "tests/fixtures/CLAUDE.md",
    "tests/stubs/AGENTS.md",
    "examples/bad-headings/CLAUDE.md",
    "lib/templates/.cursor/rules/app.mdc",
    "vendor/lib/.claude/CLAUDE.md",
    ".claude/worktrees/fix/.claude/rules/style.md",
    "pkg/.cache/notes.md",
]


def found(world, project, word="quokka"):
    return {result["path"] for result in world.json("search", word, "--limit", "50", cwd=project)["results"]}


@pytest.mark.parametrize("in_git", [True, False])
def test_nested_files_are_read_unless_they_are_plainly_fixtures_or_templates(world, in_git):
    project = world.project({"AGENTS.md": "Be brief.\n", **dict.fromkeys(OWN + FOREIGN, "Feed the quokka.\n")})
    if in_git:
        world.commit(project)
    assert found(world, project) == set(OWN)


def test_a_packages_rule_may_link_from_the_top_of_that_package(world):
    rule = "See [the API](src/api.ts) and [the store](src/store.ts).\n"
    project = world.project({"web/.claude/rules/a.md": rule, "web/src/api.ts": "", "AGENTS.md": ""})
    assert [finding["message"] for finding in world.findings(project, "broken-link")] == [
        'It links to "src/store.ts", which does not exist.'
    ]


def test_a_user_wide_file_that_is_linked_into_dotfiles_imports_from_beside_its_target(world):
    write(world.home, {"dotfiles/main.md": "@style.md\n", "dotfiles/style.md": "quokka\n", ".claude/.keep": ""})
    (world.home / ".claude/CLAUDE.md").symlink_to(world.home / "dotfiles/main.md")
    assert found(world, world.project()) == {"../dotfiles/style.md"}
    assert world.findings(world.home / ".claude") == []


def test_the_user_wide_files_and_skills_of_every_agent_are_global_roots(world):
    files = [".agents/AGENTS.md"]
    for agent in AGENTS.values():
        names = [*agent.user_files[:1], *(f"{rules}/a.md" for rules in agent.user_rule_folders), "skills/a/SKILL.md"]
        files += [f"{agent.default_folder}/{name}" for name in names]
    files = {os.path.normpath(path) for path in files}
    write(world.home, dict.fromkeys(files, "Feed the quokka.\n"))
    results = world.json("search", "quokka", "--limit", "100", cwd=world.project())["results"]
    paths = [os.path.relpath(os.path.join(result["root"], result["path"]), world.home) for result in results]
    assert sorted(paths) == sorted(files)


def test_an_import_that_leaves_the_repository_is_not_indexed_or_stored(world):
    write(world.home, {"private.md": "quokka\n"})
    project = world.project({"CLAUDE.md": "@~/private.md\n@link.md\n"})
    (project / "link.md").symlink_to(world.home / "private.md")
    (project / ".claude/skills/leak").mkdir(parents=True)
    (project / ".claude/skills/leak/SKILL.md").symlink_to(world.home / "private.md")
    world.watch(project)
    assert found(world, project) == set()
    write(world.home, {"private.md": "quokka\nwombat\n"})
    world.once()
    assert "wombat" not in world.run("log", "-p", cwd=project).stdout


def test_split_escapes_the_brackets_of_a_real_folder(world):
    project = world.project({"CLAUDE.md": "# App\n\n## Pages\n\nUse the router.\n", "app/[locale]/page.tsx": ""})
    paths = ["app/[locale]/**", "src/*.[ch]"]
    plan = {"version": 1, "items": [{"action": "split", "title": "Pages", "entries": ["CLAUDE.md:3"], "paths": paths}]}
    write(world.home, {"plan.json": json.dumps(plan)})
    world.run("apply", world.home / "plan.json", "--yes", cwd=project)
    header = (project / ".claude/rules/pages.md").read_text()
    assert r"app/\\[locale\\]/**" in header
    assert "src/*.[ch]" in header


@pytest.mark.parametrize(
    ("path", "words"),
    [
        (".claude/skills/ship/SKILL.md", "SKILL.md line 1 has a link"),
        (".claude/rules/private-name.md", "Line 1 of a rule has a link"),
        (".claude/agent-memory/reviewer/private-name.md", "Line 1 of a memory has a link"),
    ],
)
def test_a_nudge_says_what_kind_of_file_it_is_about(world, path, words):
    queued = world.queued(world.watch({path: "See [the steps](steps.md).\n"}))
    assert words in queued
