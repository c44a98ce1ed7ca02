"""Side files are read like the file that they left, and ids from before their entries were told apart still hold."""

import json
from hashlib import blake2b

import pytest

from fusty.formats import FORMATS
from fusty.model import Root, Shape
from support import samples
from support.samples import prose

SIDE = "docs/agent-topics/build.md"
INDEX = ".claude/agent-memory/a/MEMORY.md"
TESTING = "## Testing\n\n" + "".join(f"- {prose(number)}\n" for number in range(6))
UNDERLINED = "## Build\n\none\n\nDeploy\n------\n\ntwo\n"


def first_id(*parts):
    """An id, computed as version 1 computes it."""
    return blake2b("\0".join(parts).encode(), digest_size=4).hexdigest()


@pytest.mark.parametrize(
    ("root", "path", "key", "text"),
    [
        ("log:lessons.md", "lessons.md", "Testing", TESTING),
        ("log:lessons.md", "lessons.md", "Build", UNDERLINED),
        ("agent:.", INDEX, "Testing", TESTING),
        ("agent:.", "AGENTS.md", "Build", UNDERLINED),
    ],
)
def test_the_id_of_a_section_that_is_now_several_entries_still_names_all_its_text(world, root, path, key, text):
    project = world.project({path: f"# Title\n\n{text}"})
    world.run("archive", first_id(root, path, key), "--yes", cwd=project)
    assert (project / path).read_text().strip() == "# Title"
    (archive,) = project.glob("**/*archive/*.md")
    world.run("restore", first_id(root, str(archive.relative_to(project)), key), "--yes", cwd=project)
    assert (project / path).read_text() == f"# Title\n\n{text}"


def test_a_side_file_is_still_verified_and_purged_whole_by_its_id(world):
    project = world.project({"AGENTS.md": "# Guide\n", SIDE: "## One\n\ntext\n\n## Two\n\ntext\n"})
    whole = first_id("agent:.", SIDE, "")
    world.run("verify", whole, "--yes", cwd=project)
    assert "last_verified" in (project / SIDE).read_text()
    assert f"the file {SIDE}" in world.run("purge", whole, "--dry-run", cwd=project).stderr


@pytest.mark.parametrize(("path", "key"), [(SIDE, ""), (INDEX, "Testing")])
def test_a_finding_keeps_the_id_that_it_had_from_the_larger_entry(world, path, key):
    project = world.project({"AGENTS.md": "# Guide\n", path: f"{TESTING}- The fix is pending.\n"})
    world.git(project, "init", "-q")
    world.git(project, "add", "-A")
    world.git(project, "commit", "-qm", "Old", day="2020-01-01")
    (finding,) = world.findings(project, "stale-status")
    assert finding["id"] == first_id("agent:.", "stale-status", path, key, "1")


def test_a_side_files_links_are_checked_from_where_they_were_written_and_its_length_is_free(world):
    text = "## Build\n\n[a](./setup.md) [b](gone.md)\n" + "line\n" * 500
    project = world.project({"web/AGENTS.md": "# Web\n", "web/setup.md": "", SIDE: text})
    assert [finding["message"] for finding in world.findings(project)] == [
        'It links to "gone.md", which does not exist.'
    ]


def test_a_side_file_is_checked_when_the_file_that_it_left_is_gone(world):
    project = world.project({SIDE: "## Build\n\n[b](gone.md)\n"})
    assert [finding["path"] for finding in world.findings(project, "broken-link")] == [SIDE]


@pytest.mark.parametrize(
    ("front_matter", "body", "shapes"),
    [
        ("description: a; b (2 entries)", "- a\n\n- b\n", [Shape.BULLET] * 2),
        ("description: Testing", TESTING, [Shape.BULLET] * 6),
        ("description: Build", "## Build\n\nSome prose.\n", [Shape.SECTION]),
        ("description: How we test", TESTING, [Shape.FILE]),
        ("description: Testing\ntype: project", TESTING, [Shape.FILE]),
    ],
)
def test_a_memory_index_side_file_is_told_from_a_memory(tmp_path, front_matter, body, shapes):
    root = Root(tmp_path, "agent", project=tmp_path, boundary=tmp_path)
    text = f"---\nname: x\n{front_matter}\n---\n\n{body}"
    document = FORMATS["agent"].parse_file(root, ".claude/agent-memory/a/x.md", text)
    assert document.role == "memory"
    assert [entry.shape for entry in document.entries] == shapes


def test_an_index_is_read_with_the_files_that_it_links_to_when_it_is_named_alone(world):
    links = "- [A](topics/a.md)\n"
    project = world.project(
        {"notes/MEMORY.md": links, "notes/topics/a.md": "[b](gone.md)\n", "notes/b.md": "[b](c.md)\n"}
    )
    done = world.run("check", project / "notes/MEMORY.md", "--as", "agent", "--format", "json", expect=None)
    assert {finding["path"] for finding in json.loads(done.stdout)["findings"]} == {"topics/a.md"}


def test_a_side_file_that_is_named_whole_is_not_split_and_the_refusal_names_it(world):
    project = world.project({"AGENTS.md": "# Guide\n", SIDE: "## One\n\ntext\n"})
    plan = {"version": 1, "items": [{"action": "split", "title": "All", "entries": [first_id("agent:.", SIDE, "")]}]}
    (project / "plan.json").write_text(json.dumps(plan))
    assert '"build" is a whole file' in world.run("apply", "plan.json", "--yes", cwd=project, expect=None).stderr


def test_a_memorys_index_line_returns_to_its_category(world):
    index = "## Data\n\n- one\n- [Ports](ports.md)\n\n## Web\n\n- two\n"
    project = world.project({INDEX: index, ".claude/agent-memory/a/ports.md": "6543\n"})
    world.run("archive", "ports", "--yes", cwd=project)
    assert "Ports" not in (project / INDEX).read_text()
    world.run("restore", "ports", "--yes", cwd=project)
    assert (project / INDEX).read_text() == index


def test_a_ctx_archive_whose_last_entry_was_restored_has_no_entry(world):
    project = world.project(samples.ctx())
    root = Root(project / ".context", "ctx", project=project, boundary=project)
    (first, *_) = FORMATS["ctx"].parse_file(root, "LEARNINGS.md", (root.path / "LEARNINGS.md").read_text()).entries
    world.run("archive", f".context/LEARNINGS.md:{first.line}", "--yes", cwd=project)
    (archive,) = root.path.glob("archive/*")
    world.run("restore", archive, "--yes", cwd=project)
    assert FORMATS["ctx"].parse_file(root, f"archive/{archive.name}", archive.read_text()).entries == ()
