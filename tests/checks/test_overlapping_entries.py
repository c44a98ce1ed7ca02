"""`overlapping-entries`."""

import pytest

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


def groups_in_a_log(world, entries):
    others = "".join(f"\n## {samples.prose(number, 4)}\n\n{samples.prose((number, 1), 20)}\n" for number in range(12))
    return hits(world, "overlapping-entries", {"lessons.md": f"# Lessons\n{others}{entries}"})


def lesson(title, own_words):
    shared = "flaky upload retry backoff socket timeout"
    return f"\n## {title}\n\n{shared} {shared} {samples.prose(title, own_words)}\n"


@pytest.mark.parametrize(("own_words", "count"), [(20, 1), (300, 0)])
def test_long_entries_on_one_subject_are_not_taken_for_one_lesson(world, own_words, count):
    pair = lesson("Retry uploads at night", own_words) + lesson("Uploads stall behind the proxy", own_words)
    assert len(groups_in_a_log(world, pair)) == count


def test_two_entries_that_are_only_somewhat_alike_need_a_word_of_their_titles_in_common(world):
    pair = lesson("Nightly jobs", 60) + lesson("The proxy stalls", 60)
    named_alike = lesson("Nightly uploads", 60) + lesson("Uploads stall", 60)
    assert not groups_in_a_log(world, pair)
    assert groups_in_a_log(world, named_alike)
