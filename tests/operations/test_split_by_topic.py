import json
import re
from collections import Counter

import pytest

from support import samples
from support.samples import SUBJECTS, on_a_subject, prose
from support.world import tree

INDEX = ".claude/agent-memory/reviewer/MEMORY.md"


def log_project(world, text):
    return world.project({"CLAUDE.md": "Read lessons.md.\n", "lessons.md": text})


def proposed(world, project):
    """Return the titles of the entries that would move, by the name of their theme."""
    groups = world.json("split", project, "--dry-run")["groups"]
    return {group["title"]: [entry["title"] for entry in group["entries"]] for group in groups}


def nudging(world, project):
    """Count findings by check. A link that was already broken moves with its entry, so paths are left out."""
    return Counter(finding["check"] for finding in world.findings(project) if finding["level"] != "info")


def test_whole_subjects_move_and_little_more_than_must(world):
    themes = proposed(world, log_project(world, samples.themed_log(32)))

    assert 8 <= sum(map(len, themes.values())) <= 11
    for name, titles in themes.items():
        assert name.lower() in SUBJECTS
        assert [title.split()[0] for title in titles] == [name] * 4


def test_dates_do_not_change_what_moves(world):
    project = log_project(world, text := samples.themed_log(32))
    before = proposed(world, project)

    (project / "lessons.md").write_text(re.sub(r"2026-01-(\d\d)", lambda day: f"20{40 - int(day[1])}-01-01", text))

    assert proposed(world, project) == before != {}


def test_entries_with_no_theme_stay_however_far_over_the_limit(world):
    themes = proposed(world, log_project(world, samples.overlapping(60)))

    assert [len(titles) for titles in themes.values()] == [3]
    assert list(themes) == ["Retry flaky uploads"]


def test_a_split_that_falls_short_says_by_how_much_and_what_else_would_do(world):
    said = world.run("split", log_project(world, samples.overlapping(60)), "--yes").stderr

    assert "lessons.md stays 27 entries over its limit of 30." in said
    assert "0 with a firm rule, 57 with no theme" in said
    assert "`fusty consolidate`" in said


def test_an_index_is_left_alone_if_its_pointers_would_stand_below_the_cut(world):
    text = "".join(f"- {on_a_subject(n) if n < 40 else prose(n, 5)}\n" for n in range(260))
    project = world.project({INDEX: text})

    done = world.run("split", project, "--yes")

    assert "stays 60 lines over its limit of 200" in done.stdout + done.stderr
    assert (project / INDEX).read_text() == text


def test_a_pointer_names_its_entries_and_says_when_to_read_them(world):
    project = log_project(world, samples.themed_log(32))
    name, titles = next(iter(proposed(world, project).items()))

    world.run("split", project, "--yes")

    (pointer,) = (line for line in (project / "lessons.md").read_text().splitlines() if line.startswith(f"- [{name}]"))
    assert all(title in pointer for title in titles)
    assert f"when your work touches {name}" in pointer


@pytest.mark.parametrize("rule", ["Never retry them.", "**Rule:** retry twice.", "**Regel**: Zweimal wiederholen."])
def test_a_lesson_that_gives_a_rule_stays_loaded(world, rule):
    lessons = (f"## {on_a_subject(n)}\n\n{prose(n)}\n{rule if n < 40 else ''}\n\n" for n in range(72))
    project = log_project(world, "# Lessons\n\n" + "".join(lessons))

    world.run("split", project, "--yes")

    left = (project / "lessons.md").read_text()
    assert left.count(rule) == 40
    assert prose(71) not in left


@pytest.mark.parametrize("heading", ["Rules", "Never do"])
def test_the_anecdotes_leave_and_a_list_of_rules_stays(world, heading):
    rules = f"## {heading}\n\n" + "".join(f"- {on_a_subject(n)}\n" for n in range(40))
    stories = "## Deploys\n\n" + "".join(f"- {prose(n)}\n" for n in range(6)) + "- Always tag a release.\n"
    project = log_project(world, f"# Lessons\n\n{rules}\n{stories}")

    world.run("split", project, "--yes")

    assert f"{rules}\n## Deploys\n\n- Always tag a release.\n" in (project / "lessons.md").read_text()
    assert prose(5) in (project / "lessons-topics/deploys.md").read_text()


def under_headings(headings):
    text = "# Lessons\n\n"
    for number in range(32):
        if number % 8 == 0:
            text += f"## {headings[number // 8]}\n\n"
        title, _, body = on_a_subject(number).partition(", ")
        text += f"### {title}\n\n{body}\n\n"
    return text


def test_the_files_own_categories_are_its_themes_and_an_emptied_one_goes(world):
    project = log_project(world, under_headings(["Frontend", "Backend", "Billing", "Hosting"]))
    name = next(iter(proposed(world, project)))
    assert name in ("Frontend", "Backend", "Billing", "Hosting")

    world.run("split", project, "--yes")

    assert f"## {name}" not in (project / "lessons.md").read_text()


def test_a_heading_that_sorts_by_time_is_no_theme(world):
    themes = proposed(world, log_project(world, under_headings(["Recent", "Sprint 4", "March 2026", "Archive"])))

    assert themes
    assert {name.lower() for name in themes} <= set(SUBJECTS)


def test_an_index_moves_by_subject_and_keeps_its_firm_lines(world):
    lines = "".join(f"- {on_a_subject(n)}\n" for n in range(200))
    rules = "".join(f"- Never delete {subject}.\n" for subject in SUBJECTS)
    project = world.project({INDEX: rules + lines})

    world.run("split", project, "--yes")

    left = (project / INDEX).read_text()
    assert left.startswith(rules)
    assert 135 < left.count("\n") < 165
    assert not nudging(world, project)


@pytest.mark.parametrize("case", ["ctx/overgrown", "ctx/before-consolidation"])
def test_a_split_of_a_real_project_makes_no_new_finding(world, case):
    project = world.copy(case)
    before = nudging(world, project)

    assert world.json("split", project, "--yes")["characters_saved"] > 20_000
    assert nudging(world, project) <= before


def test_a_real_theme_is_one_subject_in_ctxs_own_layout(world):
    project = world.copy("ctx/overgrown")

    world.run("split", project, "--yes")

    hooks = re.findall(r"(?m)^## \[.*", (project / ".context/learnings/hooks.md").read_text())
    assert len(hooks) > 7
    assert all("hook" in title.lower() for title in hooks)
    learnings, _, pointers = (project / ".context/LEARNINGS.md").read_text().partition("\n## Themes\n\n")
    assert "] CGO Must Be Disabled" in learnings
    assert len(pointers.splitlines()) == len(list((project / ".context/learnings").iterdir())) > 3
    assert all(" → [" in line and "](learnings/" in line for line in pointers.splitlines())


def split_off(world, project, file, words):
    """Split the entries whose first lines have one of these words to the theme "Hooks"."""
    lines = enumerate((project / file).read_text().split("\n"), 1)
    entries = [f"{file}:{number}" for number, line in lines if re.match(rf"(##|-) ({words}) ", line)]
    plan = {"items": [{"action": "split", "title": "Hooks", "entries": entries}]}
    world.run("apply", "-", "--yes", cwd=project, input=json.dumps(plan))


NAMES = ("Alpha", "Beta", "Gamma", "Delta", "Kappa", "Sigma", "Omega", "Theta")


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(
    ("file", "folder", "entry"),
    [
        ("lessons.md", "lessons-topics", "## {} hook\n\nSee [the guide](CLAUDE.md).\n\n"),
        (INDEX, ".claude/agent-memory/reviewer", "- {} hook runs late\n"),
    ],
    ids=["log", "index"],
)
def test_a_second_split_extends_the_file_and_the_pointer_of_its_theme(world, file, folder, entry, newline):
    text = "# Lessons\n\n" + "".join(entry.format(name) for name in NAMES)
    project = world.project({"CLAUDE.md": "Read lessons.md.\n", file: text.replace("\n", newline).encode()})
    split_off(world, project, file, "Alpha|Beta")
    after_the_first = tree(project)

    split_off(world, project, file, "Gamma|Delta")

    assert tree(project).keys() == after_the_first.keys()
    assert re.findall(r"^(?:##|-) (\w+) hook", (project / folder / "hooks.md").read_text(), re.M) == list(NAMES[:4])
    (pointer,) = (line for line in (project / file).read_text().split("\n") if "hooks.md" in line)
    assert re.search(r"Alpha.*Beta.*Gamma.*Delta.*\(4 entries\)", pointer)
    assert not world.findings(project, "broken-link")
    world.run("undo", "--yes", cwd=project)
    assert tree(project) == after_the_first


def test_a_memory_that_has_the_name_of_a_theme_is_not_taken_for_its_side_file(world):
    memory = INDEX.replace("MEMORY", "hooks")
    index = "- [Hooks](hooks.md) — how they run\n- Alpha hook runs late\n- Beta hook runs late\n"
    project = world.project({INDEX: index, memory: "They run in order.\n"})

    split_off(world, project, INDEX, "Alpha|Beta")

    assert (project / memory).read_text() == "They run in order.\n"
    assert "Alpha" in (project / INDEX).with_name("hooks-2.md").read_text()
