"""The stated limits, under caps on memory and processor time which quadratic work would break."""

import json
import resource
import subprocess

import pytest

from fusty.evidence.overlaps import MOST_ENTRIES, MOST_MEBIBYTES
from fusty.operations.apply import MOST_EDITS
from fusty.operations.consolidate.merging import MOST_GROUPS_OF_MEMORIES
from support.samples import prose
from support.world import FUSTY, tree

MEMORY = ".claude/agent-memory/tester"


def capped(world, project, *arguments, input=""):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (40, 40))

    command = [FUSTY, *arguments]
    return subprocess.run(
        command, cwd=project, env=world.env, input=input, capture_output=True, text=True, preexec_fn=cap
    )


def checked(world, project):
    done = capped(world, project, "check", "--format", "json")
    assert (done.returncode, done.stderr) in ((0, ""), (1, ""))
    return json.loads(done.stdout)


def overlaps(result):
    return [finding["message"] for finding in result["findings"] if finding["check"] == "overlapping-entries"]


def log(count, body):
    return {"LEARNINGS.md": "".join(f"## 2026-01-05: Retry upload {number}\n\n{body}\n\n" for number in range(count))}


def memories(count):
    return {
        f"{MEMORY}/m{number}.md": f"---\nname: m{number}\ntype: feedback\n---\n{prose(number // 2)}\n"
        for number in range(count)
    }


def test_a_log_of_ten_megabytes_is_checked_and_only_its_grouping_is_skipped(world):
    project = world.project(log(10_000, f"{prose(1, 200)[:1000]}."))
    assert (project / "LEARNINGS.md").stat().st_size > 10**7
    result = checked(world, project)
    assert result["roots"][0]["counts"]["entries"] == 10_000
    (message,) = overlaps(result)
    assert "10,000 entries were not compared" in message


@pytest.mark.parametrize(
    "files",
    [
        lambda: log(MOST_ENTRIES + 1, "Wait first."),
        lambda: log(16, "Wait first. " * (MOST_MEBIBYTES * 2**20 // 16 // 11)),
        lambda: memories(MOST_ENTRIES + 1),
    ],
    ids=["entries", "bytes", "memories"],
)
def test_consolidate_says_what_is_too_large_to_group(world, files):
    done = capped(world, world.project(files()), "consolidate", "--dry-run")
    assert (done.returncode, done.stdout) == (0, "")
    assert "not compared with each other: the limit is 2,000" in done.stderr
    assert "No entries overlap" not in done.stderr


def refusal_of(world, project, items):
    before = tree(project)
    done = capped(world, project, "apply", "-", "--yes", input=json.dumps({"version": 1, "items": items}))
    assert done.returncode == 2
    assert tree(project) == before
    return done.stderr


def test_a_plan_with_too_many_edits_is_refused(world):
    project = world.project(log(MOST_EDITS + 1, "Wait first."))
    edits = [
        {"action": "edit", "path": "LEARNINGS.md", "old": f"upload {number}\n", "new": "it\n"}
        for number in range(MOST_EDITS + 1)
    ]
    assert "501 `edit` items, and the limit is 500" in refusal_of(world, project, edits)


def test_a_plan_that_merges_too_many_groups_of_memories_is_refused(world):
    count = 2 * (MOST_GROUPS_OF_MEMORIES + 1)
    merges = [
        {"action": "consolidate", "title": f"Pair {number}", "entries": [f"m{number}", f"m{number + 1}"]}
        for number in range(0, count, 2)
    ]
    assert "at most 100 groups of memories" in refusal_of(world, world.project(memories(count)), merges)


def test_very_long_lines_of_spaces_links_and_code_are_read(world):
    lines = [" " * 200_000 + "x", "`a` [b](gone.md) " * 5000, "| a |\n" + " " * 200_000 + "x"]
    project = world.project({"CLAUDE.md": "# Guide\n\n" + "\n\n".join(lines) + "\n"})
    assert "broken-link" in {finding["check"] for finding in checked(world, project)["findings"]}
    assert capped(world, project, "audit").returncode == 0
