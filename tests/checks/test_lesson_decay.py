"""`decayed-lesson` and `lesson-needs-review`."""

import pytest

from support import memories, samples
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


@pytest.mark.parametrize(
    ("scores", "check"),
    [
        ("confidence: 0.3\nimportance: 2\ncreated: 2026-01-05\n", "decayed-lesson"),
        ("confidence: 30%\nimportance: 0.9\ncreated: 2026-01-05\n", "lesson-needs-review"),
        ("confidence: 0.3\ncreated: 2026-01-05\n", "lesson-needs-review"),
        ("confidence: 0.3\nimportance: 2\ncreated: 2026-01-05\nlast_verified: 2026-12-01\n", None),
        ("confidence: 0.3\nimportance: 2\ncreated: 2026-01-05\ndecay_days: 400\n", None),
        ("confidence: low\nimportance: 2\ncreated: 2026-01-05\n", None),
        ("confidence: 0.3\nimportance: 2\n", None),
        ("importance: 2\ncreated: 2026-01-05\n", None),
    ],
)
def test_a_memory_decays_only_by_its_own_fields(world, scores, check):
    project = world.project()
    memories.remember(world, project, {"trick": "Restarting helps."}, fields=scores, written="2026-01-05")
    assert [f["check"] for f in world.findings(project) if "lesson" in f["check"]] == ([check] if check else [])


def test_compact_archives_the_decayed_entry_of_a_log_and_no_other(world):
    kept = "# Lessons\n\n## 2026-01-04 Pin the parser\n\nIt drifts.\n\n"
    decayed = "## 2026-01-05 Restart it\n\n- **Confidence:** 0.3\n- **Importance:** 2\n"
    project = world.project({"lessons.md": kept + decayed})
    assert [finding["line"] for finding in world.findings(project, "decayed-lesson")] == [7]
    world.run("compact", "--yes", cwd=project)
    assert (project / "lessons.md").read_text().strip() == kept.strip()
