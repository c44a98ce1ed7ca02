import subprocess
import sys

import pytest

from fusty.cli import COMMANDS
from support import samples
from support.terminal import Terminal
from support.world import tree, until

NAMES = [name for section in COMMANDS.values() for name in section]


def test_help_groups_every_command_and_each_has_its_own(world):
    text = world.run("--help").stdout
    assert all(f"\n{title}:\n" in text for title in COMMANDS)
    assert all(f"Usage: fusty {name}" in world.run(name, "--help").stdout for name in NAMES)


def test_the_json_of_check_has_the_promised_keys(world):
    project = world.project(samples.ctx(31))
    result = world.check(project)
    counts = {"decisions": 2, "learnings": 31, "convention_lines": 5}
    assert (result["version"], result["today"]) == (1, "2026-12-25")
    assert result["roots"] == [{"path": f"{project}/.context", "format": "ctx", "counts": counts}]
    promised = {"id": "ba9fb88f", "check": "too-many-entries", "level": "notice", "root": f"{project}/.context"}
    promised |= {"path": "LEARNINGS.md", "line": None, "value": 31, "limit": 30}
    assert promised.items() <= result["findings"][0].items()


def test_exit_status_follows_fail_on_and_check_writes_nothing_but_its_cache(world):
    before = tree(project := world.project(samples.ctx(31)))
    assert [
        world.run("check", project, *more, expect=None).returncode
        for more in ((), ("--fail-on", "warning"), ("nowhere",))
    ] == [1, 0, 2]
    assert tree(project) == before
    assert not world.state.exists()


def test_bare_fusty_gives_one_next_step(world):
    assert "Next: `fusty init`" in world.run().stdout
    project = world.watch(samples.ctx(31))
    assert "Next: `fusty start`" in world.run().stdout
    world.daemon()
    assert f"Next: `fusty review` in {project}" in world.run().stdout


def test_colour_is_for_terminals_without_no_color(world):
    project = world.project(samples.ctx(31))
    coloured, plain = (
        Terminal(world, "check", cwd=project),
        Terminal(world, "check", cwd=project, env={"NO_COLOR": "1"}),
    )
    assert coloured.finish(1) == plain.finish(1) == world.run("check", cwd=project, expect=1).stdout
    assert b"\x1b[" in coloured.raw
    assert b"\x1b[" not in plain.raw


def test_work_that_takes_over_a_second_gets_a_progress_bar(world):
    script = "import sys\nfrom fusty.cli.progress import progress\nwith progress('Reading'):\n    sys.stdin.readline()"
    terminal = Terminal(world, cwd=world.home, command=(sys.executable, "-c", script))
    terminal.wait_for("Reading")
    terminal.type("\n")
    assert "━" in terminal.finish()


def test_the_shell_completes_commands_and_their_choices(world):
    def completions(words):
        env = {"_FUSTY_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return [line.partition(",")[2] for line in world.run(env=env).stdout.split()]

    assert completions("fusty sn") == ["snooze"]
    assert completions("fusty hook install co") == ["codex", "copilot"]
    assert completions("fusty why dead-p") == ["dead-path"]


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        (["--help"], "msgspec sqlite3"),
        (["status", "--short"], "msgspec sqlite3"),
        (["check"], "watchdog apscheduler rich tomlkit asyncio"),
        (["search", "anything"], "fusty.edits fusty.checks"),
    ],
)
def test_hot_paths_import_nothing_heavy(world, command, unwanted):
    assert not imported_by(world, command, world.project(samples.ctx())) & set(unwanted.split())


def test_a_warm_search_imports_no_reader_and_no_hashing(world):
    project = world.project({"CLAUDE.md": "Use tabs.\n"})
    only_when_cold = {"fusty.formats.agent.reading", "hashlib"}
    assert only_when_cold <= imported_by(world, ["search", "tabs"], project)
    # A file that was written just before the first search is read once more.
    until(lambda: not only_when_cold & imported_by(world, ["search", "tabs"], project), "a warm search")


def imported_by(world, command, folder):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "fusty", *command],
        cwd=folder,
        env=world.env,
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    return imported
