import shutil
import subprocess
import threading
from datetime import date, timedelta

import pytest

from support import samples
from support.watched import Watched
from support.world import until, write


@pytest.fixture
def healthy(world):
    """With the default timings, so that only events can explain a prompt answer."""
    return Watched(world, world.copy("ctx/healthy"), "daemon.tick_seconds = 600\n").start()


def test_passing_the_limit_is_said_once_with_the_current_count_even_across_a_restart(world, healthy):
    healthy.add(24)
    healthy.queues("31 entries")
    healthy.recovers()
    healthy.daemon.terminate()
    assert healthy.daemon.wait() == 0
    assert not (world.state / "heartbeat").exists()
    healthy.start().add(1)
    healthy.agrees()
    assert not world.hook(healthy.project)


def test_fixing_the_file_first_withdraws_the_nudge(world, healthy):
    healthy.add(24)
    healthy.queues("31 entries")
    healthy.learnings.write_text(healthy.learnings.read_text().rpartition("## [")[0])
    until(lambda: not world.queued(healthy.project), "the withdrawal")
    assert not world.hook(healthy.project)


def race(world, project):
    command = ("sh", "-c", f"read -r _; {world.hook_command()}")
    hooks = [world.spawn(*command, cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(8)]
    for hook in hooks:
        hook.stdin.close()
    return sum(bool(hook.stdout.read()) for hook in hooks)


def test_of_eight_racing_hooks_one_prints_also_while_the_nudge_is_being_rewritten(world):
    world.settings("daemon.debounce_seconds = 0.001\nbackups.enabled = false\n")
    projects = [world.add(world.project(samples.ctx(31), f"app{number}")) for number in range(12)]
    world.daemon()
    for project in projects:
        done = threading.Event()

        def churn(project=project, done=done):
            count = 0
            while not done.wait(0.003):
                write(project, {"new": samples.ctx_file(32 + (count := count + 1) % 5)})
                (project / "new").replace(project / ".context/LEARNINGS.md")

        until(lambda project=project: world.queued(project))
        (editor := threading.Thread(target=churn)).start()
        until(lambda project=project: "31 entries" not in world.queued(project))
        # The slot is empty for an instant in each rewrite, and hooks that all land there leave the nudge queued.
        printed = [until(lambda project=project: race(world, project)), race(world, project), race(world, project)]
        done.set()
        editor.join()
        assert printed == [1, 0, 0]


@pytest.mark.parametrize("folder", [".context", "."])
def test_it_all_still_works_after_the_folder_is_deleted_and_recreated(world, healthy, folder):
    saved = shutil.copytree(healthy.project / folder, world.folder / "saved")
    shutil.rmtree(healthy.project / folder)
    until(lambda: world.stored("unreadable") or world.json("status")["projects"][0]["retired"], "the gap to show")
    assert not world.hook(healthy.project if folder != "." else world.home)
    shutil.copytree(saved, healthy.project / folder)
    healthy.recovers()


def test_settings_are_reloaded_on_save_and_a_broken_file_keeps_the_last_good_ones(world, healthy):
    world.run("config", "set", "limits.learnings", "5")
    healthy.queues("7 entries (recommended: ≤5)")
    world.settings_file.write_text(world.settings_file.read_text() + "broken = [")
    until(lambda: "settings file has a mistake" in world.queued(), "the mistake to be reported")
    healthy.daemon.kill()
    healthy.daemon.wait()
    healthy.start().add(1)
    healthy.queues("8 entries (recommended: ≤5)")
    world.run("snooze", cwd=healthy.project)


def test_a_root_that_appears_later_is_watched(world, healthy):
    write(healthy.project, {"docs/adr/0001-a.md": "# A\n"})
    until(lambda: len(world.json("status")["projects"][0]["roots"]) == 2)
    write(healthy.project, {"docs/adr/0001-a.md": "# A\n[b](b.md)\n"})
    healthy.queues("has a link that points nowhere")


def test_a_project_is_discovered_when_an_agent_starts_in_it_unless_it_was_removed(world, watched):
    write(world.home, {"CLAUDE.md": "x"})
    found, empty, removed = (
        world.project(samples.ctx(31), "found"),
        world.project(name="empty"),
        world.project(samples.ctx(31), "no"),
    )
    world.run("remove", removed)
    for folder in (world.home, empty, removed, found / ".context"):
        world.hook(folder, event="start")
    until(lambda: world.queued(found), "the discovery")
    assert {project["path"] for project in world.json("status")["projects"]} == {str(watched.project), str(found)}
    world.run("remove", found)
    assert not world.hook(found, event="start")


def test_a_discovered_project_is_forgotten_after_60_days(world):
    world.once()
    world.hook(world.project(samples.ctx(31)), event="start")
    world.once(date.today() + timedelta(59))
    assert world.json("status")["projects"]
    world.once(date.today() + timedelta(61))
    assert world.json("status")["projects"] == []


def test_an_idle_daemon_reads_no_knowledge_and_writes_only_its_heartbeat(world):
    from watchdog.events import FileSystemEventHandler
    from watchdog.observers import Observer

    settings = "daemon.tick_seconds = 0.05\ndaemon.rescan_seconds = 0.1\n"
    watched = Watched(world, world.project(samples.ctx(31)), settings).start()
    until(
        lambda: (
            "housekept" in (world.state / "state.db").read_text("latin-1")
            and (world.home / ".cache/fusty/index.db").exists()
        )
    )
    seen, handler = [], FileSystemEventHandler()
    handler.on_any_event = seen.append

    def quiet_for_40_beats():
        seen.clear()
        until(lambda: sum(event.src_path.endswith("heartbeat") and event.event_type == "opened" for event in seen) > 40)
        read = [event for event in seen if event.src_path.endswith(".md")]
        written = [event for event in seen if event.event_type in ("modified", "created") and not event.is_directory]
        return not read and all(event.src_path.endswith("heartbeat") for event in written)

    with Observer() as observer:
        for folder in (watched.project, world.home):
            observer.schedule(handler, str(folder), recursive=True)
        assert any(quiet_for_40_beats() for _ in range(3))
        watched.learnings.read_text()
        until(lambda: any(event.src_path.endswith(".md") for event in seen))
        until(lambda: seen[-1].src_path.endswith("heartbeat"))
        assert quiet_for_40_beats()
