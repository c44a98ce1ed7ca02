"""What `check`, `why`, `review` and `resume` say about a finding, to someone who has not read the manual."""

from support import samples
from support.terminal import Terminal
from support.world import write


def test_check_calls_a_root_what_status_calls_it(world):
    project = world.project({"CLAUDE.md": "Be brief.\n"})
    assert world.run("check", cwd=project).stdout.startswith(f"{project}  instructions: 1 file, 1 line\n")


def test_check_says_how_to_change_a_limit_or_where_it_was_set(world):
    project = world.project(samples.ctx(31))
    default = "the limit is fusty's default; `fusty config set limits.learnings N` changes it"
    assert default in world.run("check", cwd=project, expect=1).stdout
    write(project, {".fusty.toml": "limits.learnings = 5\n"})
    own = f"the limit is limits.learnings, set in {project}/.fusty.toml"
    assert own in world.run("check", cwd=project, expect=1).stdout


def test_why_explains_a_second_id_only_where_there_is_one(world):
    project = world.project(samples.ctx(31) | {"CLAUDE.md": "See [the plan](plan.md).\n"})
    (link,) = world.json("why", "broken-link", cwd=project)["findings"]
    assert f"{link['line_id']} stands for all such findings" in world.run("why", link["line_id"], cwd=project).stdout
    assert "stands for" not in world.run("why", "too-many-entries", cwd=project).stdout


def test_review_gives_the_evidence_a_line_of_its_own(world):
    project = world.project({"AGENTS.md": "Use tabs.\n", "CLAUDE.md": "Be brief.\n"})
    shown = Terminal(world, "review", cwd=project).prompt()
    assert "    nothing loaded covers 1 line, from line 1" in shown.splitlines()


def test_resume_says_what_it_took_back(world):
    project = world.watch({"CLAUDE.md": "See [the plan](plan.md).\n"})
    world.run("snooze", "broken-link", cwd=project)
    assert "broken-link is no longer snoozed or accepted" in world.run("resume", "broken-link", cwd=project).stderr
    assert world.run("resume", "broken-link", cwd=project).stderr == "broken-link was not snoozed or accepted.\n"
