import json

import pytest

BROKEN = "# A note\n\n[stale](gone.md)\n"
FIRST_ADR = "docs/adr/0001-first.md"
SECOND_ADR = "docs/adr/0002-second.md"
SOLUTION = "docs/solutions/cache.md"
FILES = dict.fromkeys((FIRST_ADR, SECOND_ADR, SOLUTION), BROKEN)
CASES = [
    ([], [FIRST_ADR, SECOND_ADR, SOLUTION]),
    (["docs"], []),
    (["docs/adr"], [SOLUTION]),
    (["0001-*"], [SECOND_ADR, SOLUTION]),
    (["docs/*/0001-*"], [SECOND_ADR, SOLUTION]),
    (["docs/*", "!docs/adr"], [FIRST_ADR, SECOND_ADR]),
    (["docs", "!docs/adr"], [FIRST_ADR, SECOND_ADR]),
    (["docs", f"!{SECOND_ADR}"], [SECOND_ADR]),
    (["docs/*", "!docs/adr", "0002-*"], [FIRST_ADR]),
    (["!docs/adr", "docs/*"], []),
]


def exclude(*patterns):
    return f"exclude = {json.dumps(patterns)}\n"


def declare(path):
    return f'[[roots]]\npath = "{path}"\nformat = "markdown"\n'


def files_read(world, project):
    """Every file has a broken link, so the findings show which were read."""
    findings = world.findings(project, "broken-link")
    return sorted(str((project / finding["root"] / finding["path"]).relative_to(project)) for finding in findings)


@pytest.mark.parametrize("roots", ["", declare("docs")], ids=["roots of their own", "folders of one root"])
@pytest.mark.parametrize(("patterns", "kept"), CASES, ids=str)
def test_the_last_pattern_of_a_project_that_matches_decides(world, roots, patterns, kept):
    project = world.project(FILES | {".fusty.toml": exclude(*patterns) + roots})
    assert files_read(world, project) == kept


def test_a_root_that_is_wholly_excluded_is_not_listed(world):
    project = world.project(FILES | {".fusty.toml": exclude("docs/*", "!docs/adr")})
    assert [root["counts"] for root in world.check(project)["roots"]] == [{"entries": 2}]


def test_the_persons_own_settings_can_keep_a_folder(world):
    world.settings(exclude("docs/*", "!docs/adr"))
    assert files_read(world, world.project(FILES)) == [FIRST_ADR, SECOND_ADR]


def test_a_later_layer_keeps_what_an_earlier_one_excludes(world):
    world.settings(exclude("docs"))
    project = world.project(FILES | {".fusty.toml": exclude("!docs/solutions")})
    assert files_read(world, project) == [SOLUTION]


def test_a_declared_root_keeps_a_folder_inside_one_that_it_excludes(world):
    files = dict.fromkeys(("wiki/a.md", "wiki/drafts/b.md", "wiki/drafts/ready/c.md"), BROKEN)
    project = world.project(files | {".fusty.toml": declare("wiki") + exclude("drafts", "!drafts/ready")})
    assert files_read(world, project) == ["wiki/a.md", "wiki/drafts/ready/c.md"]


def test_keeping_a_root_does_not_undo_its_own_exclusions(world):
    settings = exclude("docs/*", "!docs/adr") + declare("docs/adr") + exclude("0001-*")
    assert files_read(world, world.project(FILES | {".fusty.toml": settings})) == [SECOND_ADR]


def test_an_instruction_file_can_be_kept(world):
    files = dict.fromkeys(("AGENTS.md", "CLAUDE.md"), BROKEN)
    project = world.project(files | {".fusty.toml": exclude("*.md", "!AGENTS.md")})
    assert files_read(world, project) == ["AGENTS.md"]


def test_a_backslash_makes_the_mark_part_of_a_name(world):
    files = dict.fromkeys(("docs/solutions/!inbox.md", "docs/solutions/inbox.md"), BROKEN)
    project = world.project(files | {".fusty.toml": exclude("\\!inbox.md")})
    assert files_read(world, project) == ["docs/solutions/inbox.md"]
