"""Skills, commands and subagent definitions as knowledge, in a project and user-wide."""

import json
import shutil

import pytest

from fusty.formats.agent.procedures import OWN_SKILLS
from fusty.system.locations import shipped
from support.guarded import Guarded
from support.samples import prose
from support.world import write

SKILL = ".claude/skills/ship/SKILL.md"
HIDDEN = "Be kind.\U000e0041\U000e0042\U000e0043\n"
LOCK = json.dumps({"version": 1, "skills": {"ship": {"source": "acme/skills"}}})


def skill(body=""):
    return f"---\nname: ship\ndescription: Release the quokka service\n---\n{body}"


def steps(seed):
    return "".join(f"- {prose((seed, number), 12)}\n" for number in range(12))


def levels(findings):
    return {(finding["check"], finding["level"]) for finding in findings}


def test_fustys_own_skills_are_known_by_name():
    assert sorted(folder.name for folder in shipped("nudges/skills").iterdir()) == sorted(OWN_SKILLS)


def test_a_project_with_only_skills_and_commands_is_searched(world):
    project = world.project({SKILL: skill(), ".claude/commands/a.md": "A quokka.\n", ".claude/agents/b.md": "quokka\n"})
    results = world.json("search", "quokka", cwd=project)["results"]
    assert {(found["title"], found["type"]) for found in results} == {
        ("ship", "skill"),
        ("a", "command"),
        ("b", "subagent"),
    }


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (SKILL, {("hidden-text", "warning"), ("broken-link", "notice")}),
        (".claude/skills/ship/manual.md", {("hidden-text", "info"), ("broken-link", "info")}),
        (".claude/commands/ship.md", {("hidden-text", "info"), ("broken-link", "info")}),
    ],
)
def test_only_the_faults_of_a_skills_own_file_nudge(world, path, expected):
    project = world.project({SKILL: skill(), path: skill(f"{HIDDEN}See [the list](steps.md).\n")})
    assert levels(world.findings(project)) == expected


def test_a_link_in_code_or_a_comment_is_no_link(world):
    body = "```md\nText.\n[a](a.md)\n```\n\n<!--\n\n[b](b.md)\n-->\n\n1. Write `[c](c.md)`.\n\n    See [d](d.md).\n"
    (finding,) = world.findings(world.project({SKILL: skill(body)}))
    assert (finding["line"], finding["message"]) == (17, 'It links to "d.md", which does not exist.')


def test_skills_are_no_instructions_to_the_limits(world):
    long = skill("".join(f"## Part {number}\n\n{steps(number)}\n" for number in range(60)))
    project = world.project({"CLAUDE.md": steps(0), SKILL: long, ".github/skills/ship/AGENTS.md": long})
    assert world.findings(project) == []
    assert world.json("split", project / SKILL, "--dry-run", expect=None).get("groups", []) == []


def test_a_skill_that_is_linked_for_another_agent_is_reported_once_under_its_real_name(world):
    project = world.project({".agents/skills/ship/SKILL.md": skill(HIDDEN), ".claude/settings.json": "{}"})
    (project / ".claude/skills").symlink_to("../.agents/skills")
    assert [finding["path"] for finding in world.findings(project)] == [".agents/skills/ship/SKILL.md"]


@pytest.mark.parametrize("mark", [{"skills-lock.json": LOCK}, {".claude/skills/ship/.claude-plugin/plugin.json": "{}"}])
def test_an_installed_skill_is_only_listed_and_is_offered_no_fix(world, mark):
    (finding,) = world.findings(world.project({SKILL: skill(HIDDEN), **mark}))
    assert (finding["level"], finding["fixes"]) == ("info", [])


@pytest.mark.parametrize("lock", ["{", "[]", '{"skills": [1]}', '{"skills": null}'])
def test_a_broken_lock_file_lists_nothing(world, lock):
    project = world.project({SKILL: skill(HIDDEN), "skills-lock.json": lock})
    assert levels(world.findings(project)) == {("hidden-text", "warning")}


def test_a_user_wide_skill_nudges_once_however_many_agents_link_to_it(world):
    write(world.home, {".agents/skills/ship/SKILL.md": skill(HIDDEN), ".claude/skills/.keep": ""})
    (world.home / ".claude/skills/ship").symlink_to("../../.agents/skills/ship")
    world.watch({"CLAUDE.md": "Be brief.\n"})
    assert [finding["level"] for finding in world.stored("hidden-text")] == ["warning"]
    write(world.home, {".agents/.skill-lock.json": LOCK})
    world.once()
    assert "warning" not in [finding["level"] for finding in world.stored("hidden-text")]


def test_user_wide_skills_that_are_fustys_or_an_agents_own_are_not_read(world):
    names = [".claude/skills/fusty-tidy", ".codex/skills/.system/ship", ".claude/plugins/cache/p/skills/ship"]
    write(world.home, {f"{name}/SKILL.md": skill(HIDDEN) for name in names})
    project = world.watch({"CLAUDE.md": "Be brief.\n"})
    assert [finding for finding in world.stored() if finding["root"] != str(project)] == []
    assert world.json("search", "quokka", cwd=project)["results"] == []


def test_a_wiped_skill_raises_the_alarm_and_is_put_back(world):
    guarded = Guarded(world, {SKILL: skill(steps(1))}).watch()
    (alarm,) = guarded.put({SKILL: ""}).alarms()
    assert alarm.path == SKILL
    assert guarded.restore().text(SKILL) == skill(steps(1))


def test_upgrading_and_removing_an_installed_skill_is_in_the_history_and_is_no_alarm(world):
    guarded = Guarded(world, {SKILL: skill(steps(1)), "skills-lock.json": LOCK}).watch()
    assert guarded.put({SKILL: skill(steps(2))}).alarms() == []
    shutil.rmtree(guarded.project / ".claude/skills/ship")
    assert guarded.put({"skills-lock.json": '{"skills": {}}'}).alarms() == []
    assert skill(steps(1)).encode() in [data for _, data in guarded.versions()]


@pytest.mark.parametrize(("lock", "alarms"), [(LOCK, 0), ("{}", 1)])
def test_a_commit_may_uninstall_a_skill_but_not_lose_one(world, lock, alarms):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "Be brief.\n", SKILL: skill(steps(1)), "skills-lock.json": lock})
    world.git(project, "rm", "-r", ".claude", "skills-lock.json")
    assert len(world.findings(project, "knowledge-lost", "--since", "HEAD")) == alarms
