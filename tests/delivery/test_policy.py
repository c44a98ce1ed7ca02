"""The policy, through the real pipeline and the real shim, with a clock that the test moves."""

import random
import shutil

import pytest

from fusty.delivery.desktop import is_quiet
from fusty.watch import announcer
from support import needs, samples
from support.clocked import Clocked
from support.world import write


@pytest.fixture
def site(world):
    return Clocked(world, world.add(world.project(samples.ctx(31))))


def test_a_line_backs_off_one_two_four_seven_and_then_fourteen_days(site):
    assert site.days_heard(45) == [0, 1, 3, 7, 14, 28, 42]


def test_repeat_days_of_one_is_a_plain_daily_throttle(world):
    site = Clocked(world, world.add(world.project(samples.ctx(31)), "repeat_days = [1]\n"))
    assert site.days_heard(5) == [0, 1, 2, 3, 4]


def test_growth_by_a_quarter_is_due_but_waits_for_the_next_day(site):
    site.days_heard(5)
    assert not site.learnings(38).hear()
    assert "39 entries" in site.learnings(39).hear()
    assert not site.learnings(60).hear()
    assert "60 entries" in site.wait(1).hear()


def test_a_nudge_lists_lines_that_are_not_due_and_they_count_as_delivered(site):
    site.days_heard(4)
    write(site.project, samples.ctx(31, 21))
    assert site.hear().count("has") == 2
    assert site.throttle().lines[site.finding("LEARNINGS.md").id].times == 4


def test_each_new_tier_passes_the_daily_limit_once(world):
    site, heard = Clocked(world, world.add(world.project(samples.aria(20)))), []
    for count in (20, 34, 35, 36, 50, 34, 50):
        write(site.project, samples.aria(count))
        heard.append(bool(site.hear()))
    assert heard == [True, False, True, False, True, False, False]


def test_an_age_is_not_a_size_and_a_new_audit_starts_afresh(world):
    site = Clocked(world, world.add(world.project(samples.aria(1, "2026-02-20"))))
    assert site.days_heard(27) == [0, 1, 3, 7, 14]
    write(site.project, samples.aria(1, "2026-03-20"))
    assert site.days_heard(4) == [0, 1, 3]


@pytest.mark.parametrize(("away", "days"), [(2, [1]), (16, [0, 1])])
def test_a_finding_that_returns_within_14_days_resumes_its_back_off(site, away, days):
    site.days_heard(4)
    assert site.learnings(30).days_heard(away) == []
    assert site.learnings(31).days_heard(3) == days


def test_twenty_archive_candidates_make_one_line_and_nineteen_none(world):
    done = [samples.note(f"n{number}", "backlog_item", status="done") for number in range(20)]
    assert world.hook(world.watch(samples.kb(*done[1:]), "fewer")) == ""
    assert "20 entries could be archived." in world.nudge(world.watch(samples.kb(*done)))


def test_a_missing_root_waits_ten_minutes(world):
    world.settings("backups.enabled = false\n")
    site = Clocked(world, world.add(world.project(samples.ctx() | {"a.txt": ""})))
    site.hear()
    (site.project / ".context/TASKS.md").unlink()
    assert not site.hear()
    assert not site.wait(9 / 1440).hear()
    assert "missing" in site.wait(2 / 1440).hear()


def test_worktrees_share_their_nudge_even_with_no_daemon_and_their_answers(world):
    world.commit(main := world.project(), samples.ctx(31))
    world.git(main, "worktree", "add", "-q", "../tree")
    world.add(main)
    tree = world.watch(world.folder / "tree")
    assert world.queued(main)
    assert world.hook(tree)
    assert not world.hook(main)
    world.run("snooze", cwd=tree)
    assert "snoozed" in world.run("why", cwd=main).stdout


def test_discovered_projects_share_two_nudges_a_day_and_say_what_was_there_once(world):
    sites = [Clocked(world, world.project(samples.ctx(31), name), discovered=True) for name in "abc"]
    assert [bool(site.hear()) for site in sites] == [True, True, False]
    assert [bool(site.wait(1).hear()) for site in sites] == [False, False, True]
    assert sites[0].wait(1).days_heard(20) == []
    assert sites[0].learnings(39).hear()


def test_a_repository_with_no_commit_of_the_persons_is_silent_until_added(world):
    world.commit(theirs := world.project(name="theirs"), samples.ctx(31))
    world.git(world.folder, "clone", "-q", theirs, "clone")
    world.once()
    world.hook(clone := world.folder / "clone", event="start")
    world.once()
    assert world.stored()
    assert not world.hook(clone)
    world.run("add", clone)
    assert world.hook(clone)


def test_the_desktop_speaks_on_first_sight_and_on_a_rise_three_times_a_day(world):
    site, shown = Clocked(world, world.add(world.project(samples.aria(20)))), []

    def announce():
        site.round()
        if note := announcer.pending(site.refresher, site.refresher.publish().values()):
            announcer.record_shown(site.refresher, note)
        shown.append(bool(note))

    for files in (samples.aria(20), samples.aria(30), samples.aria(35), samples.aria(50), samples.ctx(31)):
        write(site.project, files)
        announce()
    site.wait(1)
    announce()
    assert shown == [True, False, True, True, False, True]


def test_quiet_hours_may_span_midnight():
    assert [is_quiet("22:00-8:00", hour * 3600) for hour in (7, 8, 21, 22)] == [True, False, False, True]


class Model:
    """The policy for one notice, written as plainly as possible."""

    def __init__(self):
        self.size = self.times = self.told_size = 0
        self.told = self.last_nudge = self.cleared = self.snoozed = self.accepted = None
        self.paused = False

    def observe(self, now):
        if self.cleared is not None and now - self.cleared > 14 * 86400:
            self.times, self.told, self.cleared = 0, None, None
        over = self.size > 30
        self.cleared = None if over else min(self.cleared or now, now)
        if self.accepted and (not over or self.size >= self.accepted * 1.25):
            self.accepted = None
        if self.snoozed and self.snoozed[0] > now + 60:
            self.snoozed = (now, now + self.snoozed[1] - self.snoozed[0])
        if self.snoozed and now >= self.snoozed[1]:
            self.snoozed = None
        self.told, self.last_nudge = (at and min(at, now) for at in (self.told, self.last_nudge))

    def hears(self, now):
        day = now // 86400
        if self.size <= 30 or self.paused or self.snoozed or self.accepted or (self.last_nudge or 0) // 86400 == day:
            return False
        waited = self.told is None or day - self.told // 86400 >= [1, 2, 4, 7, 14][min(self.times, 5) - 1]
        if due := waited or self.size >= self.told_size * 1.25:
            self.times, self.told, self.last_nudge, self.told_size = self.times + 1, now, now, self.size
        return due


@pytest.mark.parametrize("seed", range(40 if needs.ORIGINAL_ENVIRONMENT.get("FUSTY_LONG") else 3))
def test_any_mix_of_edits_hooks_answers_restarts_and_clock_jumps_follows_the_model(world, seed):
    world.settings("backups.enabled = false\n")
    site, model, chance = Clocked(world, world.add(world.project(samples.ctx(0)))), Model(), random.Random(seed)
    steps, heard = [], 0
    # A seed that is mostly paused or snoozed goes on until it has heard enough to prove something.
    while len(steps) < (250 if heard > 3 else 1000):
        step = chance.choices(
            ["edit", "hook", "jump", "restart", "snooze", "accept", "pause", "queue"], [5, 9, 7, 1, 1, 1, 1, 1]
        )[0]
        if step == "edit":
            model.size = chance.choice([10, 30, 31, 33, 39, 50, 64])
            site.learnings(model.size)
        elif step == "jump":
            site.wait(chance.choice([0.25, 1, 1, 2, 5, 16, -0.5, -3]))
        elif step == "restart":
            site.restart()
        elif step == "queue":
            shutil.rmtree(world.state / "queue", ignore_errors=True)
        elif step == "pause":
            model.paused = chance.random() < 0.3
            site.pause(model.paused)
        elif step != "hook" and model.size > 30:
            model.snoozed, model.accepted = (
                ((site.now, site.now + 3 * 86400), None) if step == "snooze" else (None, model.size)
            )
            site.answer(model.snoozed and model.snoozed[1])
        site.round()
        model.observe(site.now)
        steps.append((step, model.size, site.now / 86400))
        if step == "hook":
            said = site.hear()
            assert bool(said) == model.hears(site.now), steps[-30:]
            assert not said or f"has {model.size} entries" in said
            heard += bool(said)
    assert heard > 3


def test_a_simulated_year_leaves_the_state_folder_bounded(world):
    site, sizes = Clocked(world, world.add(world.project(samples.ctx(31)))), []
    for day in range(366):
        entries = "".join(samples.ctx_entry(number) for number in range(day, day + 35 + day % 3))
        write(site.project, {".context/LEARNINGS.md": entries})
        site.wait(1).hear()
        site.housekeep()
        files = [path for path in world.state.rglob("*") if path.is_file()]
        sizes.append((len(files), sum(path.stat().st_size for path in files)))
    assert sizes[365][0] <= sizes[90][0] + 1
    # The history swells and shrinks with where its chunks happen to be cut, so peaks are compared.
    # If nothing were dropped, the second would be nearly twice the first.
    assert max(size for _, size in sizes[183:]) < 1.5 * max(size for _, size in sizes[:183])
