"""`fusty review`, in a real terminal."""

import re

import pytest

from fusty.agents.claude import project_folder_name
from fusty.checks.registry import CHECKS
from fusty.operations.traces import find_traces
from fusty.system.locations import Locations
from support import examples, samples
from support.terminal import Terminal
from support.world import write

# For each check's example in docs/checks.md: the keys that come before those for answering a line.
OFFERS = {
    "too-many-entries": "[p] split  [e] edit",
    "too-many-lines": "[p] split  [e] edit",
    "too-many-sections": "[p] split  [e] edit",
    "file-too-large": "[p] split  [e] edit",
    "finished-tasks": "[m] compact (11)  [e] edit",
    "overlapping-entries": "[c] consolidate (1 group)  [e] edit",
    "heavy-context": "[p] split  [e] edit",
    "truncated": "[p] split  [f] raise the limit  [e] edit",
    "near-limit": "[p] split  [e] edit",
    "stranded-memory": "[f] move the memory here",
    "repeated-lesson": "[i] make it a rule  [e] edit",
    "expired": "[v] verify  [x] archive  [e] edit",
    "unindexed-memory": "[x] archive  [f] add it to the index  [e] edit",
    "shadowed-instructions": "[f] import it  [e] edit",
    "diverged-copies": "[f] keep one and import it  [e] edit",
    "duplicate-instruction": "[f] remove the repeats  [e] edit",
    "never-loaded": "[f] use the new name  [e] edit",
    "review-due": "[r] review the memory",
    "audit-backlog": "[r] run the audit",
    "audit-due": "[r] run the audit  [e] edit",
    "stale-ideas": "[r] run the audit  [e] edit",
    "stale-index": "[r] rebuild the index",
    "pending-captures": "[r] run the audit",
    "missing-structure": "[r] run the audit  [e] edit",
    "unverified": "[v] verify  [x] archive  [e] edit",
    "code-drift": "[x] archive  [e] edit",
    "stale-status": "[x] archive  [e] edit",
    "decayed-lesson": "[m] compact (1)  [v] verify  [e] edit",
    "lesson-needs-review": "[v] verify  [x] archive  [e] edit",
    "archive-candidate": "[m] compact (1)  [e] edit",
    "superseded-design": "[x] archive  [e] edit",
    "orphan": "[x] archive  [e] edit",
    "done-but-referenced": "[x] archive  [e] edit",
    "broken-link": "[f] unlink, keeping the words  [e] edit",
    "dead-path": "[f] use the new name  [e] edit",
    "dead-command": "[f] use the new name  [e] edit",
    "dead-symbol": "[f] use the new name  [e] edit",
    "wrong-version": "[f] use the manifest's version  [e] edit",
    "duplicate-id": "[x] archive  [e] edit",
    "hidden-entries": "[f] move out of hiding  [e] edit",
    "hidden-text": "[f] remove the invisible characters  [e] edit",
    "secret": "[p] edit it out, then purge  [e] edit",
    "knowledge-lost": "[r] restore  [e] edit",
    # These have no tool and no fix.
    "config-audit-due": "[e] edit",
    "age-unknown": "",
    "codemap-stale": "[e] edit",
    "codemap-coverage": "[e] edit",
    "malformed": "[e] edit",
    "rule-changed": "[e] edit",
    "unreadable": "",
}
# What is shown in place of a tool or a fix.
REMEDIES = {
    "config-audit-due": "Run ARIA's own config audit in your agent.",
    "age-unknown": "Fetch the history (`git fetch --unshallow`), or use `fusty verify`.",
    "codemap-stale": "Have your agent update the map and its date.",
    "codemap-coverage": "Have your agent add that section.",
    "rule-changed": "See it with `fusty log -p`, and keep or revert it with `fusty review --changes`.",
    "malformed": "Keep the right side, and delete the markers.",
    "unreadable": "Replace it with one, or exclude it.",
}
ANSWERS = "[k] ask your agent  [s] snooze  [a] accept  [n] skip  [q] quit ›"
ANSWERS_TO_A_LOSS = "[k] ask your agent  [a] it was meant  [n] skip  [q] quit ›"


def step_about(terminal, check):
    """Skip to a check's line, among the minor points if need be, and return what is shown of it."""
    while shown := terminal.prompt():
        if f" {check} [" in shown:
            return shown
        terminal.type("y" if "[y] go through them" in shown else "n")
    pytest.fail(f"the review never came to {check}:\n{terminal.last_page}")


@pytest.mark.parametrize("name", sorted({*CHECKS, *OFFERS}))
def test_every_check_that_can_nudge_has_a_next_step(world, name):
    """Any check can nudge once the person raises its level, so the minor ones are here too."""
    terminal = Terminal(world, "review", cwd=examples.make_reported(world, name))
    shown = step_about(terminal, name)

    answers = ANSWERS_TO_A_LOSS if name == "knowledge-lost" else ANSWERS
    assert shown.splitlines()[-1].strip() == f"{OFFERS[name]}  {answers}".strip()
    has_only_an_editor = OFFERS[name] in ("", "[e] edit")
    assert re.findall(r"^  → (.*)", shown, re.MULTILINE) == ([REMEDIES[name]] if has_only_an_editor else [])


def test_a_playbooks_lesson_is_offered_for_renewal(world):
    decayed = samples.lesson(0, importance=3, confidence=0.4, created_at="2026-01-05")
    playbook = samples.playbook(decayed, *map(samples.lesson, range(1, 20)))
    terminal = Terminal(world, "review", cwd=world.project({".devt/learning-playbook.md": playbook}))
    assert "[m] compact (1)  [v] renew" in step_about(terminal, "decayed-lesson")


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


def test_a_secret_is_edited_out_and_then_purged_from_the_backups(world):
    project = world.watch({"CLAUDE.md": f"# Guide\n\nThe token is {samples.TOKEN} here.\n"})
    assert find_traces(Locations(world.env), [samples.TOKEN_VALUE], []).backups
    editor = write(world.folder, {"editor": '#!/bin/sh\nsed -i "s/ghp_[^ ]*/in the vault/" "$1"\n'}) / "editor"
    editor.chmod(0o755)
    terminal = Terminal(world, "review", cwd=project, env={"EDITOR": str(editor)})
    terminal.press("p", after="then purge")
    terminal.press("y\n", after="in 1 backup")
    assert samples.TOKEN_VALUE not in terminal.finish()
    assert find_traces(Locations(world.env), [samples.TOKEN_VALUE], []).backups == []
    assert (project / "CLAUDE.md").read_text() == "# Guide\n\nThe token is in the vault here.\n"


def test_hidden_entries_are_moved_out(world):
    project = world.copy("ctx/entries-in-comment")
    Terminal(world, "review", cwd=project).answer_all(("move out", "yes", "finish"))
    result = world.check(project)
    assert result["roots"][0]["counts"]["decisions"] == 7
    assert all(f["level"] == "info" for f in result["findings"])


def test_memory_that_a_rename_stranded_is_reported_and_moved(world):
    old = world.project({"CLAUDE.md": "x\n"}, "old-name")
    new = world.folder / "new.name"
    projects = world.home / ".claude/projects"
    write(projects, {f"{project_folder_name(old)}/memory/MEMORY.md": "- Use tabs\n"})
    world.watch(old).rename(new)
    world.hook(new, event="start")
    world.once()
    assert "left behind" in world.nudge(new)
    Terminal(world, "review", cwd=new).answer_all(("move", "yes"))
    assert (projects / project_folder_name(new) / "memory/MEMORY.md").read_text() == "- Use tabs\n"
    assert world.stored() == []


def test_without_a_terminal_it_says_what_to_do_instead(world):
    assert "tidy up" in world.run("review", cwd=world.project(), expect=1).stderr
