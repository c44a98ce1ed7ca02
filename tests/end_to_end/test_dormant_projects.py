"""The real daemon with more projects than watches."""

import os
import shutil
from pathlib import Path

from support import memories, samples
from support.watched import NO_WATCHES, TICKS, Watched, also_dormant
from support.world import append, until, write

FEW_WATCHES = "daemon.max_watches = 8\n"


def has_watch(daemon, folder):
    """Whether the kernel holds a watch of the daemon's on this folder."""
    for descriptor in Path(f"/proc/{daemon.pid}/fdinfo").iterdir():
        try:
            if f" ino:{folder.stat().st_ino:x} sdev:" in descriptor.read_text():
                return True
        except FileNotFoundError:
            continue
    return False


def crowded_out(world, settings, files=()):
    """A project under the daemon that has lost its watches to eight newer ones."""
    watched = Watched(world, world.project(samples.ctx(10) | dict(files)), settings + FEW_WATCHES)
    world.once()
    others = [world.add(world.project(samples.ctx(1), f"p{number}")) for number in range(8)]
    watched.start()
    until(lambda: len(list(world.state.glob("summary/*"))) >= 9, "every project to be scanned")
    until(lambda: has_watch(watched.daemon, others[-1] / ".context"), "a watch on the newest project")
    until(lambda: not has_watch(watched.daemon, watched.learnings.parent), "the oldest project to be dormant")
    return watched


def test_a_wipe_in_a_dormant_project_is_announced_wakes_it_and_can_be_undone(world):
    watched = crowded_out(world, TICKS)
    before = watched.learnings.read_bytes()
    watched.learnings.write_text("")
    watched.queues("LEARNINGS.md has lost")
    assert "fusty restore --lost" in watched.hears()
    until(lambda: has_watch(watched.daemon, watched.learnings.parent), "the project to wake")
    world.run("restore", "--lost", "--yes", cwd=watched.project)
    assert watched.learnings.read_bytes() == before
    watched.agrees()


def test_an_agents_start_wakes_a_dormant_project_with_no_tick_and_no_more_threads(world):
    watched = crowded_out(world, "daemon.tick_seconds = 600\n")
    world.hook(watched.project, event="start")
    until(lambda: has_watch(watched.daemon, watched.learnings.parent), "the project to wake")
    watched.add(21)
    watched.queues("31 entries")
    own_threads = 10  # four for its own files, two of watchdog's, the main one, and those that run tasks
    until(lambda: len(os.listdir(f"/proc/{watched.daemon.pid}/task")) <= 8 + own_threads, "few threads")


def test_a_dormant_projects_wiped_memory_is_announced(world):
    project = world.project({"CLAUDE.md": "Use tabs.\n"})
    memory = memories.remember(world, project, {f"m{number}": samples.prose(number, 30) for number in range(8)})
    watched = Watched(world, project, "daemon.missing_root_seconds = 1\n", budget=NO_WATCHES)
    world.once()
    watched.start().agrees()
    shutil.rmtree(memory)
    watched.queues("lost")
    assert "fusty restore --lost" in watched.hears()


def test_text_that_moves_to_a_dormant_project_is_not_lost(world):
    watched = crowded_out(world, "daemon.tick_seconds = 600\n")
    source = write(world.folder / "p7", {"CLAUDE.md": samples.sections(6)})
    until(lambda: "CLAUDE.md" in world.run("log", cwd=source).stdout, "the text to be kept")
    write(watched.project, {"CLAUDE.md": samples.sections(6)})
    write(source, {"CLAUDE.md": "# Guide\n"})
    until(lambda: has_watch(watched.daemon, watched.learnings.parent), "the text's new home to be read")
    append(source / ".context/LEARNINGS.md", "".join(map(samples.ctx_entry, range(1, 30))))
    for count in (31, 32, 33):  # each takes a scan, so the last comes after the alarm's second look
        append(source / ".context/LEARNINGS.md", samples.ctx_entry(count))
        until(lambda count=count: f"{count} entries" in world.queued(source), "another scan")
        assert world.stored("knowledge-lost") == []


@also_dormant
def test_the_rename_of_a_claimed_path_is_seen_by_a_tick(world, budget):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "Start in `src/core/main.py`.\n", "src/core/main.py": "a\n"})
    watched = Watched(world, project, budget=budget).start()
    watched.agrees()
    (project / "src/core/main.py").rename(project / "src/core/app.py")
    watched.queues("src/core/main.py")
