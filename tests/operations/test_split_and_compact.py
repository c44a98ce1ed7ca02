from support import samples
from support.samples import kb, note
from support.world import tree

TODAY = ("--today", "2026-12-25")
PLAYBOOK = ".devt/learning-playbook.md"
OLD = {"importance": 3, "confidence": 0.4, "created_at": "2026-01-01"}


def nudging(world, project):
    return [finding["check"] for finding in world.findings(project) if finding["level"] != "info"]


def test_an_instruction_file_gets_scoped_rules_or_linked_pages_and_never_an_import(world):
    api = "## API\n\n" + "".join(
        f"- Keep `src/api/{name}.py` small: {samples.prose(name, 200)}\n" for name in "abcdefgh"
    )
    project = world.project({"CLAUDE.md": f"{samples.sections(12, 60)}\n{api}", "src/api/a.py": ""})
    assert nudging(world, project) == ["heavy-context"]
    assert "the agent loads" in world.run("split", project, "--yes").stderr
    assert (project / ".claude/rules/api.md").read_text() == f'---\npaths:\n  - "src/api/**"\n---\n\n{api}'
    text = (project / "CLAUDE.md").read_text()
    assert "](docs/agent-topics/part-" in text
    assert "@" not in text
    assert nudging(world, project) == []
    assert world.json("search", samples.prose((0, 0), 3), project)["results"]


def test_finished_tasks_are_archived_with_no_completed_heading_and_only_real_ones(world):
    stay = "- [x] parent\n  - [ ] open child\n- [X] capital\n```\n- [x] example\n```\n"
    project = world.project(samples.ctx() | {".context/TASKS.md": f"# Tasks\n\n- [x] done\n  detail\n{stay}"})
    world.run("compact", project, "--yes", *TODAY)
    assert (project / ".context/TASKS.md").read_text() == f"# Tasks\n\n{stay}"
    assert (
        project / ".context/archive/tasks-2026-12-25.md"
    ).read_text() == "# Archived Tasks - 2026-12-25\n\n- [x] done\n  detail\n"


def test_only_sections_that_are_really_empty_go_and_never_a_title_only_or_old_learning(world):
    learnings = "# L\n\n## [2001-01-01-120000] Title only\n\n## [2001-01-02] Another\n"
    conventions = "# C\n\n## Empty\n\n## Parent\n\n### Child\n\n## Noted\n<!-- later -->\n"
    project = world.project(
        samples.ctx() | {".context/LEARNINGS.md": learnings, ".context/CONVENTIONS.md": conventions}
    )
    world.run("compact", project, "--yes")
    assert (project / ".context/LEARNINGS.md").read_text() == learnings
    assert (project / ".context/CONVENTIONS.md").read_text() == conventions.replace("## Empty\n\n", "")


def test_reindex_keeps_entries_that_sit_between_the_markers(world):
    entry = "## [2026-01-01-120000] A | B\n\n| a | table |\n|---|---|\n| of | its own |\n\n"
    text = f"# L\n\n<!-- INDEX:START -->\n| Date | Learning |\n|--|--|\n| x | y |\n\n{entry}<!-- INDEX:END -->\n"
    project = world.project(samples.ctx() | {".context/LEARNINGS.md": text})
    world.run("reindex", project, "--yes")
    assert (project / ".context/LEARNINGS.md").read_text() == text.replace("| x | y |", "| 2026-01-01 | A \\| B |")


def playbook(world, filler=20):
    lessons = [
        samples.lesson(50, category="deploy", **OLD),
        samples.lesson(51, **OLD),
        samples.lesson(52, **OLD | {"importance": 7}),
    ]
    return world.project({PLAYBOOK: samples.playbook(*lessons, *map(samples.lesson, range(filler)))})


def test_a_playbook_archives_or_renews_and_reports_what_is_left(world):
    project = playbook(world)
    first, second = world.json("compact", project, "--dry-run", *TODAY)["candidates"]
    done = world.run("compact", project, "--yes", "--renew", second["id"], *TODAY)
    assert "Archived: 1 lesson. Renewed: 1. Kept: 22." in done.stderr
    assert "No lesson is left in: deploy." in done.stderr
    assert first["title"] in (project / ".devt/learning-playbook-archive.md").read_text()
    assert "renewed_at: 2026-12-25" in (project / PLAYBOOK).read_text()
    assert world.findings(project, "decayed-lesson") == []


def test_a_small_playbook_needs_force(world):
    project = playbook(world, 3)
    assert [
        len(world.json("compact", project, "--dry-run", *TODAY, *more)["candidates"]) for more in ((), ["--force"])
    ] == [0, 2]


def test_a_lesson_that_a_search_returned_is_offered_for_renewal(world):
    world.run("search", "Lesson 50", project := playbook(world))
    assert [c["action"] for c in world.json("compact", project, "--dry-run")["candidates"]] == ["renew", "archive"]


def test_compact_changes_one_line_of_each_finished_item_in_a_real_kb(world):
    before = tree(project := world.copy("pyrite/project-kb"))
    chosen = world.json("compact", project, "--yes")["candidates"]
    changed = {path: data for path, data in tree(project).items() if data != before[path]}
    assert len(changed) == len(chosen) >= 226
    for path, data in changed.items():
        assert [line for line in data.split(b"\n") if not line.startswith(b"lifecycle:")] == [
            line for line in before[path].split(b"\n") if not line.startswith(b"lifecycle:")
        ]


def test_the_rules_are_settings(world):
    project = world.project(
        kb(note("a", "backlog_item", status="done"), **{".fusty.toml": "compact.done_items = false\n"})
    )
    assert world.json("compact", project, "--dry-run")["candidates"] == []
