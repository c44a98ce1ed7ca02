"""The shipped skills name only commands, actions and checks that work."""

import json
import re

import pytest

from fusty.checks.registry import CHECKS
from fusty.operations import plans
from support import samples
from support.needs import REPOSITORY
from support.world import tree, write

SKILLS = {path.parent.name: path.read_text() for path in sorted(REPOSITORY.glob("nudges/skills/*/SKILL.md"))}
COMMANDS = sorted({command for text in SKILLS.values() for command in re.findall(r"`@FUSTY@ ([^`]+)`", text)})
FILES = {"CLAUDE.md": "# App\n\n## Tests\n\nUse yarn, as [it](gone.md) says.\n", "lessons.md": samples.overlapping(35)}
PLAN = {"items": [{"action": "edit", "path": "CLAUDE.md", "old": "yarn", "new": "pnpm"}]}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_of_a_skill_runs_and_changes_files_only_when_told_to(world, command):
    project = world.project(FILES)
    world.add(project)
    plan = write(world.folder, {"plan.json": json.dumps(PLAN)}) / "plan.json"
    blanks = {"PLAN": plan, "ENTRY": "CLAUDE.md:3", "ACTION": "edit", "FILE": "lessons.md"}
    if " ID" in command:
        blanks["ID"] = world.findings(project, "broken-link")[0]["id"]
    if "GROUP" in command:
        blanks["GROUP"] = world.json("consolidate", "--dry-run", cwd=project)["groups"][0]["id"]
    if command == "undo":
        world.run("apply", plan, "--yes", cwd=project)
        command += " --yes"  # the person runs this one, and is asked
    before = tree(project)

    done = world.run(*(blanks.get(word, word) for word in command.split()), cwd=project)

    assert done.stdout or done.stderr
    assert (tree(project) != before) == ("--yes" in command)


@pytest.mark.parametrize("name", SKILLS)
def test_a_skills_example_is_a_valid_plan(name):
    [example] = re.findall(r"```json\n(.*?)```", SKILLS[name], re.DOTALL)
    assert plans.parse(example.encode(), name).items


@pytest.mark.parametrize("name", SKILLS)
def test_every_word_that_a_skill_sets_as_code_is_a_check_a_level_or_part_of_a_plan(name):
    of_plans = set(re.findall(r'"([a-z_-]+)"', json.dumps(plans.schema())))
    named = set(re.findall(r"`([a-z][a-z-]*)`", SKILLS[name]))
    assert named - of_plans - set(CHECKS) <= {"info", "plan", "destinations"}
