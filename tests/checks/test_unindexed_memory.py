"""`unindexed-memory`."""

import pytest

from support import memories
from support.scanned import days_ago, fields, hits
from support.world import write

NOTE = "---\nname: Café\ndescription: Prices are in €.\n---\nPrices are in euros.\n"


def project_with(world, files, written="2026-02-20"):
    project = world.project()
    folder = write(memories.folder_of(world, project), files)
    for name in files:
        memories.backdate(folder / name, written)
    return project, folder


def unindexed(world, files, **options):
    project, _ = project_with(world, files, **options)
    return fields(hits(world, "unindexed-memory", project), "path")


@pytest.mark.parametrize(("days", "reported"), [(1, []), (2, ["prices.md"])])
def test_a_memory_has_a_day_to_get_its_line(world, days, reported):
    assert unindexed(world, {"MEMORY.md": "# Memory\n", "prices.md": NOTE}, written=days_ago(days)) == reported


@pytest.mark.parametrize(
    "files",
    [
        {"MEMORY.md": "- [Shop](shop.md)\n", "shop.md": "See [prices](prices.md).\n", "prices.md": NOTE},
        {"MEMORY.md": "- [Shop](shop.md)\n", "shop.md": "See [[prices]].\n", "prices.md": NOTE},
        {"MEMORY.md": "See `prices.md` for more.\n", "prices.md": NOTE},
        {"MEMORY.md": "See **prices.md**.\n", "prices.md": NOTE},
        {"MEMORY.md": "# Memory\n", "drafts/prices.md": NOTE},
        {"MEMORY.md": "Corrections are in feedback_*.md\n", "feedback_prices.md": NOTE},
        {"MEMORY.md": "# Memory\n", "archive/prices.md": NOTE, "README.md": NOTE, "2026-02-20.md": NOTE},
    ],
)
def test_what_the_index_leads_to_in_any_way_and_what_was_put_aside_is_fine(world, files):
    assert unindexed(world, files) == []


def test_a_subfolder_counts_once_the_index_lists_something_in_it(world):
    files = {"MEMORY.md": "- [Tax](shop/tax.md)\n", "shop/tax.md": "Round each line.\n", "shop/prices.md": NOTE}
    assert unindexed(world, files) == ["shop/prices.md"]


def test_memories_that_lead_only_to_each_other_are_both_reported(world):
    files = {"MEMORY.md": "# Memory\n", "a.md": "See [b](b.md).\n", "b.md": "See [a](a.md).\n"}
    assert unindexed(world, files) == ["a.md", "b.md"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, "- [Café](prices.md) — Prices are in €.\n".encode()),
        (b"# Memory\r\n\r\n* Tabs", "# Memory\r\n\r\n* Tabs\r\n* [Café](prices.md) — Prices are in €.\r\n".encode()),
        (b"- Na\xefve\n", b"- Na\xefve\n- [prices.md](prices.md)\n"),
    ],
)
def test_the_fix_follows_the_style_and_the_encoding_of_the_index_or_makes_one(world, before, after):
    project, folder = project_with(world, {"prices.md": NOTE})
    if before:
        (folder / "MEMORY.md").write_bytes(before)
    world.run("fix", "--yes", cwd=project)
    assert (folder / "MEMORY.md").read_bytes() == after


def test_a_name_with_spaces_gets_a_link_that_works(world):
    project, _ = project_with(world, {"MEMORY.md": "# Memory\n", "our prices (new).md": NOTE})
    world.run("fix", "--yes", cwd=project)
    assert world.findings(project) == []


def test_there_is_no_fix_that_would_bring_the_index_near_its_limit(world):
    project, _ = project_with(world, {"MEMORY.md": "".join(f"- note {n}\n" for n in range(179)), "prices.md": NOTE})
    (finding,) = world.findings(project, "unindexed-memory")
    assert finding["fixes"] == []
    assert "too full" in finding["remedy"]
