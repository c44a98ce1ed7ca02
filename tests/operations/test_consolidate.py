import re

import pytest

from fusty.edits.dropped_details import dropped
from support import samples
from support.terminal import Terminal
from support.world import tree, write

FILE = ".context/LEARNINGS.md"
TABLE = "<!-- INDEX:START -->\n| Date | Learning |\n|----|--------|\n| 2020-01-01 | old |\n<!-- INDEX:END -->\n\n"


@pytest.fixture
def project(world):
    return world.project(samples.ctx() | {FILE: samples.overlapping().replace("\n\n", f"\n\n{TABLE}", 1)})


def groups(world, project):
    return world.json("consolidate", project, "--dry-run")["groups"]


def test_the_new_entry_goes_on_top_the_originals_to_the_archive_and_the_table_is_rebuilt(world, project):
    (group,) = groups(world, project)
    originals = (project / FILE).read_text().partition("## [2026-02-01")[2]
    done = world.run("consolidate", project, "--group", group["id"], "--yes", "--today", "2026-12-25")
    text = (project / FILE).read_text()
    assert re.search(
        r"END -->\n\n## \[2026-12-25-\d{6}\] .* \(consolidated\)\n\n"
        r"\*\*Consolidated from\*\*: 3 entries \(2026-02-01 to 2026-02-03\)",
        text,
    )
    assert all(f"backoff {word}" in text for word in ("quickly", "politely", "forever"))
    assert text.count("\n| 2026-") == 10
    assert "| old |" not in text
    archive = (project / ".context/archive/learnings-consolidated-2026-12-25.md").read_text()
    assert archive.startswith("# Archived Learnings (consolidated 2026-12-25)\n")
    assert f"## Group: {group['title']}\n" in archive
    assert originals.strip() in archive
    assert "12 entries before, 10 now" in done.stderr
    assert "job_1.py" in done.stderr
    assert "learnings-consolidated" in done.stderr


def test_yes_alone_merges_nothing(world, project):
    before = tree(project)
    assert "--group" in world.run("consolidate", project, "--yes", expect=2).stderr
    world.run("consolidate", project, expect=1)
    assert tree(project) == before


def test_nine_entries_are_left_alone_and_a_lone_file_is_read(world):
    folder = world.project({"nine.md": samples.overlapping(9), "ten.md": samples.overlapping(10)})
    assert (len(groups(world, folder / "nine.md")), len(groups(world, folder / "ten.md"))) == (0, 1)


def test_real_groups_have_two_to_eight_entries_each_in_one(world):
    found = groups(world, world.copy("ctx/before-consolidation"))
    members = [entry["id"] for group in found for entry in group["entries"]]
    assert len(members) == len(set(members)) > 50
    assert all(2 <= len(group["entries"]) <= 8 for group in found)


def test_a_rejected_group_is_not_offered_again(world, project):
    terminal = Terminal(world, "consolidate", cwd=project)
    terminal.press("r", after="Seen in `job_1.py` after 41 tries.")
    terminal.finish()
    assert groups(world, project) == []


def test_a_member_can_be_dropped_and_the_draft_edited_and_then_split_is_offered(world):
    project = world.project(samples.ctx() | {FILE: samples.overlapping(40)})
    editor = (
        write(world.folder, {"editor": "#!/bin/sh\nprintf '# Uploads\\n\\n- Always retry.\\n' >\"$1\"\n"}) / "editor"
    )
    editor.chmod(0o755)
    terminal = Terminal(world, "consolidate", cwd=project, env={"EDITOR": str(editor)})
    for key in "d3ea":
        terminal.press(key)
    terminal.type("y\n" if "[y/N]" in terminal.prompt() else "y")
    terminal.press("a", after="Still over its limit")
    terminal.finish()
    text = (project / FILE).read_text()
    assert "] Uploads (consolidated)" in text
    assert "- Always retry." in text
    assert "backoff forever" in text
    assert "quickly" not in text


def test_the_no_loss_check_lists_identifiers_paths_numbers_and_sections():
    original = "**Motivation:** `make all` fails in src/app.py at 30% with --fast, see parseFlags and G304. 2026-01-01"
    assert dropped(original, "It fails in src/app.py at 300%.") == [
        "make all",
        "30%",
        "--fast",
        "parseFlags",
        "G304",
        "the Motivation section",
    ]
