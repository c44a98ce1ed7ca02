"""Choosing among `compact`'s rules, and renewing a lesson so that devt agrees."""

from support import samples
from support.samples import kb, note
from support.terminal import Terminal

NOTES = kb(note("login", "backlog_item", status="done"), note("aside", importance=1), note("plan"))


def test_a_rule_can_be_picked_by_name(world):
    project = world.project(NOTES)
    (candidate,) = world.json("compact", "--rule", "done", "--dry-run", cwd=project)["candidates"]
    assert (candidate["path"], candidate["rule"]) == ("login.md", "done")


def test_at_a_terminal_each_rule_is_approved_by_itself(world):
    project = world.project(NOTES)
    terminal = Terminal(world, "compact", cwd=project)

    terminal.press("r", after="rule by rule")
    terminal.press("n", after="`minor-note` offers 1 entry")
    terminal.press("y", after="`done` offers 1 entry")
    terminal.press("y\n", after="Compact 1 entry?")
    terminal.finish()

    assert "lifecycle: archived" in (project / "login.md").read_text()
    assert "lifecycle" not in (project / "aside.md").read_text()


def test_renewing_moves_the_date_that_devt_reads_and_keeps_the_first(world):
    playbook = ".devt/learning-playbook.md"
    project = world.project({playbook: samples.playbook(samples.lesson(1, created_at="2025-01-01"))})
    for day in ("2026-03-01", "2026-12-01"):
        world.run("verify", playbook, "--yes", "--today", day, cwd=project)

    dates = [line.strip() for line in (project / playbook).read_text().splitlines() if "_at:" in line]
    assert dates == ["created_at: 2026-12-01", "first_created_at: 2025-01-01", "renewed_at: 2026-12-01"]
