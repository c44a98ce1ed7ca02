"""`diverged-copies`."""

from unittest import mock

import pytest

from fusty.evidence.git import Git
from support.scanned import fields, hits, scan
from support.world import tree, write

SHARED = "".join(f"- Keep module {number} free of global state, whatever it costs.\n" for number in range(20))


def twins(world, before, after, copy="CLAUDE.md"):
    """Commit the original and the copy, and then write them anew. Each is given as what follows the shared lines."""
    project = world.project()
    world.commit(project, {"AGENTS.md": SHARED + before[0], copy: SHARED + before[1]})
    return write(project, {"AGENTS.md": SHARED + after[0], copy: SHARED + after[1]})


def fix(world, project):
    (finding,) = world.json("why", "diverged-copies", cwd=project)["findings"]
    world.run("fix", finding["id"], "--yes", cwd=project)


def test_it_shows_where_they_differ_and_no_other_check_speaks_of_the_pair(world):
    project = twins(world, ["- Run jest.\n"] * 2, ["- Run vitest.\n", "- Run jest.\n"])
    (finding,) = scan(world, project).findings
    assert (finding.check, finding.path, finding.line, finding.value) == ("diverged-copies", "CLAUDE.md", 21, 2)
    assert finding.evidence == 'CLAUDE.md:21 "- Run jest."; AGENTS.md:21 "- Run vitest."'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(["", ""], ["Codex must ask first.\n", "Claude Code must ask first.\n"], id="an agent's name"),
        pytest.param(["", ""], ["", "## For Claude\n\n### Plans\n\nPlan first.\n"], id="one agent's section"),
        pytest.param(["", ""], ["Ask before\nyou push.\n", "**Ask** before you push.\n"], id="markup and breaks"),
        pytest.param(["", "Plan first.\n"], ["", "Plan with care.\n"], id="a part that always differed"),
        pytest.param(["", ""], ["", "@AGENTS.md\nPlan first.\n"], id="one imports the other"),
    ],
)
def test_what_is_no_drift(world, before, after):
    assert hits(world, "diverged-copies", twins(world, before, after)) == []


def test_a_shared_line_counts_in_files_that_always_differed_a_little(world):
    project = twins(world, ["Run jest.\n", "Run jest.\nPlan first.\n"], ["Run ava.\n", "Run jest.\nPlan first.\n"])
    assert fields(hits(world, "diverged-copies", project), "line", "value") == [(21, 1)]


def test_a_copy_that_was_rewritten_is_a_copy_no_longer(world):
    project = write(twins(world, ["", ""], ["", ""]), {"CLAUDE.md": "Plan first.\nAsk often.\nBe brief.\n"})
    assert hits(world, "diverged-copies", project) == []


def test_git_is_asked_as_often_for_many_pairs_as_for_one_and_not_at_all_for_equal_files(world):
    def calls(name, folders, ending):
        paths = [f"part{number}/{file}" for number in range(folders) for file in ("AGENTS.md", "CLAUDE.md")]
        project = world.project(name=name)
        world.commit(project, dict.fromkeys(paths, SHARED))
        write(project, dict.fromkeys(paths[::2], SHARED + ending))
        with mock.patch.object(Git, "run", autospec=True, side_effect=Git.run) as run:
            assert len(hits(world, "diverged-copies", project)) == (folders if ending else 0)
        return [call.args[2] for call in run.call_args_list].count("cat-file")

    assert [calls("one", 1, "More.\n"), calls("many", 5, "More.\n"), calls("equal", 5, "")] == [2, 2, 0]


def test_the_import_keeps_a_whole_code_block_of_which_one_line_differs(world):
    block = "\n## Run\n\n```sh\nmake\n{}\n```\n"
    project = twins(world, [block.format("jest")] * 2, [block.format("ava"), block.format("jest")])
    fix(world, project)
    assert (project / "CLAUDE.md").read_text() == "@AGENTS.md\n" + block.format("jest")


def test_a_link_is_offered_when_an_agent_that_reads_the_copy_follows_no_imports(world):
    project = twins(world, ["", ""], ["", "Plan first.\n"], copy=".cursorrules")
    (project / ".cursorrules").chmod(0o600)
    before = tree(project)
    world.watch(project)

    fix(world, project)

    assert str((project / ".cursorrules").readlink()) == "AGENTS.md"
    assert (project / "AGENTS.md").read_text() == SHARED + "Plan first.\n"
    world.once()
    assert world.json("why", "knowledge-lost", cwd=project)["findings"] == []
    world.run("undo", "--yes", cwd=project)
    assert tree(project) == before
    assert (project / ".cursorrules").lstat().st_mode == 0o100600


def test_long_lines_are_quoted_where_they_come_to_differ(world):
    start = "Before you push a branch that touches the parser, whatever the reason may be, run"
    (hit,) = hits(
        world, "diverged-copies", twins(world, [f"{start} jest.\n"] * 2, [f"{start} ava.\n", f"{start} jest.\n"])
    )
    assert hit.evidence == 'CLAUDE.md:21 "…the reason may be, run jest."; AGENTS.md:21 "…the reason may be, run ava."'


def test_an_agent_that_follows_no_imports_and_gets_the_original_is_no_reason_for_a_link(world):
    world.settings('agents = ["claude", "cursor"]')
    project = twins(world, ["", ""], ["Plan first.\n", ""])
    fix(world, project)
    assert not (project / "CLAUDE.md").is_symlink()
    assert (project / "CLAUDE.md").read_text() == "@AGENTS.md\n"


@pytest.mark.parametrize(("copy", "name"), [("CLAUDE.md", "import"), (".cursorrules", "link")])
def test_the_fix_warns_of_a_kept_line_that_is_another_version_of_one_in_the_original(world, copy, name):
    after = ["- Test with vitest.\n", "- Test with jest.\n- Plan first.\n"]
    project = twins(world, ["- Test with jest.\n"] * 2, after, copy)
    (finding,) = world.findings(project, "diverged-copies")
    result = world.json("fix", finding["id"], "--dry-run", cwd=project)
    assert result["findings"][0]["fix"] == name
    _, warning, *quotes = result["notes"]
    assert "two versions of 1 line," in warning
    assert quotes == [f'  {copy}: "- Test with jest."', '  AGENTS.md: "- Test with vitest."']


def test_the_fix_gives_no_warning_for_a_line_that_is_simply_new(world):
    project = twins(world, ["", ""], ["- Test with vitest.\n", "- Plan first.\n"])
    (finding,) = world.findings(project, "diverged-copies")
    (note,) = world.json("fix", finding["id"], "--dry-run", cwd=project)["notes"]
    assert note.startswith("What only CLAUDE.md had stays")
