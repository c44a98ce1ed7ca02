import os
import shutil
import signal
import threading

import pytest

from support import needs, samples
from support.watched import Watched, also_dormant, also_dormant_if_long
from support.world import FUSTY, append, until, write


@also_dormant
def test_a_root_that_is_renamed_away_and_back(world, watched):
    (watched.project / ".context").rename(watched.project / "aside")
    until(lambda: world.stored("unreadable"))
    assert not world.hook(watched.project)
    (watched.project / "aside").rename(watched.project / ".context")
    watched.recovers()


@also_dormant
def test_a_project_whose_folder_is_swapped_for_a_copy(world, watched):
    watched.project.rename(world.folder / "old")
    shutil.copytree(world.folder / "old", watched.project)
    watched.recovers()


@also_dormant
def test_a_root_that_is_replaced_by_a_symlink(world, watched):
    (watched.project / ".context").rename(watched.project / ".real")
    (watched.project / ".context").symlink_to(".real")
    watched.recovers()


@also_dormant
def test_a_root_that_is_made_unreadable_is_a_finding_and_no_loss(world, budget):
    without_privilege = ("setpriv", "--bounding-set=-dac_override,-dac_read_search") if os.geteuid() == 0 else ()
    watched = Watched(world, world.project(samples.ctx(5)), budget=budget).start(
        command=(*without_privilege, FUSTY, "daemon")
    )
    for path in (watched.learnings, watched.learnings.parent):
        path.chmod(0)
        watched.queues("cannot be read")
        assert {finding["check"] for finding in world.stored()} == {"unreadable"}
        path.chmod(0o755)
        watched.agrees()
    watched.recovers()


@also_dormant_if_long
def test_branch_switches_and_a_rebase_in_mid_scan(world, budget):
    world.commit(project := world.project(), {"README.txt": ""})
    world.git(project, "branch", "bare")
    world.commit(project, samples.ctx(5))
    world.git(project, "switch", "-qc", "more")
    for count in range(6, 20, 3):
        world.commit(project, samples.ctx(count))
    watched = Watched(world, project, "daemon.debounce_seconds = 0.005\n", budget=budget).start()
    for branch in ("main", "bare", "more") * 8 + ("bare",):
        world.git(project, "switch", "-q", branch)
    watched.agrees()
    world.git(project, "switch", "-q", "main")
    world.commit(project, {"other.txt": ""})
    world.git(project, "rebase", "-q", "main", "more")
    watched.recovers()


def by_rename(path, text):
    path.with_name("tmp123").write_text(text)
    path.with_name("tmp123").replace(path)


def by_backup(path, text):
    path.rename(f"{path}~")
    path.write_text(text)
    os.unlink(f"{path}~")


def by_delete(path, text):
    path.unlink()
    path.write_text(text)


def from_outside(path, text):
    outside = path.parents[2] / "draft"
    outside.write_text(text)
    outside.replace(path)


@also_dormant
def test_the_ways_that_editors_save(world, budget):
    watched = Watched(
        world, world.project(samples.ctx(5)), "" if budget else "daemon.tick_seconds = 600\n", budget=budget
    ).start()
    for count, save in enumerate((by_rename, by_backup, by_delete, from_outside, type(world.folder).write_text), 31):
        save(watched.learnings, samples.ctx_file(count))
        watched.queues(f"{count} entries")
    watched.recovers()


@also_dormant_if_long
def test_a_file_that_never_stops_changing_is_still_scanned(world, watched):
    done = threading.Event()

    def churn():
        while not done.wait(0.02):
            append(watched.learnings, "more\n")

    (editor := threading.Thread(target=churn)).start()
    try:
        watched.add(26)
        watched.queues("31 entries")
    finally:
        done.set()
        editor.join()
    watched.recovers()


@also_dormant_if_long
def test_a_burst_of_20000_files_while_the_daemon_is_suspended(world, budget):
    project = world.project(samples.ctx(5) | {"kb/kb.yaml": "name: kb\n"})
    watched = Watched(world, project, "" if budget else "daemon.tick_seconds = 600\n", budget=budget).start()
    until(lambda: world.json("status")["projects"])
    watched.daemon.send_signal(signal.SIGSTOP)
    write(project, {f"kb/{n}.md": f"---\nid: n{n}\ntype: adr\n---\n" for n in range(20_000)})
    watched.add(26)
    watched.daemon.send_signal(signal.SIGCONT)
    until(lambda: "31 entries" in world.queued(project), "a version of every file to be kept", patience=240)
    assert world.json("status")["projects"][0]["roots"][1]["counts"] == {"entries": 20_000}
    watched.recovers()


@pytest.mark.parametrize("limit", ["max_inotify_watches", "max_inotify_instances"])
def test_at_the_watch_limit_there_is_one_warning_and_then_polling(world, limit):
    needs.root()
    project = world.project(
        samples.ctx(5) | {f"kb/{n}/a.md": samples.note(f"n{n}", "adr") for n in range(400)} | {"kb/kb.yaml": ""}
    )
    limited = f'echo {5 if "watches" in limit else 0} >/proc/sys/user/{limit} && exec "$0" daemon'
    Watched(world, project).start(command=("unshare", "--map-root-user", "sh", "-c", limited, FUSTY)).recovers()
    assert world.log.count("WARNING") == 1
    assert "polled" in world.run("doctor", expect=None).stdout


@pytest.mark.parametrize("setting", ["rescan_seconds = 0.5", "poll = true\ndaemon.tick_seconds = 0.3"])
def test_a_disk_that_sends_no_events(world, setting):
    watched = Watched(world, world.project(samples.ctx(5)), f"daemon.{setting}\n")
    # A write through a hard link in another folder reaches no watch on this one.
    os.link(watched.learnings, world.folder / "elsewhere")
    watched.learnings = world.folder / "elsewhere"
    watched.start().recovers()


@also_dormant_if_long
def test_a_soak_of_100000_events_leaves_threads_and_descriptors_flat(world, watched):
    def counts():
        return [len(os.listdir(f"/proc/{watched.daemon.pid}/{kind}")) for kind in ("task", "fd")]

    watched.add(1)
    watched.agrees()
    before, themes = counts(), watched.project / ".context/learnings"
    for _ in range(100):
        write(themes, {f"{number}.md": "# Theme\n" for number in range(334)})
        shutil.rmtree(themes)
    watched.recovers()
    until(
        lambda: all(now <= then for now, then in zip(counts(), before, strict=True)),
        "threads and descriptors to settle",
    )
