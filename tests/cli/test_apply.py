"""`fusty apply`: the `edit` action, the schema of one action, and what a dry run shows."""

import json
import subprocess

import pytest

from fusty.agents.claude import project_folder_name
from support import samples
from support.world import tree, write

GUIDE = "# App\n\n## Tests\n\nUse yarn.\nRun them often.\n\n## Style\n\nUse tabs."


def edit(old, new, path="CLAUDE.md"):
    return {"action": "edit", "path": str(path), "old": old, "new": new}


def apply(world, project, *items, options=("--yes",), expect=0):
    return world.run("apply", "-", *options, input=json.dumps({"items": items}), cwd=project, expect=expect)


@pytest.mark.parametrize(
    ("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "utf-8")]
)
def test_an_edit_changes_no_other_byte_and_undo_takes_it_back(world, newline, encoding):
    def saved(text):
        return text.replace("\n", newline).encode(encoding)

    project = world.project({"CLAUDE.md": saved(GUIDE)})
    apply(world, project, edit("\nUse yarn.\nRun", "\nUse pnpm — only.\n\nRun"), edit("tabs.", "spaces."))

    expected = "# App\n\n## Tests\n\nUse pnpm — only.\n\nRun them often.\n\n## Style\n\nUse spaces."
    assert (project / "CLAUDE.md").read_bytes() == saved(expected)
    world.run("undo", "--yes", cwd=project)
    assert (project / "CLAUDE.md").read_bytes() == saved(GUIDE)


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (edit("Use npm.", "x"), "is not in it: Use npm."),
        (edit("Use ", "x"), "stands 2 times (lines 5, 10)"),
        (edit("zz", "x"), "stands 2 times"),
        (edit("", "x"), "item 2, old"),
        (edit("often", "\0"), "item 2, new"),
        (edit("Use tabs.", "x"), "another item of the plan moves"),
        (edit("kept", "x", "main.py"), "not a knowledge file"),
        (edit("kept", "x", "package.json"), "not a knowledge file"),
        (edit("kept", "x", "../other/CLAUDE.md"), "not a knowledge file"),
        (edit("kept", "x", "AGENTS.md"), "not a knowledge file"),
        (edit("kept", "x", "missing.md"), "not a knowledge file"),
        (edit("kept", "x", "~/.codex/memories/MEMORY.md"), "Codex rewrites these files"),
    ],
)
def test_a_bad_edit_refuses_the_whole_plan(world, item, cause):
    files = {"CLAUDE.md": f"{GUIDE} zzz\n\n## More\n\n@package.json\n", "main.py": "kept", "package.json": '"kept"'}
    project = world.project(files)
    other = world.project({"CLAUDE.md": "kept\n"}, "other")
    (project / "AGENTS.md").symlink_to(other / "CLAUDE.md")
    store = write(world.home / ".codex", {"memories/MEMORY.md": "- kept\n"})
    before = [tree(folder) for folder in (project, other, store)]

    done = apply(world, project, {"action": "archive", "id": "Style"}, item, expect=(1, 2))

    assert cause in done.stderr
    assert [tree(folder) for folder in (project, other, store)] == before


def test_edits_work_beside_other_items_on_the_same_file_and_line(world):
    project = world.project({"CLAUDE.md": GUIDE.replace("often.", "often, as [the guide](gone.md) says.")})
    [link] = world.findings(project, "broken-link")

    apply(
        world,
        project,
        edit("Use yarn.", "Use pnpm.\nNever yarn."),
        edit("often", "daily"),
        {"action": "fix", "id": link["id"]},
        {"action": "archive", "id": "Style"},
    )

    expected = "# App\n\n## Tests\n\nUse pnpm.\nNever yarn.\nRun them daily, as the guide says."
    assert (project / "CLAUDE.md").read_text().strip() == expected


def test_a_memory_is_named_from_its_root_and_a_link_stays_a_link(world):
    project = world.project({"AGENTS.md": GUIDE})
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    memory = world.home / ".claude/projects" / project_folder_name(project) / "memory"
    write(memory, {"MEMORY.md": "- [Port](port.md)\n", "port.md": "It is\u00a080.\n"})

    apply(world, project, edit("is 80", "is 81", "port.md"), edit("yarn", "pnpm"), edit("tabs", "spaces", "AGENTS.md"))

    assert (memory / "port.md").read_text() == "It is 81.\n"
    assert (project / "CLAUDE.md").is_symlink()
    assert (project / "AGENTS.md").read_text() == GUIDE.replace("yarn", "pnpm").replace("tabs", "spaces")


def test_an_edit_that_empties_most_of_a_file_raises_no_alarm(world):
    text = samples.sections(6)
    project = world.watch({"CLAUDE.md": text})

    apply(world, project, edit(text.partition("## Part 1")[2], ""))
    world.once()
    assert world.stored("knowledge-lost") == []

    world.run("undo", "--yes", cwd=project)
    write(project, {"CLAUDE.md": text.partition("## Part 1")[0]})
    world.once()
    assert world.stored("knowledge-lost")


def test_a_file_in_an_older_encoding_takes_ascii_and_nothing_else(world):
    project = world.project({"CLAUDE.md": GUIDE.replace("App", "Größe").encode("cp1252")})

    assert "Save it as UTF-8" in apply(world, project, edit("yarn", "Bär"), expect=1).stderr
    apply(world, project, edit("yarn", "pnpm"))

    expected = GUIDE.replace("App", "Größe").replace("yarn", "pnpm")
    assert (project / "CLAUDE.md").read_bytes() == expected.encode("cp1252")


def test_the_schema_of_one_action_is_its_part_of_the_whole(world):
    whole = json.loads(world.run("apply", "--schema").stdout)

    assert json.loads(world.run("apply", "--schema", "edit").stdout)["$defs"] == {"Edit": whole["$defs"]["Edit"]}
    assert json.loads(world.run("apply", "--schema", "plan.json").stdout) == whole
    assert "ledger-clear" in world.run("apply", "--schema", "edti", expect=2).stderr


@pytest.mark.parametrize("options", [(), ("--brief",)])
def test_a_dry_run_leads_with_what_would_be_dropped(world, options):
    project = world.project({"CLAUDE.md": GUIDE})
    plan = json.dumps({"items": [edit("Use yarn.\nRun them often.", "Use yarn.")]})
    command = [world.program, "apply", "-", "--dry-run", *options]

    shown = subprocess.run(
        command, input=plan, cwd=project, env=world.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout

    assert shown.splitlines()[0] == 'Dropped from CLAUDE.md (no archive keeps it): "Run them often."'
    assert (project / "CLAUDE.md").read_text() == GUIDE


def test_a_brief_dry_run_echoes_neither_moved_text_nor_the_plans_own(world):
    project = world.project({"CLAUDE.md": GUIDE})
    items = ({"action": "archive", "id": "Tests"}, edit("Use tabs.", "Use spaces."))

    shown = apply(world, project, *items, options=("--dry-run", "--brief")).stdout

    assert "  3 lines moved to .claude/instructions-archive/" in shown
    assert "\n- Use tabs.\n" in shown
    assert "yarn" not in shown
    assert "Use spaces." not in shown
    assert len(apply(world, project, *items, options=("--yes", "--brief")).stdout.splitlines()) == 2
