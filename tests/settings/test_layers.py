import pytest

from support import samples
from support.world import write


def limit(world, project):
    return world.findings(project, "too-many-entries")[0]["limit"]


def test_later_layers_win(world):
    project = world.project(samples.ctx(31))
    world.settings("limits.learnings = 1\n")
    assert limit(world, project) == 1
    assert limit(world, write(project, {".ctxrc": "entry_count_learnings: 2\n"})) == 2
    assert limit(world, write(project, {".fusty.toml": "limits.learnings = 3\n"})) == 3
    assert limit(world, world.add(project, "limits.learnings = 4\n")) == 4
    assert world.run("config", "get", "limits.learnings", cwd=project).stdout == "4\n"


def test_a_repository_may_quieten_a_check_and_only_the_person_may_raise_it(world):
    def levels(text):
        return [finding["level"] for finding in world.findings(world.project(samples.ctx(31) | {".fusty.toml": text}))]

    assert [levels(f'checks.too-many-entries = "{level}"') for level in ("off", "info", "urgent")] == [
        [],
        ["info"],
        ["notice"],
    ]
    world.run("config", "set", "checks.too-many-entries", "urgent")
    assert levels("") == ["urgent"]


def test_a_finding_is_ignored_by_a_rule_or_a_comment(world):
    text = "# Guide\n[a](a.md)\n\n\n\n<!-- fusty: ignore broken-link -->\n[b](b.md)\n\n\n[c](c.md)\n"
    first, last = world.findings(project := world.project({"CLAUDE.md": text}))
    assert world.findings(write(project, {".fusty.toml": f'[[ignore]]\nid = "{first["id"]}"\n'})) == [last]


def test_edits_keep_the_persons_comments(world):
    world.settings("# mine\r\nsnooze_days = 3 # short\r\n")
    project, notes = world.project(samples.ctx()), world.project({"a.md": "[x](x.md)"}, "notes")
    for command in (
        ("add", project),
        ("add", notes, "--as", "markdown", "--global"),
        ("config", "set", "snooze_days", "4"),
    ):
        world.run(*command)
    assert len(world.stored("broken-link")) == 1
    assert "points nowhere" in world.queued()
    for path in (project, notes):
        world.run("remove", path)
    assert world.settings_file.read_bytes().startswith(b"# mine\r\nsnooze_days = 4 # short\r\n")
    assert world.json("status")["projects"] == []
    world.run("add", project)
    assert len(world.json("status")["projects"]) == 1


def test_a_root_that_the_person_names_may_be_a_link_to_elsewhere(world):
    (project := world.project({"CLAUDE.md": "x"})).joinpath("wiki").symlink_to(
        world.project({"a.md": "[x](x.md)"}, "wiki")
    )
    world.run("add", "wiki", "--as", "markdown", cwd=project)
    assert "points nowhere" in world.queued(project)


def test_add_suggests_global_for_an_aria_folder(world):
    assert "--global" in world.run("add", world.project(samples.aria())).stderr


def test_an_unknown_key_gets_the_nearest_known_one(world):
    world.settings("[limits]\nlernings = 5\n")
    assert "did you mean `limits.learnings`" in world.run("check", cwd=world.project()).stderr


@pytest.mark.parametrize("text", ["a = [", "growth = -1", "version = 2", 'desktop.quiet_hours = "night"'])
def test_broken_settings_name_the_file_and_exit_2(world, text):
    world.settings(f"{text}\n")
    assert "config.toml" in world.run("check", expect=2).stderr


@pytest.mark.parametrize("setting", [("limits.learnings", "many"), ("limit.learnings", "5"), ("checks.orphans", "off")])
def test_config_set_refuses_what_would_break_the_file(world, setting):
    world.run("config", "set", *setting, expect=2)
    assert not world.settings_file.exists()
