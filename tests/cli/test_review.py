import re
import subprocess
from pathlib import Path

import pytest

from fusty.agents.claude import project_folder_name
from fusty.checks.registry import CHECKS
from fusty.model import Level
from fusty.report import manual
from support import samples
from support.terminal import Terminal
from support.watched import Watched
from support.world import FUSTY, until, write

FIXING = (
    "yes",
    "approve",
    "move all",
    "all of them",
    "consolidate",
    "split",
    "compact",
    "run the audit",
    "promote",
    "note",
    "tracker",
)
MORE = (
    "restore",
    "move",
    "use the",
    "unlink",
    "verify",
    "renew",
    "rebuild",
    "migrate",
    "reject",
    "make it",
    "tag it",
    "link",
)


@pytest.mark.parametrize("case", ["ctx/overgrown", "aria/populated", "pyrite/project-kb"])
def test_from_the_nudge_to_a_quiet_project(world, case):
    watched = Watched(world, world.copy(case)).start()
    watched.queues("fusty review")
    Terminal(world, "review", cwd=watched.project).answer_all((*FIXING, *MORE, "finish", "not now", "accept"))
    until(lambda: not world.queued(watched.project))
    watched.agrees()
    left = {finding["check"] for finding in world.stored() if finding["level"] != "info"}
    assert left <= {"duplicate-id", "malformed", "broken-link"}
    assert not left or "pyrite" in case


@pytest.mark.parametrize("name", [name for name, check in CHECKS.items() if check.level != Level.INFO])
def test_every_check_that_can_nudge_has_a_next_step(world, name):
    start, bad = (
        re.search(r"```sh\n(.*?)(?:# fine|```)", manual.sections()[part], re.DOTALL)[1] for part in ("Checks", name)
    )
    identity = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    env = world.env | identity | {"PATH": f"{Path(FUSTY).parent}:{world.env['PATH']}"}
    folder = subprocess.check_output(
        ["sh", "-ec", f"{start}{bad}pwd"], cwd=world.project(), env=env, text=True, stderr=subprocess.DEVNULL
    )
    terminal = Terminal(world, "review", cwd=folder.split()[-1])
    while f" {name} [" not in (shown := terminal.prompt()):
        terminal.type("n")
    offered = set(re.findall(r"\[\w\] (.*?)(?=  \[| ›)", shown))
    assert offered - {"snooze", "accept", "it was meant", "skip", "quit"} or "  → " in shown


def test_quitting_an_audit_keeps_what_was_approved_and_writes_no_log(world):
    project = world.project(samples.aria(20, "2026-09-10"))
    terminal = Terminal(world, "review", cwd=project)
    for key in ("r", "p", "n", "y", "q"):
        terminal.press(key)
    terminal.finish()
    assert (project / "approaches/note-0.md").exists()
    assert world.check(project)["roots"][0]["counts"]["backlog"] == 19
    assert (project / "logs/knowledge-audit-log.md").read_text() == samples.audit_log("2026-09-10")


def test_a_finished_audit_writes_the_log_and_deferred_entries_still_count(world):
    project = world.project(samples.aria(20, "2026-09-10"))
    Terminal(world, "review", cwd=project).answer_all(("run the audit", "defer the rest", "yes", "finish"))
    assert "20 insights" in (project / "logs/knowledge-audit-log.md").read_text()
    assert world.findings(project, "audit-backlog")


def test_it_shows_the_entry_and_offers_edit_snooze_accept_and_skip(world):
    project = world.watch({"CLAUDE.md": "# Guide\n\nSee [a](a.md).\n", **samples.ctx(31, 21, 201)})
    editor = write(world.folder, {"editor": '#!/bin/sh\necho fixed >"$1"\n'}) / "editor"
    editor.chmod(0o755)
    terminal = Terminal(world, "review", cwd=project, env={"EDITOR": str(editor)})
    terminal.press("s", after="DECISIONS.md")
    terminal.press("a", after="LEARNINGS.md")
    terminal.press("n", after="CONVENTIONS.md")
    terminal.press("e", after="3 │ See [a](a.md).")
    terminal.finish()
    assert world.nudge(project).count("recommended") == 1
    assert (project / "CLAUDE.md").read_text() == "fixed\n"


def test_hidden_entries_are_moved_out(world):
    project = world.copy("ctx/entries-in-comment")
    Terminal(world, "review", cwd=project).answer_all(("move out", "yes", "finish"))
    result = world.check(project)
    assert result["roots"][0]["counts"]["decisions"] == 7
    assert all(f["level"] == "info" for f in result["findings"])


def test_memory_that_a_rename_stranded_is_reported_and_moved(world):
    old, new = world.project({"CLAUDE.md": "x\n"}, "old-name"), world.folder / "new.name"
    write(projects := world.home / ".claude/projects", {f"{project_folder_name(old)}/memory/MEMORY.md": "- Use tabs\n"})
    world.watch(old).rename(new)
    world.hook(new, event="start")
    world.once()
    assert "left behind" in world.nudge(new)
    Terminal(world, "review", cwd=new).answer_all(("move", "yes"))
    assert (projects / project_folder_name(new) / "memory/MEMORY.md").read_text() == "- Use tabs\n"
    assert world.stored() == []


def test_without_a_terminal_it_says_what_to_do_instead(world):
    assert "tidy up" in world.run("review", cwd=world.project(), expect=1).stderr
