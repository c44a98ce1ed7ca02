"""`stale-index`, `pending-captures` and `missing-structure`."""

import pytest

from fusty.model import Tool
from support import samples
from support.scanned import days_ago, fields, hits

NOTE = {"guides/deploying.md": samples.aria_note("Deploying", tags="deploy")}


def index(days, *paths):
    rows = "".join(f"- {path} — a note\n" for path in paths)
    return {"index.md": f"# Index\n\nLast rebuilt: {days_ago(days)}\n\n## Tag Index\n\n### deploy\n{rows}"}


def test_an_index_is_missed_only_once_there_are_notes(world):
    assert hits(world, "stale-index", samples.aria()) == []
    assert fields(hits(world, "stale-index", NOTE), "message") == ["There is no index of the 1 knowledge file."]


def test_an_index_of_today_is_stale_if_its_rows_are_wrong(world):
    (hit,) = hits(world, "stale-index", samples.aria() | NOTE | index(0, "guides/gone.md", "guides/lost.md"))
    assert hit.message == "The index lacks 1 tag-and-file pair and has 2 dead rows."
    assert hit.value == 3


@pytest.mark.parametrize(
    ("days", "waiting", "limit", "values"), [(7, 1, 7, []), (8, 1, 7, [8]), (99, 0, 7, []), (99, 1, 0, [])]
)
def test_a_right_index_is_stale_only_past_its_limit_with_entries_waiting(world, days, waiting, limit, values):
    world.settings(f"limits.index_days = {limit}")
    files = samples.aria(waiting) | NOTE | index(days, "guides/deploying.md")
    assert fields(hits(world, "stale-index", files), "value") == values


def test_captures_are_counted_and_measured_by_folder(world):
    clippings = {"intake/clippings/one.md": "x" * 1024, "intake/clippings/two.md": "x" * 2048}
    found = hits(world, "pending-captures", samples.aria() | clippings)
    assert fields(found, "path", "message") == [("intake/clippings", "2 files waiting in intake/clippings (3 KiB).")]


@pytest.mark.parametrize(("count", "evidence"), [(5, ""), (6, "6 are images, each costly for an agent to read")])
def test_more_than_five_images_are_pointed_out(world, count, evidence):
    images = {f"intake/clippings/{number}.PNG": b"\x89PNG" for number in range(count)}
    assert fields(hits(world, "pending-captures", samples.aria() | images), "evidence") == [evidence]


@pytest.mark.parametrize("check", ["pending-captures", "missing-structure"])
def test_a_new_folder_is_in_order(world, check):
    assert hits(world, check, samples.aria()) == []


@pytest.mark.parametrize("path", ["intake/rules-backlog.md", "logs/config-audit-log.md"])
def test_a_missing_part_is_named(world, path):
    files = samples.aria()
    del files[path]
    assert fields(hits(world, "missing-structure", files), "message") == [f"{path} is missing."]


def test_ideas_in_the_old_single_file_are_for_the_audit_to_move(world):
    found = hits(world, "missing-structure", samples.aria() | {"intake/ideas-backlog.md": samples.backlog(1)})
    assert fields(found, "path", "tools") == [("intake/ideas-backlog.md", (Tool.AUDIT,))]
