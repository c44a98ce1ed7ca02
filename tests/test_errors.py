"""When a command cannot go on, the person hears what stopped it, why, and what to do."""

import subprocess
from pathlib import Path

import pytest

from support import samples
from support.world import FUSTY

FULL = "No space left on device. Free some disk space and try again.\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("apply .context", ".context: Is a directory. A file is needed there"),
        ("report -o file/report.html", "file: File exists. A file is in the way"),
    ],
)
def test_the_wrong_kind_of_thing_at_a_path_has_its_own_remedy(world, command, message):
    project = world.project(samples.ctx(3) | {"file": "x"})
    assert message in world.run(*command.split(), cwd=project, expect=1).stderr


def test_settings_that_editing_cannot_mend_have_their_own_remedy(world):
    world.settings("version = 99\n")
    assert world.run("check", expect=2).stderr.endswith("this one reads up to 1. Upgrade fusty.\n")
    (file := Path(world.run("config", "path").stdout.strip())).unlink()
    file.mkdir()
    assert f"{file}: Is a directory. A file is needed there" in world.run("check", expect=2).stderr


def test_the_longest_snooze_fits_the_calendar_on_every_day_that_is_taken(world):
    project = world.watch(samples.ctx(31))
    for day in ("1900-01-01", "9000-12-31"):
        world.run("snooze", "too-many-entries", "--for", "9999w", "--today", day, cwd=project)
        assert "snoozed" in world.run("why", "--today", day, cwd=project).stdout
    for day in ("0001-01-01", "9999-12-31"):
        assert "years 1900 to 9000" in world.run("why", "--today", day, cwd=project, expect=2).stderr


@pytest.mark.parametrize("command", ["--help", "check", "why", "report -o -"])
def test_output_to_a_full_disk_is_one_line_and_a_promised_exit_status(world, command):
    options = {"cwd": world.project(samples.ctx(31)), "env": world.env, "text": True}
    with open("/dev/full", "w") as full:
        done = subprocess.run([FUSTY, *command.split()], stdout=full, stderr=subprocess.PIPE, **options)
        assert (done.returncode, done.stderr) == (1, f"fusty: {FULL}")
        assert subprocess.run([FUSTY, *command.split()], stdout=full, stderr=full, **options).returncode == 1


def test_a_full_cache_is_named(world):
    world.commit(project := world.project(), {"CLAUDE.md": "words\n" * 10_000})
    world.mount("--mkdir", "-t", "tmpfs", "-o", "size=16k", "tmpfs", cache := world.home / ".cache/fusty")
    assert world.run("check", "--since", "HEAD", cwd=project, expect=1).stderr == f"fusty: {cache}: {FULL}"


@pytest.mark.parametrize("command", ["check", "check --since HEAD", "search word", "add", "compact --dry-run"])
def test_a_link_to_nothing_does_not_pass_for_a_place_with_no_knowledge(world, command):
    world.commit(project := world.project(), {"CLAUDE.md": "word\n"})
    (project / "wiki").symlink_to(world.folder / "unplugged")
    error = world.run(*command.split(), "wiki", cwd=project, expect=2).stderr
    assert f"{project}/wiki: it is a link to nothing. Repair it" in error


def test_a_link_to_nothing_where_knowledge_belongs_is_a_finding(world):
    (link := world.project({"README.md": "x"}) / "CLAUDE.md").symlink_to("gone")
    assert [finding["check"] for finding in world.check(link)["findings"]] == ["unreadable"]
