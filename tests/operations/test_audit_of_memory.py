"""The audit of someone who has only instruction files and a memory folder, and the check that calls for it."""

import json
from datetime import date, timedelta

import pytest

from fusty.agents.claude import project_folder_name
from support import samples
from support.terminal import Terminal
from support.world import write

RULES = "# App\n\n## Tools\n\nUse pnpm.\n\n## Tests\n\nNever mock the database in tests.\n"


def memory_of(world, project):
    return world.home / ".claude/projects" / project_folder_name(project) / "memory"


def remember(world, project, numbers, today=None):
    write(memory_of(world, project), {f"fact_{number}.md": f"Fact{number}.\n" for number in numbers})
    world.once(today)


def sections(world, project):
    return {section["key"]: section["items"] for section in world.json("audit", cwd=project)["sections"]}


def apply(world, project, plan, *options):
    return world.run("apply", "-", "--yes", *options, cwd=project, input=json.dumps(plan))


@pytest.fixture
def project(world):
    return world.watch({"CLAUDE.md": RULES})


@pytest.fixture
def due(world, project):
    remember(world, project, range(20))
    assert world.stored("review-due")
    return project


def test_without_aria_the_worksheet_shows_none_of_its_sections_and_its_json_keeps_them(world):
    project = world.project({"CLAUDE.md": RULES})
    write(memory_of(world, project), {"deploys.md": f"Deploy on Mondays with {samples.TOKEN}.\n"})
    later = str(date.today() + timedelta(days=12))
    text = world.run("audit", "--today", later, cwd=project).stdout
    titles = [line[3:].rpartition(" (")[0] for line in text.splitlines() if line.startswith("## ")]
    assert titles[:4] == ["Changes since the last review", "Possible contradictions", "Repeats", "Memory files"]
    assert titles[4:] == ["Integrity issues", "Stale knowledge"]
    assert "[12 days old]" in text
    assert "> Deploy on Mondays with ghp_****" in text
    assert "no history" in text
    items = sections(world, project)
    assert items["clippings"] == []
    assert samples.TOKEN_VALUE not in text + repr(items)


def test_a_long_memory_is_cut_and_the_command_that_it_names_prints_the_rest(world):
    project = world.project({"CLAUDE.md": RULES})
    write(memory_of(world, project), {"long.md": "x " * 740 + f"{samples.TOKEN}\n" + "More.\n" * 50 + "The end.\n"})
    (memory,) = sections(world, project)["memory"]
    assert samples.TOKEN_VALUE[:8] not in memory["text"]
    assert "The end." not in memory["text"]
    _, *command = memory["text"].split("`")[1].split()
    assert "The end." in world.run(*command, cwd=project).stdout


def test_it_pairs_a_memory_with_the_instruction_that_it_contradicts_and_lists_repeats(world):
    project = world.project({"CLAUDE.md": RULES + "\nRun the linter before each commit to main.\n"})
    memories = {
        "installs.md": "---\nname: Installs\n---\nAlways use yarn\nfor installs.\n",
        "linting.md": "Before each commit to main, run the linter.\n",
        "deploys.md": "Deploy staging from the release branch.\n",
        "staging.md": "Staging is deployed from the release branch only.\n",
    }
    folder = write(memory_of(world, project), memories)
    items = sections(world, project)
    (pair,) = items["contradictions"]
    assert pair["facts"] == {"places": [f"{project}/CLAUDE.md:5", f"{folder}/installs.md:4"], "differs_in": "tool"}
    assert pair["text"] == "Use pnpm.\nAlways use yarn for installs."
    assert [repeat["facts"]["places"] for repeat in items["repeats"]] == [
        [f"{folder}/deploys.md:1", f"{folder}/staging.md:1"],
        [f"{project}/CLAUDE.md:11", f"{folder}/linting.md:1"],
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": RULES, "web/CLAUDE.md": "Use yarn.\n"},
        {"CLAUDE.md": RULES + "\n## Don't\n\n- Mock the database in tests.\n"},
        {"CLAUDE.md": RULES + "\n## Examples\n\nAvoid these:\n\n- Mock the database in tests.\n"},
        {"CLAUDE.md": RULES + "\n## Examples\n\n```\nUse yarn.\n```\n"},
        {"CLAUDE.md": "## Web\n\nIt listens on port 3000.\n\n## API\n\nIt listens on port 4000.\n"},
    ],
)
def test_other_packages_bad_examples_code_and_parallel_sections_contradict_nothing(world, files):
    assert sections(world, world.project(files))["contradictions"] == []


def test_the_changes_are_listed_until_the_worksheets_plan_is_applied(world, project):
    write(project, {"CLAUDE.md": RULES.replace("Never", "Always")})
    world.once()
    sheet = world.json("audit", cwd=project)
    (change,) = sections(world, project)["changes"]
    assert change["facts"]["firm_rule"] == "reversed"
    assert "+ Always mock the database in tests." in change["text"]
    apply(world, project, sheet["plan"])
    remember(world, project, [1])
    assert [item["text"] for item in sections(world, project)["changes"]] == ["+ Fact1."]
    assert world.json("audit", cwd=project)["last_review"] == str(date.today())


def test_the_twentieth_memory_calls_for_a_review_and_one_that_changes_often_counts_once(world, project):
    remember(world, project, range(19))
    write(memory_of(world, project), {"fact_0.md": "Changed.\n", "MEMORY.md": "- [Fact](fact_0.md)\n"})
    world.once()
    assert world.stored("review-due") == []
    remember(world, project, [19])
    assert "20 memories were added or changed since the last review." in world.nudge(project)


def test_what_was_there_at_first_sight_counts_as_reviewed(world):
    project = world.project({"CLAUDE.md": RULES})
    write(memory_of(world, project), {f"fact_{number}.md": f"Fact{number}.\n" for number in range(25)})
    world.run("add", project)
    world.once(date.today() + timedelta(days=31))
    assert world.stored("review-due") == []


def test_ten_memories_call_for_a_review_after_thirty_days(world, project):
    remember(world, project, range(10))
    world.once(date.today() + timedelta(days=29))
    assert world.stored("review-due") == []
    world.once(date.today() + timedelta(days=31))
    (finding,) = world.stored("review-due")
    assert finding["message"] == "10 memories have waited 30 days or more for a review."


def test_only_an_audits_plan_that_is_carried_out_restarts_the_count(world, due):
    first, second, *_ = [{"action": "archive", "id": item["id"]} for item in sections(world, due)["memory"]]
    remember(world, due, range(20, 23))
    apply(world, due, {"items": []}, "--dry-run")
    apply(world, due, {"items": [first]})
    assert world.stored("review-due")
    apply(world, due, world.json("audit", cwd=due)["plan"] | {"items": [second]})
    assert world.stored("review-due") == []
    remember(world, due, range(30, 50))
    assert world.stored("review-due")[0]["value"] == 20


def test_going_to_the_end_of_the_changes_restarts_the_count_and_quitting_does_not(world, due):
    terminal = Terminal(world, "review", "--changes", cwd=due)
    terminal.press("q")
    terminal.finish()
    assert world.stored("review-due")
    Terminal(world, "review", "--changes", cwd=due).answer_all(("skip",))
    assert world.stored("review-due") == []


def test_review_leads_through_the_changes_the_pairs_and_the_memories(world, due):
    folder = write(memory_of(world, due), {"installs.md": "Use yarn.\n"})
    editor = write(world.folder, {"editor": '#!/bin/sh\necho "Installs are slow." >"$1"\n'}) / "editor"
    editor.chmod(0o755)
    terminal = Terminal(world, "review", cwd=due, env={"EDITOR": str(editor)})
    terminal.press("r", after="review the memory")
    terminal.press("a", after="keep all (21)")
    terminal.press("2", after="They name different tools.")
    terminal.press("y", after="21 memories")
    terminal.press("x", after="Fact0.")
    terminal.press("y")
    terminal.press("a", after="Fact1.")
    terminal.answer_all(("finish",))
    assert (folder / "installs.md").read_text() == "Installs are slow.\n"
    assert not (folder / "fact_0.md").exists()
    assert world.stored("review-due") == []
    assert sections(world, due)["changes"] == []
