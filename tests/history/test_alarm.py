import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest

from fusty.agents.claude import project_folder_name
from fusty.watch import announcer
from support import samples
from support.clocked import Clocked
from support.terminal import Terminal
from support.watched import Watched
from support.world import append, tree, until, write

FILE = ".context/LEARNINGS.md"
ENTRIES = [samples.ctx_entry(number) for number in range(10)]


def learnings(*entries):
    return {FILE: "# Learnings\n\n" + "".join(entries)}


@pytest.fixture
def project(world):
    return world.watch(samples.ctx(10))


def losses(world):
    world.once()
    return [(finding["level"], finding["value"]) for finding in world.stored("knowledge-lost")]


def test_the_daemon_says_so_at_once_even_when_paused_and_restore_keeps_what_came_since(world):
    watched = Watched(world, world.project(samples.ctx(10))).start()
    world.run("pause")
    write(watched.project, learnings(*ENTRIES[:2], *ENTRIES[6:], samples.ctx_entry(77)))
    watched.queues("LEARNINGS.md has lost 4 entries")
    assert "fusty restore --lost" in watched.hears()
    world.run("restore", "--lost", "--yes", cwd=watched.project)
    assert watched.learnings.read_text() == learnings(*ENTRIES, samples.ctx_entry(77))[FILE]
    watched.agrees()


def test_six_memory_files_removed_are_one_finding_that_lists_them(world):
    project = world.project({"CLAUDE.md": "x\n"})
    memory = write(
        world.home / ".claude/projects" / project_folder_name(project) / "memory",
        {f"m{n}.md": samples.prose(n) for n in range(10)},
    )
    before = tree(memory)
    world.watch(project)
    for number in range(6):
        (memory / f"m{number}.md").unlink()
    assert losses(world) == [("urgent", 6)]
    assert all(f"m{n}.md" in world.stored()[0]["evidence"] for n in range(6))
    world.run("restore", "--lost", "--yes", cwd=project)
    assert tree(memory) == before


def test_an_instruction_file_cut_to_ten_lines_is_a_loss_with_its_headings(world):
    text = samples.sections(8)
    project = world.watch({"CLAUDE.md": text})
    write(project, {"CLAUDE.md": "".join(text.splitlines(True)[:10]) + "[remainder as before]\n"})
    assert losses(world)[0][0] == "urgent"
    assert '"Part 7"' in world.stored()[0]["evidence"]
    world.run("restore", "--lost", "--yes", cwd=project)
    assert (project / "CLAUDE.md").read_text() == text.replace("## Part 1", "[remainder as before]\n\n## Part 1")


def test_entries_that_a_reindex_destroyed_are_a_loss_though_their_rows_remain(world):
    index = "<!-- INDEX:START -->\n{}<!-- INDEX:END -->\n"
    project = world.watch(samples.ctx() | learnings(index.format(ENTRIES[0] + ENTRIES[1]), ENTRIES[2]))
    write(
        project,
        learnings(
            index.format("".join(f"| 2026-01-01 | {e.split('] ')[1].splitlines()[0]} |\n" for e in ENTRIES[:2])),
            *ENTRIES[2:4],
        ),
    )
    assert losses(world) == [("urgent", 2)]


@pytest.mark.parametrize(
    "files",
    [
        samples.ctx(2),
        {"lessons.md": "- one thing\n- another thing\n"},
        {"CLAUDE.md": "Be brief.\n"},
        {".devt/learning-playbook.md": samples.playbook(*map(samples.lesson, range(2)))},
    ],
    ids=["ctx", "log", "agent", "playbook"],
)
def test_deleting_a_whole_file_is_a_loss_however_small(world, files):
    before = tree(project := world.watch(files | {"README.txt": ""}))
    (project / (FILE if FILE in files else next(iter(files)))).unlink()
    assert losses(world)
    assert world.hook(project)
    world.run("restore", "--lost", "--yes", cwd=project)
    assert tree(project) == before
    assert losses(world) == []


def test_a_hard_reset_that_destroys_uncommitted_entries_is_urgent(world, project):
    world.commit(project)
    append(project / FILE, "".join(map(samples.ctx_entry, range(20, 23))))
    world.once()
    world.git(project, "reset", "-q", "--hard")
    assert losses(world) == [("urgent", 3)]


@pytest.mark.parametrize("committed", [False, True])
def test_removing_what_git_has_is_a_notice_said_once(world, project, committed):
    world.commit(project)
    world.once()
    write(project, learnings(*ENTRIES[:5]))
    if committed:
        world.commit(project)
    assert losses(world) == [("notice", 5)]
    assert world.hook(project)
    world.once("2027-01-05")
    assert not world.hook(project)


def switch(world, project):
    world.commit(project, learnings(*ENTRIES[:2]))
    world.commit(project, learnings(*ENTRIES))
    world.once()
    world.git(project, "switch", "-q", "--detach", "HEAD~")


def stash(world, project):
    world.commit(project, learnings(*ENTRIES[:2]))
    write(project, learnings(*ENTRIES))
    world.git(project, "stash", "-q")


def stash_untracked(world, project):
    world.git(project, "init", "-q")
    world.git(project, "commit", "-q", "--allow-empty", "-m", "first")
    world.git(project, "stash", "-q", "-u")


def trim(world, project):
    world.commit(project, samples.ctx(40))
    world.once()
    write(project, samples.ctx(20))


def fold(path):
    return lambda world, project: write(project, learnings(*ENTRIES[:2]) | {path: "# Moved\n\n" + "".join(ENTRIES[2:])})


def unmount(world, project):
    project.rename(world.folder / "disk")
    (world.folder / "keeps the inode").mkdir()
    project.mkdir()


MERGED = "## [2026-12-01-120000] All (consolidated)\n\n" + "".join(
    f"- {e.split('] ')[1].splitlines()[0]}\n" for e in ENTRIES[2:]
)
HARMLESS = {
    "archive move": fold(".context/archive/old.md"),
    "theme fold": fold(".context/learnings/theme.md"),
    "move to other docs": fold("docs/history.md"),
    "retitle": lambda world, project: write(
        project, learnings(*(e.replace("] Learning", "] Renamed") for e in ENTRIES))
    ),
    "reflow and restamp": lambda world, project: write(
        project, learnings(*(e.replace("-0000", "-1111").replace("a ", "a\n") for e in ENTRIES))
    ),
    "consolidation by another tool": lambda world, project: write(project, learnings(MERGED, *ENTRIES[:2])),
    "renamed folder": lambda world, project: (project / ".context").rename(project / ".context.old"),
    "two entries": lambda world, project: write(project, learnings(*ENTRIES[2:])),
    "branch switch": switch,
    "stash": stash,
    "stash of untracked files": stash_untracked,
    "trim of a file that was too big": trim,
    "deleted worktree": lambda world, project: shutil.rmtree(project),
    "unmounted disk": unmount,
}


@pytest.mark.parametrize("what", HARMLESS)
def test_no_alarm_for(world, project, what):
    HARMLESS[what](world, project)
    assert losses(world) == []


def test_emptied_backlogs_and_small_removals_stay_restorable(world):
    project = world.watch(samples.aria(5, "2026-12-24") | samples.ctx(10))
    before = tree(project)
    write(project, samples.aria(0, "2026-12-24") | learnings(*ENTRIES[1:]))
    assert losses(world) == []
    world.run(
        "restore",
        "--lost",
        *(r["id"] for r in world.json("restore", "--lost", "--list", cwd=project)["removals"]),
        "--yes",
        cwd=project,
    )
    assert tree(project) == before


def test_removals_add_up_within_ten_minutes_and_the_desktop_waits_two(world):
    site = Clocked(world, world.add(world.project(samples.ctx(10))))

    def remove(count, minutes):
        site.wait(minutes / 1440).learnings(count).round()
        return [finding.value for finding in site.wait(1 / 86400).round()]

    assert [remove(10, 0), remove(8, 1), remove(7, 11), remove(6, 1), remove(5, 1)] == [[], [], [], [], [3]]
    assert not announcer.pending(site.refresher, site.refresher.publish().values())
    assert "lost 3" in announcer.pending(site.wait(2 / 1440).refresher, site.refresher.publish().values()).body


def test_the_alarm_is_withdrawn_when_the_text_turns_up(world):
    watched = Watched(world, world.project(samples.ctx(10))).start()
    write(watched.project, learnings())
    watched.queues("lost 10")
    write(watched.project, {".context/archive/late.md": "".join(ENTRIES)})
    until(lambda: not world.queued(watched.project))
    watched.agrees()


def test_only_accept_with_its_id_at_a_terminal_answers_a_loss(world, project):
    write(project, learnings())
    assert losses(world)
    name = world.stored()[0]["id"]
    for command in (["snooze"], ["accept"], ["snooze", name], ["accept", name], ["accept", "knowledge-lost"]):
        world.run(*command, cwd=project, expect=1)
    Terminal(world, "accept", name, cwd=project).finish()
    assert not world.queued(project)
    assert losses(world) == []


def test_a_repository_cannot_switch_the_alarm_off_but_the_person_can(world):
    project = world.watch(
        samples.ctx(10) | {".fusty.toml": 'checks.knowledge-lost = "off"\nignore = [{path = "**"}]\n'}
    )
    write(project, learnings())
    assert losses(world)
    world.run("config", "set", "backups.enabled", "false")
    assert losses(world) == []


def stored_texts(world):
    with closing(sqlite3.connect(world.state / "backups.db")) as database:
        return [zlib.decompress(data) for (data,) in database.execute("SELECT data FROM blobs")]


def holds(world, text):
    return any(text in (data or b"") for data in (*tree(world.home).values(), *stored_texts(world)))


def test_purge_removes_a_secret_from_backups_journal_and_index_and_keeps_the_rest(world):
    leaky = "## [2026-03-01-120000] Key sk-hunter2\n\nIt is sk-hunter2.\n\n"
    project = world.watch(samples.ctx() | learnings(*ENTRIES[:2], leaky))
    world.run("archive", f"{FILE}:3", "--yes", cwd=project)
    world.run("search", "key", cwd=project)
    write(project, learnings())
    assert losses(world)
    assert holds(world, b"hunter2")
    assert "terminal" in world.run("purge", "--text", "sk-hunter2", cwd=project, expect=1).stderr
    terminal = Terminal(world, "purge", "--text", "sk-hunter2", cwd=project)
    terminal.press("y\n", after="the means to undo")
    terminal.finish()
    assert not holds(world, b"hunter2")
    world.run("restore", "--lost", "--yes", cwd=project)
    assert ENTRIES[1] in (project / FILE).read_text()


def test_purge_deletes_an_entry_with_no_archive_and_no_alarm(world, project):
    terminal = Terminal(world, "purge", f"{FILE}:3", f"{FILE}:11", f"{FILE}:19", cwd=project)
    terminal.press("y\n", after="Learning 2")
    terminal.finish()
    assert tree(project)[FILE].decode() == learnings(*ENTRIES[3:])[FILE]
    assert losses(world) == []
    assert not holds(world, samples.prose(("Learning", 0)).encode())
