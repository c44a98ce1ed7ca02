"""`decayed-lesson` and `lesson-needs-review`."""

import pytest

from support import samples
from support.scanned import days_ago, fields, hits

DECAYED = {"importance": 4, "confidence": 0.49, "decay_days": 30, "created_at": days_ago(31)}


def playbook(facts, size=20):
    lessons = [samples.lesson(0, **facts), *map(samples.lesson, range(1, size))]
    return {".devt/learning-playbook.md": samples.playbook(*lessons)}


@pytest.mark.parametrize(
    ("change", "decayed", "to_review"),
    [
        pytest.param({}, [(31, 30)], [], id="old, unproven and unimportant"),
        pytest.param({"importance": 5}, [], [(31, 30)], id="important"),
        pytest.param({"confidence": 0.5}, [], [], id="proven"),
        pytest.param({"importance": 5, "confidence": 0.5}, [], [], id="important and proven"),
        pytest.param({"created_at": days_ago(30)}, [], [], id="on its last day"),
        pytest.param({"renewed_at": days_ago(1)}, [], [], id="renewed"),
        pytest.param({"confidence": "low"}, [], [], id="with a score that cannot be read"),
    ],
)
def test_no_one_part_is_enough(world, change, decayed, to_review):
    project = world.project(playbook(DECAYED | change))
    assert fields(hits(world, "decayed-lesson", project), "value", "limit") == decayed
    assert fields(hits(world, "lesson-needs-review", project), "value", "limit") == to_review


def test_a_lesson_with_no_date_never_ages(world):
    assert hits(world, "decayed-lesson", playbook({"importance": 1, "confidence": 0.1})) == []


def test_a_playbook_of_nineteen_lessons_is_left_alone(world):
    assert hits(world, "decayed-lesson", playbook(DECAYED, size=19)) == []
