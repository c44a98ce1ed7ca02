import pytest

from support import samples

FILE = ".devt/learning-playbook.md"
FILLER = [samples.lesson(number) for number in range(20)]
DECAYED = {"importance": 3, "confidence": 0.4, "created_at": "2026-01-01"}


def found(world, **fields):
    project = world.project({FILE: samples.playbook(*FILLER, samples.lesson(99, **fields))})
    return [finding["check"] for finding in world.findings(project)]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, ["decayed-lesson"]),
        ({"importance": 5}, ["lesson-needs-review"]),
        ({"confidence": 0.5}, []),
        ({"created_at": "2026-06-28"}, []),
        ({"created_at": "2026-06-27"}, ["decayed-lesson"]),
        ({"created_at": "2026-09-01", "decay_days": 0}, []),
        ({"renewed_at": "2026-12-01"}, []),
        ({"created_at": "2026-01-01 # first seen"}, ["decayed-lesson"]),
        ({"importance": "high", "confidence": "high"}, ["malformed", "malformed"]),
        ({"created_at": "03/04/2026"}, ["malformed"]),
    ],
)
def test_a_lesson_decays_only_when_all_three_parts_hold(world, change, expected):
    assert found(world, **DECAYED | change) == expected


@pytest.mark.parametrize("missing", DECAYED)
def test_a_missing_score_or_date_protects_a_lesson(world, missing):
    assert "decayed-lesson" not in found(world, **{key: value for key, value in DECAYED.items() if key != missing})


def test_a_small_playbook_is_left_alone_and_a_hundred_lessons_are_too_many(world):
    assert world.findings(world.project({FILE: samples.playbook(samples.lesson(1, **DECAYED))})) == []
    (finding,) = world.findings(world.project({FILE: samples.playbook(*map(samples.lesson, range(100)))}))
    assert (finding["check"], finding["value"]) == ("too-many-entries", 100)


@pytest.mark.parametrize(
    "text",
    [
        "- description: a\n  importance: 3\n---\n- description: b\n",
        "description: a\r\n---\r\ndescription: b\r\n",
        "description: a\n--- \ndescription: b\n",
        "- description: a\n- description: b\n",
        "description: a\n---\ndescription: b\n\n## Archive\n\ndescription: c\n",
    ],
)
def test_lessons_are_told_apart_however_they_are_written(world, text):
    assert world.check(world.project({FILE: text}))["roots"][0]["counts"] == {"entries": 2}


def test_a_folded_description_is_read(world):
    project = world.project({FILE: "description: >\n  Pin the\n  parser\nimportance: 3\n"})
    assert world.json("search", "parser", project)["results"][0]["title"] == "Pin the parser"


def test_a_key_that_devt_has_retired_is_reported(world):
    text = "---\nid: LES-001\ntitle: A\ndoc_type: lesson\ndecay_days: 90\n---\n"
    (finding,) = world.findings(world.project({".devt/memory/lessons/LES-001-a.md": text}))
    assert (finding["check"], finding["line"]) == ("malformed", 5)
