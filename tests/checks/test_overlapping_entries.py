"""`overlapping-entries`."""

from support import samples
from support.scanned import fields, hits


def groups(world, learnings):
    return hits(world, "overlapping-entries", samples.ctx() | {".context/LEARNINGS.md": learnings})


def test_a_group_is_one_hit_at_its_first_entry(world):
    learnings = samples.overlapping(10)
    first_line = learnings[: learnings.index("Retry flaky")].count("\n") + 1
    assert fields(groups(world, learnings), "path", "line", "value") == [("LEARNINGS.md", first_line, 3)]


def test_a_file_of_nine_entries_is_left_alone(world):
    assert groups(world, samples.overlapping(9)) == []


def test_entries_about_different_things_make_no_group(world):
    assert groups(world, samples.ctx_file(30)) == []


def test_a_group_keeps_its_key_when_other_entries_are_added_above_it(world):
    (before,) = groups(world, samples.overlapping(10))
    (after,) = groups(world, samples.overlapping(14))
    assert after.key == before.key
