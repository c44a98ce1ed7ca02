import pytest

from support import samples
from support.world import write

TWO = samples.ctx_file(2)
HEADER = "## [2026-03-01-120000] Third"


def counts(world, files):
    return world.check(world.project(samples.ctx() | files))["roots"][0]["counts"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(f"{TWO}```\n{HEADER}\n```\n", 2, id="example in a fence"),
        pytest.param(f"{TWO}<!--\n{HEADER}\n-->\n", 2, id="comment after the first entry"),
        pytest.param(f"<!--\n{HEADER}\n-->\n{TWO}", 2, id="comment before the first entry"),
        pytest.param(f"{TWO}#{HEADER}\n", 2, id="third-level heading"),
        pytest.param(f"{TWO}> {HEADER}\n", 2, id="block quote"),
        pytest.param(f"{TWO}Write `{HEADER}` there.\n", 2, id="inline code"),
        pytest.param(f"{TWO}## [2026-02-17] Third\n", 3, id="date only"),
        pytest.param(f"{TWO}## [2026-07-06-a] Third\n", 3, id="lettered date"),
        pytest.param(f"{TWO}## Themes\n\n{HEADER}\n", 3, id="below the themes"),
        pytest.param(f"\ufeff{HEADER}\n\n{TWO}", 3, id="BOM before a header"),
        pytest.param(f"Start one with `<!--`.\n\n{TWO}", 2, id="backticked comment opener"),
        pytest.param(TWO.replace("\n", "\r\n"), 2, id="CRLF"),
        pytest.param(f"```a``` is code\n\n{TWO}", 2, id="backticks that open no fence"),
        pytest.param(f"<!--\n## [YYYY-MM-DD] Title\n-->\n{TWO}", 2, id="template placeholder"),
        pytest.param(TWO.replace("## ", "##\u00a0"), 2, id="no-break space"),
        pytest.param(f"{TWO}{HEADER}", 3, id="no final newline"),
        pytest.param(TWO.encode("utf-16"), 2, id="UTF-16"),
        pytest.param(TWO.encode() + b"caf\xe9\n", 2, id="stray bytes"),
    ],
)
def test_entries_are_counted_as_a_person_would(world, text, expected):
    assert counts(world, {".context/LEARNINGS.md": text})["learnings"] == expected


def test_a_lone_carriage_return_does_not_shift_line_numbers(world):
    project = world.project(samples.ctx() | {".context/DECISIONS.md": f"| a\r |\r\n<!--\n{HEADER}\n-->\n"})
    assert [finding["line"] for finding in world.findings(project, "hidden-entries")] == [3]


def test_limits_are_the_most_that_is_fine(world):
    assert world.findings(world.project(samples.ctx(30, 20, 200))) == []
    over = world.findings(world.project(samples.ctx(31, 21, 201)))
    assert [finding["message"] for finding in over] == [
        "DECISIONS.md has 21 entries (recommended: ≤20).",
        "LEARNINGS.md has 31 entries (recommended: ≤30).",
        "CONVENTIONS.md has 201 lines (recommended: ≤200).",
    ]


def test_a_folder_that_ctx_never_initialised_is_silent(world):
    project = world.project({".context/LEARNINGS.md": samples.ctx_file(50)})
    assert world.check(project) | {"today": ""} == {"version": 1, "today": "", "roots": [], "findings": []}


def test_ctxrc_moves_the_folder_and_sets_limits_and_zero_switches_one_off(world):
    files = {name.replace(".context", "brain"): text for name, text in samples.ctx(6, 50).items()}
    rc = "context_dir: brain\nentry_count_learnings: 5\nentry_count_decisions: 0\narchive_keep_recent: 3\n"
    (finding,) = world.findings(world.project(files | {".ctxrc": rc}))
    assert (finding["path"], finding["value"], finding["limit"]) == ("LEARNINGS.md", 6, 5)


def test_a_bad_value_in_ctxrc_is_reported_and_the_other_keys_apply(world):
    rc = "entry_count_decisions: many\nentry_count_learnings: 2\n"
    findings = world.findings(world.project(samples.ctx() | {".ctxrc": rc}))
    assert {(f["check"], f["line"]) for f in findings} == {("malformed", 1), ("too-many-entries", None)}


def test_entries_between_the_index_markers_are_reported(world):
    text = f"# L\n\n<!-- INDEX:START -->\n\n{HEADER}\n\n<!-- INDEX:END -->\n"
    (finding,) = world.findings(world.project(samples.ctx() | {".context/LEARNINGS.md": text}))
    assert (finding["check"], finding["level"], finding["line"]) == ("hidden-entries", "warning", 5)


def test_an_id_survives_edits_elsewhere_in_the_file(world):
    hidden = f"<!--\n{HEADER}\n-->\n"
    project = world.project(samples.ctx() | {".context/LEARNINGS.md": hidden})
    (before,) = world.findings(project)
    (after,) = world.findings(write(project, {".context/LEARNINGS.md": TWO + hidden}))
    assert before["id"] == after["id"]
    assert before["line"] != after["line"]
