"""`too-many-entries`, `too-many-lines`, `too-many-sections`, `file-too-large` and `finished-tasks`."""

import pytest

from fusty.model import Level
from support import memories, samples
from support.scanned import fields, hits


def playbook(count):
    return {".devt/learning-playbook.md": samples.playbook(*map(samples.lesson, range(count)))}


def themed_conventions(count):
    sections = "".join(f"## Section {number}\n" for number in range(count))
    return samples.ctx() | {".context/CONVENTIONS.md": f"{sections}## Themes\n"}


def theme_file(size):
    return samples.ctx() | {".context/learnings/runs.md": "## [2026-01-05] Run\n".ljust(size, "x")}


def finished_tasks(count):
    return samples.ctx() | {".context/TASKS.md": "- [x] Task\n" * count}


# By setting: the check, the files with a given count, the usual limit and the file that is reported.
LIMITS = {
    "learnings": ("too-many-entries", lambda n: samples.ctx(learnings=n), 30, "LEARNINGS.md"),
    "decisions": ("too-many-entries", lambda n: samples.ctx(decisions=n), 20, "DECISIONS.md"),
    "convention_lines": ("too-many-lines", lambda n: samples.ctx(convention_lines=n), 200, "CONVENTIONS.md"),
    "instruction_lines": ("too-many-lines", lambda n: {"CLAUDE.md": "- rule\n" * n}, 200, "CLAUDE.md"),
    "convention_sections": ("too-many-sections", themed_conventions, 12, "CONVENTIONS.md"),
    "file_bytes": ("file-too-large", theme_file, 65536, "learnings/runs.md"),
    "finished_tasks": ("finished-tasks", finished_tasks, 10, "TASKS.md"),
}


@pytest.mark.parametrize("setting", LIMITS)
def test_a_file_is_fine_at_its_limit_and_reported_one_over(world, setting):
    check, files_with, limit, path = LIMITS[setting]
    assert hits(world, check, files_with(limit)) == []
    over = hits(world, check, files_with(limit + 1))
    assert fields(over, "path", "value", "limit", "setting") == [(path, limit + 1, limit, f"limits.{setting}")]


@pytest.mark.parametrize("setting", LIMITS)
def test_a_limit_of_zero_switches_its_rule_off(world, setting):
    check, files_with, limit, _ = LIMITS[setting]
    world.settings(f"limits.{setting} = 0")
    assert hits(world, check, files_with(limit + 1)) == []


def test_a_playbook_is_too_big_as_soon_as_it_reaches_its_limit(world):
    assert hits(world, "too-many-entries", playbook(99)) == []
    (hit,) = hits(world, "too-many-entries", playbook(100))
    assert hit.message == "learning-playbook.md has 100 entries (recommended: ≤99)."
    assert hit.wording_key == "playbook-size"


def test_long_instructions_are_only_an_info_and_long_conventions_are_not(world):
    found = hits(world, "too-many-lines", samples.ctx(convention_lines=201) | {"CLAUDE.md": "- rule\n" * 201})
    assert dict(fields(found, "path", "level")) == {"CLAUDE.md": Level.INFO, "CONVENTIONS.md": None}


@pytest.mark.parametrize("check", ["too-many-sections", "file-too-large"])
def test_sections_and_bytes_count_only_in_the_themes_layout(world, check):
    conventions = "".join(f"## Section {number}\n{'x' * 6000}\n" for number in range(13))
    assert hits(world, check, samples.ctx() | {".context/CONVENTIONS.md": conventions}) == []


@pytest.mark.parametrize("task", ["- [ ] Open\n", "- [ ] Open\n  - [x] Child\n", "- [x] Done\n  - [ ] Open child\n"])
def test_a_task_that_is_open_or_indented_or_has_an_open_child_is_not_finished(world, task):
    assert hits(world, "finished-tasks", samples.ctx() | {".context/TASKS.md": task * 11}) == []


def test_a_memory_and_a_log_can_be_too_large(world):
    runs = "".join(f"## 2026-01-0{n} Run {n}\n\n{'The run went well. ' * 1200}\n\n" for n in range(1, 4))
    project = world.project({"CLAUDE.md": "Read lessons.md.\n", "lessons.md": runs})
    memories.remember(world, project, {"runs": "It went well. " * 2400, "tabs": "Indent with tabs."}, indexed=False)
    findings = world.findings(project, "file-too-large")
    assert sorted((f["path"], f["level"], "split" in f["remedy"]) for f in findings) == [
        ("lessons.md", "notice", True),
        ("runs.md", "notice", False),
    ]
