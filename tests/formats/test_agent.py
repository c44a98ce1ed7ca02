import os

import pytest

from fusty.agents.claude import project_folder_name
from support import samples
from support.world import write


def memory(world, project, files):
    return write(world.home / ".claude/projects" / project_folder_name(project) / "memory", files)


def test_line_201_of_a_memory_index_is_named_as_lost(world):
    project, notes = world.project(), "".join(f"- note {number}\n" for number in range(200))
    memory(world, project, {"MEMORY.md": f"---\nname: x\n---\n<!-- not counted -->\n{notes}"})
    assert [finding["check"] for finding in world.findings(project)] == ["near-limit"]
    memory(world, project, {"MEMORY.md": notes + "- never deploy on Friday\n"})
    (finding,) = world.findings(project)
    assert (finding["check"], finding["line"]) == ("truncated", 201)
    assert "Friday" in finding["evidence"]


def test_a_memory_index_is_measured_in_characters_not_bytes(world):
    project = world.project()
    memory(world, project, {"MEMORY.md": ("記" * 199 + "\n") * 100})
    assert world.findings(project) == []


def test_codex_cuts_the_chain_of_files_and_a_raised_limit_is_honoured(world):
    nested = "x" * 2999 + "\n## Deploying\n" + "y" * 986 + "\n"
    project = world.project({"AGENTS.md": "z" * 29999 + "\n", "pkg/AGENTS.md": nested})
    world.commit(project)
    (finding,) = world.findings(project, "truncated")
    assert (finding["path"], finding["value"]) == ("pkg/AGENTS.md", 34000)
    assert "Deploying" in finding["evidence"]
    write(world.home, {".codex/config.toml": "project_doc_max_bytes = 65536\n"})
    assert world.findings(project) == []


def test_limits_apply_only_to_the_agents_that_the_person_uses(world):
    project = world.project({"AGENTS.md": "z" * 35000})
    (world.home / ".claude").mkdir()
    assert world.findings(project) == []


def test_imports_count_at_the_start_and_scoped_nested_and_on_demand_files_do_not(world):
    big = "x" * 45000
    later = {
        ".claude/rules/a.md": f"---\npaths: [src/**]\n---\n{big}",
        "pkg/CLAUDE.md": big,
        ".clinerules/workflows/w.md": big,
    }
    project = world.project({"CLAUDE.md": "Be brief.\n", "docs/more.md": big} | later)
    assert world.findings(project, "heavy-context") == []
    (finding,) = world.findings(write(project, {"CLAUDE.md": "See @docs/more.md\n"}), "heavy-context")
    assert finding["path"] == "docs/more.md"


def test_files_linked_to_one_another_count_once(world):
    project = world.project({"AGENTS.md": "a\nb\n"})
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    result = world.check(project)
    assert (result["roots"][0]["counts"], result["findings"]) == ({"files": 1, "lines": 2}, [])


def test_old_status_wording_is_questioned_and_not_called_false(world):
    project = world.project()
    folder = memory(world, project, {"billing.md": "- Billing migration: pending, waiting on review\n"})
    os.utime(folder / "billing.md", (1793000000, 1793000000))
    (finding,) = world.findings(project, "stale-status")
    assert (finding["level"], finding["line"]) == ("info", 1)


def test_the_memory_folder_is_named_as_claude_names_it():
    assert project_folder_name("a.b_c é記😀") == "a-b-c-----"


def test_a_cursor_header_that_is_not_yaml_is_no_fault(world):
    assert (
        world.findings(world.project({".cursor/rules/a.mdc": "---\nglobs: *.ts\nalwaysApply: false\n---\nx\n"})) == []
    )


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"## Lesson {samples.prose(n, 2)}\n### Cause\nx\n### Fix\ny\n" for n in range(31)),
        "# Lessons\n## Web\n" + "".join(f"### {samples.prose(n, 3)}\n" for n in range(31)),
        "## Session 2026-02-04\n" + "".join(f"### Lesson {n}: {samples.prose(n, 3)}\n" for n in range(31)),
        "# Lessons\n" + "".join(f"- {samples.prose(n, 3)}\n  - detail\n" for n in range(31)),
    ],
    ids=["headings with fields", "under a category", "under a session", "bullets"],
)
def test_a_log_nudges_only_if_an_instruction_file_mentions_it(world, text):
    project = world.project({"tasks/Lessons.md": text})
    assert [(f["value"], f["level"]) for f in world.findings(project, "too-many-entries")] == [(31, "info")]
    write(project, {"CLAUDE.md": "Read tasks/Lessons.md first.\n"})
    assert [f["level"] for f in world.findings(project, "too-many-entries")] == ["notice"]
