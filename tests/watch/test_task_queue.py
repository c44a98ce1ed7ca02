"""The task queue's real thread, on a clock that the test moves."""

import errno
import functools
import threading

import pytest

from fusty.errors import FustyError
from fusty.watch.task_queue import MOST_RUNNING, MOST_RUNNING_FOR_BACKGROUND, OVERTAKE_SECONDS, TaskQueue, aside
from support.world import until

PATIENCE = 60


class ClockedQueue:
    def __init__(self):
        self.now = 0
        self.ran = []
        self.queue = TaskQueue(clock=lambda: self.now)

    def put(self, key, *, label=None, **timing):
        self.queue.put(key, lambda: self.ran.append(label or key), **timing)

    def put_failing(self, key, errors):
        """Put a task that notes when it runs, and raises the errors in turn until there are none left."""

        def work():
            self.ran.append(self.now)
            if errors:
                raise errors.pop(0)

        self.queue.put(key, work)

    def put_blocking(self):
        """Put a task, wait until it is running, and return the event that lets it finish."""
        started = threading.Event()
        release = threading.Event()

        def work():
            started.set()
            release.wait(PATIENCE)
            self.ran.append("blocking")

        self.queue.put("blocking", work)
        assert started.wait(PATIENCE)
        return release

    def put_slow(self, key, **options):
        """Put a task, let it stay aside until it can be overtaken, and return the event that lets it finish."""
        started = threading.Event()
        release = threading.Event()

        def work():
            with aside():
                started.set()
                release.wait(PATIENCE)
            self.ran.append(key)

        self.queue.put(key, work, **options)
        assert started.wait(PATIENCE)
        self.now += OVERTAKE_SECONDS
        return release

    def run_until(self, now):
        """Move the clock and return all that has run. A task that is put now comes after every one that is due."""
        self.now = now
        done = threading.Event()
        self.queue.put(object(), done.set)
        assert done.wait(PATIENCE)
        return self.ran

    def run_each_second(self, first, last):
        for now in range(first, last + 1):
            self.run_until(now)
        return self.ran


@pytest.fixture
def tasks():
    tasks = ClockedQueue()
    tasks.queue.start()
    yield tasks
    tasks.queue.stop(PATIENCE)


def test_tasks_run_in_the_order_in_which_they_are_due_and_then_as_they_were_put(tasks):
    tasks.put("late", delay=3)
    tasks.put("second", delay=2)
    tasks.put("also second", delay=2)
    tasks.put("first", delay=1)
    assert tasks.run_until(3) == ["first", "second", "also second", "late"]


def test_a_task_waits_for_its_delay_and_runs_once(tasks):
    tasks.put("scan", delay=2)
    assert tasks.run_until(1) == []
    assert tasks.run_until(2) == ["scan"]
    assert tasks.run_until(100) == ["scan"]


def test_putting_a_key_again_postpones_it_and_replaces_its_work(tasks):
    tasks.put("scan", label="old", delay=2, deadline=10)
    tasks.run_until(1)
    tasks.put("scan", label="new", delay=2, deadline=10)
    assert tasks.run_until(2) == []
    assert tasks.run_until(3) == ["new"]


def test_a_key_that_is_put_over_and_over_still_runs_by_its_first_deadline(tasks):
    for now in range(5):
        assert tasks.run_until(now) == []
        tasks.put("scan", delay=2, deadline=5)
    assert tasks.run_until(5) == ["scan"]


def test_a_task_that_was_given_no_deadline_cannot_be_postponed(tasks):
    tasks.put("scan", delay=2)
    tasks.put("scan", delay=50, deadline=100)
    assert tasks.run_until(2) == ["scan"]


def test_a_task_that_is_brought_forward_wakes_the_thread(tasks):
    tasks.put("scan", delay=10_000)
    tasks.run_until(0)
    tasks.put("scan")
    until(lambda: tasks.ran)
    assert tasks.ran == ["scan"]


def test_a_key_that_is_put_while_its_task_runs_is_run_again_afterwards(tasks):
    release = tasks.put_blocking()
    tasks.put("blocking", label="again")
    release.set()
    assert tasks.run_until(0) == ["blocking", "again"]


@pytest.mark.parametrize("error", [FustyError("No space left"), OSError(errno.ENOSPC, "No space left")])
def test_a_failure_is_logged_and_tried_again_at_longer_and_longer_intervals_until_it_works(tasks, error, caplog):
    tasks.put_failing("save", [error] * 6)
    assert tasks.run_each_second(0, 70) == [0, 1, 3, 7, 15, 30, 45]
    assert "No space left" in caplog.text


def test_after_a_success_the_intervals_start_short_again(tasks):
    tasks.put_failing("save", [FustyError("locked")] * 2)
    tasks.run_each_second(0, 10)
    tasks.put_failing("save", [FustyError("locked")])
    assert tasks.run_each_second(10, 20) == [0, 1, 3, 10, 11]


def test_a_task_with_a_bug_is_logged_and_costs_only_itself(tasks, caplog):
    tasks.put_failing("scan", [KeyError("oops")])
    tasks.put("other", delay=1)
    assert tasks.run_each_second(0, 20) == [0, "other"]
    assert "scan failed" in caplog.text
    assert "KeyError: 'oops'" in caplog.text


def test_stopping_lets_the_running_task_finish_and_starts_no_other(tasks):
    release = tasks.put_blocking()
    tasks.put("next")
    tasks.queue.stop(patience=0)
    assert tasks.ran == []
    release.set()
    tasks.queue.stop(PATIENCE)
    assert tasks.ran == ["blocking"]


def test_the_queue_is_stuck_only_while_one_task_has_run_for_too_long(tasks):
    release = tasks.put_blocking()
    tasks.now = 900
    assert not tasks.queue.is_stuck(900)
    tasks.now = 901
    assert tasks.queue.is_stuck(900)
    release.set()
    until(lambda: not tasks.queue.is_stuck(900))


def test_others_run_while_a_task_is_aside(tasks):
    release = tasks.put_slow("large")
    tasks.put("small")
    assert tasks.run_until(1) == ["small"]
    release.set()
    until(lambda: tasks.ran == ["small", "large"])


def test_a_task_comes_back_from_aside_only_when_no_other_has_the_turn(tasks):
    release_large = tasks.put_slow("large")
    release_blocking = tasks.put_blocking()
    release_large.set()
    until(lambda: tasks.queue._running["large"].aside_since == float("inf"), "it to ask for the turn")
    release_blocking.set()
    assert tasks.run_until(1) == ["blocking", "large"]


def test_tasks_of_one_group_never_overlap_and_keep_their_order(tasks):
    release = tasks.put_slow("scan")
    tasks.put("second look", group="scan")
    tasks.put("scan", label="scan again")
    tasks.put("other")
    assert tasks.run_until(1) == ["other"]
    release.set()
    until(lambda: len(tasks.ran) == 4)
    assert tasks.ran == ["other", "scan", "second look", "scan again"]


def test_the_background_waits_for_all_else_and_a_key_that_is_asked_for_leaves_it_for_good(tasks):
    release = tasks.put_blocking()
    for number in range(150):
        tasks.put(number, background=True)
    tasks.put(100)
    tasks.put(100, background=True)
    release.set()
    until(lambda: len(tasks.ran) == 151)
    assert tasks.ran == ["blocking", 100, *range(100), *range(101, 150)]


def test_slow_tasks_in_the_background_leave_places_for_the_foreground(tasks):
    releases = [tasks.put_slow(f"slow {n}", background=True) for n in range(MOST_RUNNING_FOR_BACKGROUND)]
    tasks.put("first scan", background=True)
    assert tasks.run_until(10) == tasks.run_until(20) == []
    releases.pop().set()
    until(lambda: "first scan" in tasks.ran)
    for release in releases:
        release.set()


def test_the_number_of_running_tasks_is_bounded(tasks):
    releases = [tasks.put_slow(f"slow {n}") for n in range(MOST_RUNNING)]
    tasks.put("one more")
    releases.pop(0).set()
    until(lambda: len(tasks.ran) == 2)
    assert tasks.ran == ["slow 0", "one more"]
    for release in releases:
        release.set()


def test_a_task_that_waits_inside_a_cached_property_holds_up_no_other_instance(tasks):
    class Project:
        def __init__(self, ask_git):
            self.ask_git = ask_git

        @functools.cached_property
        def history(self):
            return self.ask_git()

    inside = threading.Event()
    release = threading.Event()
    slow = Project(lambda: inside.set() or release.wait(2 * PATIENCE))
    threading.Thread(target=lambda: slow.history, daemon=True).start()
    assert inside.wait(PATIENCE)
    tasks.queue.put("small", lambda: tasks.ran.append(Project(lambda: "commits").history))
    assert tasks.run_until(0) == ["commits"]
    release.set()


def test_a_queue_whose_thread_has_ended_is_stuck(tasks):
    tasks.queue.stop(PATIENCE)
    assert tasks.queue.is_stuck(900)
