"""What is concluded from a broken or renamed manifest, a doubtful rename, and a skill about another branch."""

import pytest

from support.scanned import fields, hits
from support.world import write

MANIFESTS = {
    "Makefile": ("Run `make lint`.", "lint: build\n\ttrue\nbuild:\n"),
    "justfile": ("Run `just lint`.", "lint: build\n  true\nbuild:\n"),
    "Taskfile.yml": ("Run `task lint`.", "tasks:\n  lint: a\n"),
    "pyproject.toml": ("We use Django 4.2.", '[project]\ndependencies = ["django==4.2"]\n'),
    "go.mod": ("We use Go 1.21.", "module a\n\ngo 1.21\n"),
}


def project_with(world, name):
    guide, text = MANIFESTS[name]
    project = world.project()
    world.commit(project, {"CLAUDE.md": guide, name: text})
    return project


def dead_claims(world, project):
    return hits(world, "dead-command", project) + hits(world, "wrong-version", project)


@pytest.mark.parametrize("name", MANIFESTS)
def test_a_claim_is_dead_once_its_manifest_is_deleted(world, name):
    project = project_with(world, name)
    (project / name).unlink()
    assert len(dead_claims(world, project)) == 1


@pytest.mark.parametrize("text", ["", "\n", "\0" * 100])
@pytest.mark.parametrize("name", MANIFESTS)
def test_a_claim_is_unknown_while_its_manifest_is_empty(world, name, text):
    assert dead_claims(world, write(project_with(world, name), {name: text})) == []


@pytest.mark.parametrize("text", ["lint build\n\ttrue\nbuild:\n", "<html>404 Not Found</html>\n"])
@pytest.mark.parametrize("name", ["Makefile", "justfile"])
def test_a_claim_is_unknown_while_its_runner_would_refuse_the_manifest(world, name, text):
    assert dead_claims(world, write(project_with(world, name), {name: text})) == []


def test_a_target_may_be_indented(world):
    assert dead_claims(world, write(project_with(world, "Makefile"), {"Makefile": "  lint:\n\ttrue\n"})) == []


def test_directives_and_definitions_are_no_fault_in_a_makefile(world):
    text = "ifdef CI\nexport A\nendif\ndefine HELP\nplain words\nendef\nbuild:\n"
    assert len(dead_claims(world, write(project_with(world, "Makefile"), {"Makefile": text}))) == 1


@pytest.mark.parametrize(("name", "new_name"), [("Makefile", "GNUmakefile"), ("Taskfile.yml", "Taskfile.yaml")])
def test_a_manifest_that_was_renamed_and_not_committed_still_counts(world, name, new_name):
    project = project_with(world, name)
    (project / name).rename(project / new_name)
    assert dead_claims(world, project) == []


def test_a_dependency_is_not_dropped_if_the_list_comes_from_another_file(world):
    project = project_with(world, "pyproject.toml")
    world.commit(project, {"pyproject.toml": '[project]\ndynamic = ["dependencies"]\n', "deps.txt": "django==4.2\n"})
    assert dead_claims(world, project) == []


@pytest.mark.parametrize(
    ("before", "after", "new_name"),
    [
        ("stage: a ## Try it\n\t./go\n", "live: a ## Do it\n\t./go\n", "live"),
        ("stage:\n\t./go $@\n", "live:\n\t./go $@\n", ""),
        ("stage: a\n\t./go\n", "live: b\n\t./go\n", ""),
    ],
)
def test_a_target_has_a_new_name_only_if_that_does_the_same(world, before, after, new_name):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "Run `make stage`.", "Makefile": before})
    world.commit(project, {"Makefile": after})
    assert fields(fields(dead_claims(world, project), "subject"), "new_name") == [new_name]


@pytest.mark.parametrize(
    ("new_files", "replacement"),
    [
        ({"logs/.gitkeep": "", "src/a.py": "a = 1\n"}, ""),
        ({"lib/__init__.py": "", "lib/a.py": "a = 1\n"}, "lib/__init__.py"),
    ],
)
def test_an_empty_file_is_renamed_only_along_with_its_folder(world, new_files, replacement):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "See `src/__init__.py`.", "src/__init__.py": "", "src/a.py": "a = 1\n"})
    for file in (project / "src").iterdir():
        file.unlink()
    world.commit(project, new_files)
    assert fields(fields(hits(world, "dead-path", project), "subject"), "replacement") == [replacement]


@pytest.mark.parametrize(
    ("new", "is_offered"),
    [
        ("lib/agent.ts", True),
        ("src/agent.tsx", True),
        ("src/agent/index.ts", True),
        ("src/agent/crud.ts", False),
        ("docs/archive/agent.ts", False),
        ("docs/agent.ts.template", False),
    ],
)
def test_a_part_or_a_relic_of_a_file_is_not_offered_in_its_place(world, new, is_offered):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "See `src/agent.ts`.", "src/agent.ts": "let a = 1\n"})
    (project / "src/agent.ts").unlink()
    world.commit(project, {new: "let a = 1\n"})
    assert fields(fields(hits(world, "dead-path", project), "subject"), "replacement") == [new if is_offered else ""]


@pytest.mark.parametrize(
    ("step", "level"),
    [
        ("git show origin/extras:src/a.py > src/a.py", "info"),
        ("git merge upstream/extras", "info"),
        ("git merge origin/main", "notice"),
    ],
)
def test_a_skill_that_takes_code_from_another_branch_does_not_nudge(world, step, level):
    project = world.project()
    skill = f"---\nname: add\ndescription: Add it.\n---\nRun `{step}`.\n\nSee `src/a.py`.\n"
    world.commit(project, {"CLAUDE.md": "Be brief.\n", ".claude/skills/add/SKILL.md": skill, "src/a.py": "a = 1\n"})
    (project / "src/a.py").unlink()
    assert [finding["level"] for finding in world.findings(project, "dead-path")] == [level]
