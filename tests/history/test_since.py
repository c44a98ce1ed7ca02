"""`check --since` judges what git tracks, and nothing else."""

import pytest

from support import ref_formats, samples
from support.world import append, write

GUIDE = samples.sections(4)


@pytest.fixture
def project(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": GUIDE, ".gitignore": "*.local.md\n", "src/a.py": "a\n"})
    return project


def since(world, project, revision="HEAD"):
    findings = world.json("check", "--ci", "--since", revision, cwd=project)["findings"]
    return [finding["check"] for finding in findings if finding["level"] != "info"]


def test_a_link_to_a_file_is_broken_until_the_file_is_added(world, project):
    write(project, {"docs/new.md": "New.\n", "CLAUDE.md": GUIDE + "\nSee [this](docs/new.md).\n"})
    assert since(world, project) == ["broken-link"]

    world.git(project, "add", "docs/new.md")
    assert since(world, project) == []


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.local.md"])
def test_an_untracked_or_ignored_file_is_not_judged_and_excuses_no_loss(world, project, name):
    write(project, {name: GUIDE + "\n[gone](gone.md)\n"})
    assert since(world, project) == []

    (project / "CLAUDE.md").unlink()
    assert since(world, project) == ["knowledge-lost"]


def test_a_file_that_git_no_longer_tracks_is_lost(world, project):
    world.git(project, "rm", "--cached", "CLAUDE.md")

    assert since(world, project) == ["knowledge-lost"]


def test_converted_line_ends_are_no_growth(world, project):
    large = samples.sections(90)
    world.commit(project, {"CLAUDE.md": large, ".gitattributes": "*.md text eol=crlf\n"})
    write(project, {"CLAUDE.md": large.replace("\n", "\r\n")})

    assert since(world, project) == []


def test_an_import_of_any_kind_of_file_counts_on_both_sides(world, project):
    world.commit(project, {"CLAUDE.md": "@more.txt\n", "more.txt": samples.sections(90)})
    assert since(world, project) == []

    append(project / "more.txt", GUIDE)
    assert "heavy-context" in since(world, project)


def test_a_deeply_nested_file_is_judged(world, project):
    world.commit(project, {"a/b/c/d/e/f/g/CLAUDE.md": "[gone](gone.md)\n"})

    assert since(world, project) == []
    assert since(world, project, "HEAD~") == ["broken-link"]


def test_a_sparse_checkout_hides_no_file_and_no_loss(world, project):
    world.commit(project, samples.ctx(8))
    world.git(project, "sparse-checkout", "set", "src")
    assert since(world, project) == []

    world.git(project, "rm", "--sparse", ".context/LEARNINGS.md")
    assert since(world, project) == ["knowledge-lost"]


def test_a_submodule_can_be_linked_to_and_is_not_judged(world, project):
    world.commit(inner := world.project(name="inner"), samples.ctx(40) | {"CLAUDE.md": "[gone](gone.md)\n"})
    world.git(project, "-c", "protocol.file.allow=always", "submodule", "add", inner, "inner")
    append(project / "CLAUDE.md", "\nSee [this](inner/CLAUDE.md).\n")
    assert since(world, project) == []

    world.commit(project)
    assert since(world, project) == []

    world.git(project, "submodule", "deinit", "--all")
    assert since(world, project) == []


@pytest.mark.parametrize("new_git", [False, True])
def test_a_blobless_clone_fails_with_a_remedy_that_works(world, project, new_git):
    if new_git:
        ref_formats.use_reftable_git(world)
    world.commit(project, {"CLAUDE.md": "# Guide\n"})
    world.git(project, "config", "uploadpack.allowFilter", "true")
    world.git(world.folder, "clone", "--filter=blob:none", project.as_uri(), clone := world.folder / "clone")
    assert "`git diff HEAD~`" in world.run("check", "--ci", "--since", "HEAD~", cwd=clone, expect=2).stderr

    world.git(clone, "diff", "HEAD~")
    assert since(world, clone, "HEAD~") == ["knowledge-lost"]


def test_results_and_errors_name_the_work_tree_and_never_its_copy(world, project):
    world.commit(project, samples.ctx(40))
    result = world.json("check", "--since", "HEAD~", cwd=project)
    assert {finding["root"] for finding in result["findings"]} == {f"{project}/.context"}
    assert {root["path"] for root in result["roots"]} == {str(project), f"{project}/.context"}

    world.commit(project, {".fusty.toml": "broken = ["})
    done = world.run("check", "--since", "HEAD~", cwd=project, expect=2)
    assert f"{project}/.fusty.toml" in done.stderr
    assert "since-" not in done.stdout + done.stderr
