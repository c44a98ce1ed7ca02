from datetime import date, timedelta

import pytest

from support import samples
from support.world import write


def day(ahead):
    return str(date.today() + timedelta(ahead))


@pytest.fixture
def project(world):
    return world.watch(samples.ctx(31, 21))


def test_a_snooze_withdraws_the_queued_nudge_at_once_and_ends_on_time(world, project):
    world.run("snooze", "--for", "3d", cwd=project)
    assert not world.hook(project)
    assert world.run("status", "--short", cwd=project).stdout == ""
    world.once(day(2))
    assert not world.hook(project)
    world.once(day(4))
    assert world.hook(project)
    assert world.run("status", "--short", cwd=project / ".context").stdout == "fusty: 2 notice\n"


def test_a_file_kept_just_over_its_limit_is_accepted_until_it_grows_by_a_quarter(world, project):
    world.hook(project)
    world.run("accept", cwd=project)
    write(project, samples.ctx(38, 21))
    world.once(day(30))
    assert not world.hook(project)
    write(project, samples.ctx(39, 21))
    world.once(day(30))
    said = world.nudge(project)
    assert "39 entries" in said
    assert "DECISIONS" not in said


def test_an_answer_by_id_leaves_the_other_lines_and_can_be_taken_back(world, project):
    name = world.stored()[0]["id"]
    world.run("accept", name, cwd=project)
    assert "DECISIONS" not in world.queued(project)
    assert "LEARNINGS" in world.queued(project)
    world.run("resume", name, cwd=project)
    assert "DECISIONS" in world.queued(project)


def test_one_finding_of_a_rolled_up_line_can_be_answered(world):
    project = world.watch({"CLAUDE.md": "[a](a.md) [b](b.md) [c](c.md)\n"})
    world.run("snooze", name := world.stored()[0]["id"], cwd=project)
    assert "2 links point nowhere" in world.nudge(project)
    assert "snoozed" in world.run("why", name, cwd=project).stdout


def test_snoozing_a_check_covers_what_it_finds_later(world):
    project = world.watch(samples.ctx())
    world.run("snooze", "too-many-entries", cwd=project)
    write(project, samples.ctx(40))
    world.once()
    assert not world.hook(project)


def test_a_bare_answer_is_about_the_nudge_last_shown_in_this_folder(world, project):
    write(world.home, samples.aria_settings(world.project(samples.aria(20), "notes")))
    world.once()
    assert "LEARNINGS" in world.nudge(project)
    assert "audit" in world.nudge(world.home)
    assert "LEARNINGS" in world.run("snooze", cwd=project).stderr
    assert "audit" in world.run("snooze").stderr


def test_pause_holds_everything_until_resume(world, project):
    world.run("pause")
    assert not world.hook(project)
    assert world.json("status")["paused"]
    world.run("resume")
    assert world.hook(project)


def test_why_gives_the_rule_the_setting_its_file_and_the_timing(world):
    project = world.watch(samples.ctx(6) | {".ctxrc": "entry_count_learnings: 5\n"})
    assert "at the next prompt" in world.run("why", cwd=project).stdout
    world.hook(project)
    text = " ".join(world.run("why", cwd=project).stdout.split())
    for part in ("over 30 lessons", f"limits.learnings = 5, from {project}/.ctxrc", "1 time", f"from {day(1)}"):
        assert part in text


def test_asking_about_another_day_changes_nothing(world, project):
    world.run("snooze", cwd=project)
    assert "at the next prompt" in world.run("why", "--today", day(30), cwd=project).stdout
    assert "snoozed" not in world.run("status", "--today", day(30), cwd=project).stdout
    assert "snoozed" in world.run("status", cwd=project).stdout
    assert not world.hook(project)


def test_a_round_on_a_pretended_date_expires_nothing(world, project):
    write(project, {".context/LEARNINGS.md": samples.themed_log(31)})
    world.run("split", "--yes", cwd=project)
    world.once(day(400))
    world.run("undo", "--yes")
    assert world.check(project)["roots"][0]["counts"]["learnings"] == 31


def test_check_ignores_answers(world, project):
    world.run("accept", cwd=project)
    assert "31 entries" in world.run("check", cwd=project, expect=1).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["snooze", "to-many-entries"], 2, "too-many-entries"),
        (["snooze", "--for", "soon"], 2, "3d"),
        (["accept", "0123abcd"], 2, "no finding"),
        (["accept"], 1, "no nudge"),
    ],
)
def test_a_wrong_answer_says_what_to_do(world, arguments, status, said):
    assert said in world.run(*arguments, cwd=world.watch(samples.ctx()), expect=status).stderr


@pytest.mark.parametrize("accepted", [0, 1], ids=["the first", "the second"])
def test_accepting_a_dead_path_covers_each_line_of_its_file_that_names_it(world, accepted):
    project = world.project()
    guide = "Routes are in `src/app.py`.\n\nStart from `src/app.py`.\n\nModels are in `src/db.py`.\n"
    world.commit(project, {"CLAUDE.md": guide, "src/app.py": "a\n", "src/db.py": "b\n", "src/main.py": "c\n"})
    world.git(project, "rm", "src/app.py", "src/db.py")
    world.commit(project)
    world.watch(project)
    ids = [finding["id"] for finding in world.findings(project, "dead-path")]
    other = ids[1 - accepted]

    world.run("accept", ids[accepted], cwd=project)
    assert "accepted" in world.run("why", other, cwd=project).stdout
    assert "CLAUDE.md line 5 names a path that was deleted or renamed." in world.nudge(project)

    world.run("resume", other, cwd=project)
    assert "accepted" not in world.run("why", ids[accepted], cwd=project).stdout
