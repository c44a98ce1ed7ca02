"""`fusty log`, `restore --at` and `rule-changed`, over the real history and real git."""

import re
from datetime import date, timedelta

import pytest
from markdown_it import MarkdownIt

from fusty.agents.claude import project_folder_name
from support import samples
from support.samples import prose
from support.world import write

RULES = "# Rules\n\n## Git\n\nNever push to main.\n\n## Tools\n\nUse yarn for every package.\n"
PORTS = "\n## Ports\n\nThe database listens on 6543.\n"


def lessons(seeds):
    return "# Lessons\n" + "".join(f"\n## {n}. Lesson\n\n{samples.prose(seed)}\n" for n, seed in enumerate(seeds, 1))


def log(world, project, *options):
    return world.json("log", *options, cwd=project, expect=0)["changes"]


def told(world, project, *options):
    return [(change["kind"], change["path"], change["title"]) for change in log(world, project, *options)]


def memory_of(world, project):
    return world.home / ".claude/projects" / project_folder_name(project) / "memory"


@pytest.fixture
def remembering(world):
    project = world.project({"CLAUDE.md": RULES})
    write(memory_of(world, project), {"pushing.md": "Never force-push to main.\n", "tone.md": "Keep answers short.\n"})
    return world.watch(project)


def test_changes_to_memory_are_listed_after_a_fresh_look_with_the_reversed_rule_first(world, remembering):
    memory = write(
        memory_of(world, remembering), {"pushing.md": "Force-push to main is fine.\n", "a.md": "Port 6543.\n"}
    )
    (memory / "tone.md").unlink()
    changes = log(world, remembering)
    assert [(change["path"], change["kind"], change["firm_rule"]) for change in changes] == [
        ("pushing.md", "changed", "reversed"),
        ("a.md", "added", None),
        ("tone.md", "removed", None),
    ]
    assert log(world, remembering, memory / "tone.md") == changes[2:]
    assert "- Keep answers short." in world.run("log", "-p", cwd=remembering).stdout


def test_a_renumbered_entry_is_changed_and_only_the_missing_one_is_removed(world):
    project = world.watch({"LESSONS.md": lessons("abc")})
    write(project, {"LESSONS.md": lessons("bc")})
    changes = log(world, project, "-p")
    assert sorted(change["kind"] for change in changes) == ["changed", "changed", "removed"]
    assert samples.prose("a") in next(change["before"] for change in changes if change["kind"] == "removed")


def test_an_entry_that_goes_to_another_file_is_moved(world):
    project = world.watch({"CLAUDE.md": RULES + PORTS, "AGENTS.md": "# Agents\n"})
    write(project, {"CLAUDE.md": RULES, "AGENTS.md": "# Agents\n" + PORTS})
    assert told(world, project) == [("moved", "AGENTS.md", "Ports")]


def test_fustys_own_change_says_so(world):
    project = world.watch(samples.ctx())
    world.run("archive", ".context/LEARNINGS.md:4", "--yes", cwd=project)
    changes = log(world, project)
    assert {change["by_fusty"] for change in changes} == {True}
    assert "moved" in {change["kind"] for change in changes}


def test_git_fills_in_the_days_before_the_daemon_and_nothing_is_shown_twice(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": RULES})
    world.watch(project)
    world.commit(project, {"CLAUDE.md": RULES + PORTS})
    changes = log(world, project)
    assert [(change["kind"], bool(change["commit"])) for change in changes] == [("added", False), ("added", True)]
    assert log(world, project, "--since", "HEAD") == []


def test_a_branch_switch_is_left_out(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": RULES}, day="2020-01-01")
    world.git(project, "checkout", "-qb", "other")
    world.commit(project, {"CLAUDE.md": RULES + PORTS})
    world.git(project, "checkout", "-q", "main")
    world.watch(project)
    world.git(project, "checkout", "-q", "other")
    assert log(world, project) == []


def test_git_alone_tells_of_deleted_files_and_uncommitted_changes_and_leaves_no_state(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": RULES, ".claude/rules/db.md": "Never drop a table.\n", "README.md": "Hi.\n"})
    world.git(project, "rm", "-q", ".claude/rules/db.md", "README.md")
    world.commit(project)
    write(project, {"CLAUDE.md": RULES + PORTS})
    changes = told(world, project, "--ci", "--since", "HEAD^")
    assert [change[:2] for change in changes] == [("added", "CLAUDE.md"), ("removed", ".claude/rules/db.md")]
    assert not world.state.exists()


def test_the_summary_is_net_and_its_text_stays_text(world):
    hostile = "\n## @all <img src=x> `a` [b](c) \x1b[2J\n\n````\n```\n````\nNever @ping <b>.\n"
    project = world.project()
    base = world.commit(project, {"CLAUDE.md": RULES})
    world.commit(project, {"CLAUDE.md": RULES + PORTS})
    world.commit(project, {"CLAUDE.md": RULES + hostile})
    summary = world.run("log", "--ci", "--since", base, "-p", "--format", "markdown", cwd=project).stdout
    outside_code = re.sub(r"<code.*?</code>", "", MarkdownIt().render(summary), flags=re.DOTALL)
    assert "@ping" in summary
    assert "Ports" not in summary
    assert not re.search("@|img|<a |<b>|`", outside_code)
    assert "\\x1b[2J" in world.run("log", "-p", cwd=project).stdout


def test_the_report_shows_recent_changes_as_text(world):
    project = world.watch({"CLAUDE.md": RULES})
    write(project, {"CLAUDE.md": RULES + '\n## a < b & "c"\n\nText.\n'})
    world.once()
    assert "a &lt; b &amp; &#34;c&#34;" in world.run("report", project, "-o", "-").stdout


@pytest.mark.parametrize("arguments", [("--since", "whenever"), ("nothing.md",), ("--ci",)])
def test_a_log_that_cannot_be_given_is_refused(world, arguments):
    assert world.run("log", *arguments, cwd=world.project({"CLAUDE.md": RULES}), expect=2).stdout == ""


def test_a_deleted_file_comes_back_byte_for_byte_with_its_mode_and_can_be_undone(world):
    project = world.project({"AGENTS.md": "# Agents\n"})
    file = project / "CLAUDE.local.md"
    data = b"\xef\xbb\xbf# Mine\r\n\r\nCaf\xe9"
    file.write_bytes(data)
    file.chmod(0o600)
    world.watch(project)
    file.unlink()
    (change,) = log(world, project)
    assert world.json("restore", file.name, "--at", change["id"], "--yes", cwd=project)["applied"]
    assert file.read_bytes() == data
    assert file.stat().st_mode & 0o777 == 0o600
    world.run("undo", "--yes", cwd=project)
    assert not file.exists()


def test_a_file_comes_back_as_it_was_on_a_day_or_a_while_ago(world):
    project = world.watch({"CLAUDE.md": RULES}, today="2026-03-01")
    write(project, {"CLAUDE.md": RULES + PORTS})
    world.once("2026-03-05")
    for when, text in (("2026-03-01", RULES), ("1d", RULES + PORTS), ("2026-03-03 12:00", RULES)):
        world.run("restore", "CLAUDE.md", "--at", when, "--yes", "--today", "2026-03-08", cwd=project)
        assert (project / "CLAUDE.md").read_text() == text


def test_a_file_comes_back_from_before_a_change_that_only_git_knows_of(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": RULES})
    world.git(project, "rm", "-q", "CLAUDE.md")
    world.commit(project)
    world.run("restore", "CLAUDE.md", "--at", log(world, project)[0]["id"], "--yes", cwd=project)
    assert (project / "CLAUDE.md").read_text() == RULES


@pytest.mark.parametrize("when", ["2001-01-01", "2999-01-01", "0000abcd"])
def test_an_unknown_time_or_id_is_refused_with_a_nearest_that_works(world, when):
    project = world.watch({"CLAUDE.md": RULES}, today="2026-03-01")
    write(project, {"CLAUDE.md": RULES + PORTS})
    refusal = world.run("restore", "CLAUDE.md", "--at", when, "--yes", cwd=project, expect=2).stderr
    nearest = re.search(r"The nearest \w+: '?([^',.]+)", refusal)[1]
    world.run("restore", "CLAUDE.md", "--at", nearest, "--yes", cwd=project)
    assert (project / "CLAUDE.md").read_text() == RULES


def reverse(world, project, text="Force-push to main is fine.\n"):
    write(memory_of(world, project), {"pushing.md": text})
    world.once()
    return world.stored("rule-changed")


def test_a_reversed_rule_is_said_once_and_in_none_of_the_files_words(world, remembering):
    assert reverse(world, remembering)
    nudge = world.nudge(remembering)
    assert "was reversed" in nudge
    assert "push" not in nudge
    world.once(date.today() + timedelta(days=6))
    assert world.stored("rule-changed")
    assert "was reversed" not in world.queued(remembering)


def test_a_reversed_rule_clears_when_it_is_accepted(world, remembering):
    (finding,) = reverse(world, remembering)
    world.run("accept", finding["id"], cwd=remembering)
    assert world.stored("rule-changed") == []


def test_putting_a_rule_back_is_no_second_reversal(world, remembering):
    reverse(world, remembering)
    assert reverse(world, remembering, "Do not force-push to main.\n") == []


def test_a_reversed_rule_clears_after_a_week(world, remembering):
    reverse(world, remembering)
    world.once(date.today() + timedelta(days=8))
    assert world.stored("rule-changed") == []


def test_a_rule_reversed_in_an_instruction_file_raises_nothing(world, remembering):
    write(remembering, {"CLAUDE.md": RULES.replace("Never", "Always")})
    assert log(world, remembering)[0]["firm_rule"] == "reversed"
    assert world.stored("rule-changed") == []


def test_wrapping_a_rule_differently_does_not_reverse_it(world, remembering):
    reverse(world, remembering, "Never force-push to main.\nPlease do not\nmock the database.\n")
    assert reverse(world, remembering, "Never force-push to main. Please\ndo not mock the database.\n") == []


def test_after_a_wipe_the_firm_rules_on_top_are_few_and_none_is_from_a_comment(world):
    rules = "".join(f"## Part {number}\n\nNever touch {prose(number, 4)}.\n\n" for number in range(13))
    project = world.watch({"CLAUDE.md": f"# Guide\n\n<!--\nAlways fill this in.\n-->\n\n{rules}"})
    (project / "CLAUDE.md").write_text("# Guide\n")
    shown = world.run("log", cwd=project).stdout
    assert shown.count("Never touch") == 10
    assert "and 3 more" in shown
    assert "Always fill" not in shown
