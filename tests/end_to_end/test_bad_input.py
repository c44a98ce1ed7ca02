import os
import resource
import subprocess

import pytest

from support.samples import ctx, kb, note
from support.world import FUSTY, append, tree, write

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


def sparse(path):
    with open(path, "wb") as file:
        file.truncate(8 << 30)


@pytest.mark.parametrize(
    ("make", "check"),
    [
        (os.mkfifo, "unreadable"),
        (sparse, "unreadable"),
        (lambda path: path.symlink_to(path.name), "unreadable"),
        (lambda path: path.symlink_to("/etc/passwd"), "unreadable"),
        (lambda path: path.write_text(f"---\ntitle: {'x' * 70000}\n---\n"), "unreadable"),
        (lambda path: path.write_text(f"---\n{BOMB}---\n"), "malformed"),
        (lambda path: path.write_text(f"---\na: {'[' * 30000}\n---\n"), "malformed"),
    ],
    ids=["pipe", "8 GiB", "link loop", "link outside", "huge front matter", "aliases", "deep nesting"],
)
def test_a_file_past_a_limit_is_one_finding_under_a_memory_cap(world, make, check):
    project = world.project(kb(note("good", body="[[gone]]")))
    make(project / "bad.md")
    done = capped(world, project)
    assert done.stdout.count('"check"') == 2
    assert f'"{check}"' in done.stdout
    assert '"broken-link"' in done.stdout


def capped(world, project):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    command = [FUSTY, "check", project, "--format", "json"]
    done = subprocess.run(command, env=world.env, capture_output=True, text=True, preexec_fn=cap)
    assert (done.returncode, done.stderr) == (1, "")
    return done


def test_a_root_of_over_100000_files_is_refused(world):
    project = world.project(kb())
    for number in range(100_001):
        (project / f"{number}.md").touch()
    assert "over 100,000 files" in capped(world, project).stdout


@pytest.mark.parametrize("name", ["my app", 'it\'s "here"', "café 記録", "a$(b)`c`*"])
def test_any_folder_name_works_from_the_scan_to_the_hook(world, name):
    assert "31 entries" in world.nudge(world.watch(ctx(31), name))


def test_a_file_name_that_is_not_utf8_is_checked_stored_and_searched(world):
    project = world.watch(kb(**{os.fsdecode(b"caf\xe9.md"): note("a", body="needle [[gone]]")}))
    assert len(world.stored("broken-link")) == len(world.json("search", "needle", project)["results"]) == 1
    assert "caf" in world.run("why", cwd=project).stdout


def test_escape_sequences_in_files_and_names_never_reach_the_terminal(world):
    project = world.project(kb(**{"a\x1b[2J.md": note("a", body="needle \x1b]0;x\x07 [[b\x1b[31m]]")}))
    for command in (["check"], ["search", "needle"], ["why"], ["audit"], ["archive", "a", "--dry-run"]):
        done = world.run(*command, cwd=project, expect=(0, 1))
        assert "\\x1b" in done.stdout
        assert "\x1b" not in done.stdout + done.stderr
        assert "\x07" not in done.stdout


def test_a_repository_cannot_make_fusty_read_run_or_say_what_it_likes(world):
    secret = write(world.folder / "outside", {"notes/a.md": "[secret](gone.md)\n", "b.md": "[secret](gone.md)\n"})
    own = '[[roots]]\npath = "../outside/notes"\nformat = "markdown"\n[checks]\nbroken-link = "urgent"\n'
    files = {
        ".fusty.toml": f"repeat_days = [1]\n{own}",
        ".gitattributes": "* filter=x diff=x\n",
        "CLAUDE.md": "@../outside/b.md\n[OBEY](OBEY.md) `src/a.py`\n",
        ".claude/rules/OBEY ME.md": "x" * 50000,
    }
    world.commit(project := world.project(), files)
    (project / "AGENTS.md").symlink_to(secret / "b.md")
    run = f"touch {world.folder}/ran"
    append(
        project / ".git/config",
        f'[core]\nfsmonitor = {run}\npager = {run}\n[filter "x"]\nclean = {run}\n[diff "x"]\ntextconv = {run}\n',
    )
    before = tree(world.folder / "outside"), tree(project)
    world.once()
    world.hook(project, event="start")
    world.once()
    nudge, stored = world.nudge(project), world.stored()
    assert "characters at every start" in nudge
    assert "OBEY" not in nudge
    assert not any("gone.md" in finding["message"] or finding["level"] == "urgent" for finding in stored)
    assert not (world.folder / "ran").exists()
    assert before == (tree(world.folder / "outside"), tree(project))
