"""A claim that has just been broken is told at once, and each reader gets the words that it may have."""

import json

import pytest

from fusty.delivery import quoting
from fusty.model import Finding
from fusty.watch import announcer
from support.clocked import Clocked
from support.watched import Watched
from support.world import until, write

NAMES = ("auth", "bank", "cart", "door", "exit")


@pytest.fixture
def project(world):
    project = world.project()
    world.git(project, "init", "-b", "main")
    files = {f"src/{name}.py": f"{name} = 1\n" for name in NAMES}
    files["package.json"] = '{"scripts": {"build": "tsc", "trace": "node trace.js"}}'
    lines = "".join(f"The {name} is in `src/{name}.py`.\n" for name in NAMES)
    files["CLAUDE.md"] = f"# App\n\n{lines}\nRun `npm run trace`.\n"
    world.commit(project, files)
    return project


@pytest.fixture
def site(world, project):
    site = Clocked(world, world.add(project))
    assert not site.hear()
    return site


def remove(project, name):
    (project / f"src/{name}.py").unlink()


def rename_auth(project):
    (project / "src/auth.py").rename(project / "src/login.py")


def test_a_rename_is_told_at_the_next_prompt_before_any_commit(world, project):
    Watched(world, project).start()
    rename_auth(project)

    printed = json.loads(until(lambda: world.hook(project), "a nudge"))

    assert printed["systemMessage"] == "fusty: CLAUDE.md:3 names src/auth.py, now src/login.py"
    for_model = printed["hookSpecificOutput"]["additionalContext"]
    assert "Knowledge Out of Date" in for_model
    assert "CLAUDE.md line 3 names a path" in for_model
    assert "src/" not in for_model


def test_a_changed_manifest_is_noticed_and_mending_the_line_withdraws_the_nudge(world, project):
    watched = Watched(world, project).start()
    write(project, {"package.json": '{"scripts": {"build": "tsc"}}'})
    watched.queues("CLAUDE.md line 9 gives a command")
    notes = project / "CLAUDE.md"
    notes.write_text(notes.read_text().replace("run trace", "run build"))
    until(lambda: not world.queued(project), "the nudge to be withdrawn")


def test_putting_the_file_back_withdraws_the_nudge(world, project):
    watched = Watched(world, project).start()
    remove(project, "auth")
    watched.queues("names a path")
    write(project, {"src/auth.py": "auth = 1\n"})
    until(lambda: not world.queued(project), "the nudge to be withdrawn")


def test_it_waits_until_a_bisect_is_over(world, project):
    watched = Watched(world, project).start()
    world.git(project, "bisect", "start")
    remove(project, "auth")
    until(lambda: world.stored("dead-path"), "the dead path to be found")
    assert not world.hook(project)
    world.git(project, "bisect", "reset")
    watched.queues("names a path")


def test_it_passes_the_daily_limit_three_times_and_names_the_newest(site):
    for line, name in enumerate(NAMES[:3], start=3):
        remove(site.project, name)
        assert f"CLAUDE.md line {line} " in site.hear()
        assert not site.hear()
    remove(site.project, "door")
    assert not site.hear()
    assert "CLAUDE.md line 6 " in site.wait(1).hear()


def test_what_was_broken_at_first_sight_is_not_just_broken(world, project):
    remove(project, "auth")
    site = Clocked(world, world.add(project))
    assert site.hear()
    assert site.throttle().breakage_nudges == []


def test_a_claim_that_goes_and_comes_back_is_told_once(site):
    remove(site.project, "auth")
    assert site.hear()
    write(site.project, {"src/auth.py": "auth = 1\n"})
    assert not site.hear()
    remove(site.project, "auth")
    assert not site.hear()


def test_the_desktop_names_the_path(site):
    rename_auth(site.project)
    site.hear()
    message = announcer.pending(site.refresher, site.refresher.publish().values())
    assert "CLAUDE.md:3 names src/auth.py, now src/login.py" in message.body


def test_wording_written_for_the_first_release_still_applies(world, project):
    own = '[titles]\nhealth = "Mine"\n[lines]\ndead-path = "$size gone from $file."\n'
    write(world.settings_file.parent, {"wording.toml": own})
    remove(project, "auth")
    heard = Clocked(world, world.add(project)).hear()
    assert "─ Mine ─" in heard
    assert "1 gone from CLAUDE.md." in heard


@pytest.mark.parametrize(
    ("brief", "shown"),
    [
        ("names a\x1b\u202e\nb.py", "names ab.py"),
        ("names ghp_" + "a1B2" * 9, "names ****"),
        ("links to db://me:pass@host/x?key=abc", "links to db://me:****@host/x?****"),
        ("names docs/2024-01-05-use-postgres.md", "names docs/2024-01-05-use-postgres.md"),
        ("a/" * 200, "a/" * 69 + "a…"),
    ],
)
def test_the_person_sees_no_control_character_credential_or_long_text(brief, shown):
    assert quoting.describe(Finding(path="a.md", line=1, message="", brief=brief)) == f"a.md:1 {shown}"
