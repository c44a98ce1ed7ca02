"""`heavy-context`, `truncated` and `near-limit`."""

import pytest

from support.scanned import fields, hits
from support.world import write

MEMORY_INDEX = ".claude/agent-memory/reviewer/MEMORY.md"


def text(size):
    """Return this many characters, in lines of 100."""
    return (("x" * 99 + "\n") * (size // 100 + 1))[: size - 1] + "x"


def test_a_load_is_fine_at_the_limit_and_heavy_one_character_over(world):
    assert hits(world, "heavy-context", {"CLAUDE.md": text(40_000)}) == []
    found = hits(world, "heavy-context", {"CLAUDE.md": text(40_001)})
    assert fields(found, "path", "value", "limit", "key") == [("CLAUDE.md", 40_001, 40_000, "claude")]


def test_a_limit_of_zero_lets_any_load_pass(world):
    world.settings("limits.context_characters = 0")
    assert hits(world, "heavy-context", {"CLAUDE.md": text(50_000)}) == []


def test_imports_and_user_wide_files_count_and_the_largest_file_is_blamed(world):
    write(world.home, {".claude/CLAUDE.md": text(15_000)})
    (hit,) = hits(world, "heavy-context", {"CLAUDE.md": "@more.md", "more.md": text(30_000)})
    assert (hit.path, hit.value) == ("more.md", 45_008)
    assert hit.evidence == "more.md 30,000, CLAUDE.md 8, outside this root 15,000"


def test_a_project_is_not_blamed_for_user_wide_files_that_are_too_heavy_by_themselves(world):
    write(world.home, {".claude/CLAUDE.md": text(40_001)})
    assert hits(world, "heavy-context", {"CLAUDE.md": "Be brief.\n"}) == []


def test_scoped_rules_and_nested_files_are_not_loaded_at_the_start(world):
    files = {".claude/rules/api.md": f"---\npaths: [api/**]\n---\n{text(50_000)}", "api/CLAUDE.md": text(50_000)}
    assert hits(world, "heavy-context", {"CLAUDE.md": "Be brief.\n", **files}) == []


def test_two_agents_that_load_the_same_files_make_one_hit(world):
    world.settings("limits.context_characters = 100")
    assert fields(hits(world, "heavy-context", {"AGENTS.md": text(101)}), "key") == ["claude"]


@pytest.mark.parametrize(
    ("size", "near", "cut"), [(29_491, [], []), (29_492, [29_492], []), (32_768, [32_768], []), (32_769, [], [32_769])]
)
def test_a_file_is_near_codexs_limit_from_nine_tenths_and_truncated_only_past_it(world, size, near, cut):
    project = world.project({"AGENTS.md": text(size)})
    assert fields(hits(world, "near-limit", project), "value") == near
    assert fields(hits(world, "truncated", project), "value") == cut


@pytest.mark.parametrize(
    ("lines", "near", "cut"), [(179, [], []), (180, [180], []), (200, [200], []), (201, [], [201])]
)
def test_a_memory_index_is_near_its_limit_from_180_lines_and_truncated_from_201(world, lines, near, cut):
    project = world.project({MEMORY_INDEX: "- note\n" * lines})
    assert fields(hits(world, "near-limit", project), "value") == near
    assert fields(hits(world, "truncated", project), "line") == cut


def test_a_cut_names_its_first_lost_line_and_the_sections_from_there_on(world):
    (hit,) = hits(world, "truncated", {"AGENTS.md": f"## Kept\nShort.\n## Cut\n{text(33_000)}\n## Lost\nShort.\n"})
    assert hit.line == 331
    assert hit.evidence.startswith('lost: "Cut", "Lost"; ')


@pytest.mark.parametrize(("check", "size"), [("truncated", 33_000), ("near-limit", 32_000)])
def test_the_limit_of_an_agent_that_the_person_does_not_use_is_no_concern(world, check, size):
    (world.home / ".claude").mkdir()
    assert hits(world, check, {"AGENTS.md": text(size)}) == []
