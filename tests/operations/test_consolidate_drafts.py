import json

import pytest

from support import samples
from support.world import tree

FILE = "tasks/lessons.md"
STORY = "We shipped on a Friday after a week of delays."
OTHERS = "".join(f"## 2026-05-01 {samples.prose(n, 2)}\n\n{samples.prose((n, 1))}\n\n" for n in range(9))


def plan(**item):
    return json.dumps({"version": 1, "items": [{"action": "consolidate", **item}]})


def merge(world, log, *names, expect=0, others=(), **item):
    """Merge the entries with these names, or else Alpha and Beta, and return the project and what was said."""
    project = world.project({FILE: log, **dict(others)})
    given = plan(entries=names or ["Alpha", "Beta"], title="Both", **item)
    return project, world.run("apply", "-", "--yes", cwd=project, input=given, expect=expect).stderr


def merged_text(world, log, *names, **item):
    project, _ = merge(world, log, *names, **item)
    return (project / FILE).read_text()


def two(first, second="Something else holds."):
    return f"# Lessons\n\n## Alpha\n\n{first}\n\n## Beta\n\n{second}\n"


@pytest.mark.parametrize(
    "kept",
    [
        "**Takeaway:** Build indexes with CONCURRENTLY.",
        "**Kontext:** Es war Freitag.\n\n**Merke:** Backfills laufen in einem eigenen Job.",
        "**背景**：金曜日だった。\n\n**次回**：別のジョブで実行する。",
        "**Decision**: In order:\n1. Stop it.\n2. Copy it.\n\n```sh\n# all of it\n\nmake stop. Now\n```\n\nThen wait.",
        "**Context**: It broke. Never deploy on a Friday.\n\n**Lesson**: Test on staging first.",
        "**Context**: A queue or a table.\n\n**Decision**: The latter, for now.",
        "**Context**: Partly superseded by the new queue.\n\n**Decision**: Poll each minute.",
        "Context: It was late. Upshot: take a lock.\nRule: Sleep on it first.",
        " ".join(f"Sentence {samples.prose(n, 5)}." for n in range(20)),
    ],
)
def test_a_draft_keeps_whole_whatever_may_be_a_conclusion(world, kept):
    text = merged_text(world, two(kept, "- A list\n- of two"))
    assert f"**Alpha**\n\n{kept}\n\n**Beta**" in text


def test_the_story_is_left_out_and_listed_by_the_sentence(world):
    project, said = merge(world, two(f"**Context**: {STORY} It took 4 h, e.g. to/from QA.\n\n**Rule**: Ship early."))
    assert "- **Alpha**\n  **Rule**: Ship early.\n- **Beta**\n" in (project / FILE).read_text()
    assert f"\n  - {STORY}\n  - It took 4 h, e.g. to/from QA.\n" in said


def test_a_repeated_point_stands_once_and_is_not_listed_as_lost(world):
    project, said = merge(world, two("Never mock the database. Seed it.", "Do not mock **the database**. Reset it."))
    assert "  Never mock the database. Seed it.\n- **Beta**\n  Reset it.\n" in (project / FILE).read_text()
    assert "Not in" not in said


def test_an_entry_that_only_repeats_another_leaves_its_title(world):
    point = "Pin every tool's version."
    assert merged_text(world, two(point, point)).rstrip().endswith(f"**Alpha; Beta**\n\n{point}")


@pytest.mark.parametrize(
    "pair",
    [
        ("Use pnpm and not yarn.", "Use yarn and not pnpm."),
        ("Pass -f to the linter.", "Pass -F to the linter."),
        ("Retry when the load is > 3.", "Retry when the load is < 3."),
        ("Run the slow tests on Windows.", "Run the slow tests."),
        ("Do not always retry uploads.", "Never retry uploads."),
    ],
)
def test_points_that_only_look_alike_both_stay(world, pair):
    text = merged_text(world, two(*pair))
    assert all(sentence in text for sentence in pair)


@pytest.mark.parametrize(
    "notice",
    ["**Status**: Deprecated", "> Superseded by Beta.", "Status: ~~Accepted~~ Rejected", "**Status:** Veraltet"],
)
def test_a_plan_may_not_merge_a_retired_entry_with_a_current_one(world, notice):
    text = two(f"{notice}\n\nKeep sessions in Redis.")
    project, said = merge(world, text, expect=2)
    assert '"Alpha" is marked as no longer holding' in said
    assert (project / FILE).read_text() == text


def test_a_rejected_option_does_not_retire_its_entry(world):
    assert "**Rejected**: Redis" in merged_text(world, two("**Decision**: Use Postgres.\n\n**Rejected**: Redis"))


def test_only_current_entries_are_proposed_and_under_a_phrase_of_theirs(world):
    alike = "".join(
        f"## 2026-06-0{day} Keep login sessions in {store}\n\n**Status**: {status}\n\nLogin sessions expire daily.\n\n"
        for day, store, status in ((1, "Redis", "Deprecated"), (2, "Postgres", "Accepted"), (3, "tables", "Accepted"))
    )
    project = world.project({FILE: f"# Lessons\n\n{alike}{OTHERS}"})
    (group,) = world.json("consolidate", project, "--dry-run")["groups"]
    assert "Redis" not in json.dumps(group)
    assert group["title"].startswith("Keep login sessions")
    assert group["draft"].count("Accepted") == 1


def test_a_decision_is_not_proposed_with_the_one_that_says_it_replaces_it(world):
    titles = ("Plain tags replace fenced code blocks", "Use fenced code blocks for output", "Escape output in tags")
    alike = "".join(f"## 2026-06-01 {title}\n\nFenced code blocks or tags wrap output.\n\n" for title in titles)
    project = world.project({FILE: f"# Lessons\n\n{alike}{OTHERS}"})
    (group,) = world.json("consolidate", project, "--dry-run")["groups"]
    assert [entry["title"] for entry in group["entries"]] == [titles[0], titles[2]]


def test_entries_of_different_days_keep_their_dates(world):
    text = merged_text(world, "## 2026-01-01 Alpha\n\nUse npm.\n\n## 2026-02-01 Beta\n\nUse pnpm.\n")
    assert "- **Alpha** (2026-01-01)\n  Use npm.\n- **Beta** (2026-02-01)\n  Use pnpm.\n" in text


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("### 2026-03-0{n} — {title}\n\nText {n}.\n\n", "### 2026-03-03 — Both\n\n"),
        ("## {title} (2026-03-0{n})\nText {n}.\n\n", "## Both (2026-03-03)\n**Consolidated"),
        ("## L-00{n}: {title}\n\nText {n}.\n\n", "## L-001: Both\n\n**Consolidated from**: 2 entries (L-001, L-003)"),
        ("## {n}. {title}\n\nText {n}.\n\n", "## 1. Both\n\n"),
        ("{title}\n-----\n\nText {n}.\n\n", "Both\n----\n\n"),
        ("* **{title}**: text {n}.\n", "* **Both**\n  * **Alpha**: text 1.\n  * **Gamma**: text 3.\n* **Beta**"),
        ("- 2026-03-0{n}: {title}\n\n", "- 2026-03-03: Both\n  - 2026-03-01: Alpha\n  - 2026-03-03: Gamma\n\n- 2026"),
    ],
)
def test_the_merged_entry_is_headed_as_the_file_heads_the_others(world, form, expected):
    entries = [form.format(n=n, title=title) for n, title in enumerate(("Alpha", "Beta", "Gamma", "Delta"), 1)]
    third = 3 + 2 * entries[0].count("\n")
    assert f"\n{expected}" in merged_text(world, "# Lessons\n\n" + "".join(entries), f"{FILE}:3", f"{FILE}:{third}")


def test_headings_within_the_entries_stay_below_their_titles(world):
    text = merged_text(world, two("### Decision\n\nUse a queue.", "### Decision\n\nUse a lock.") + OTHERS)
    assert "### Alpha\n\n#### Decision\n\nUse a queue.\n\n### Beta\n\n#### Decision\n\nUse a lock.\n" in text


def test_links_work_in_the_archive_and_again_once_restored(world):
    body = "See [the guide](../docs/guide.md#a), `[code](../docs/guide.md)` and [nothing](gone.md)."
    project, _ = merge(world, two(body), text="All.", others={"docs/guide.md": "# A\n"})
    (archive,) = (project / "tasks/archive").iterdir()
    assert body.replace("../", "../../", 1) in archive.read_text()
    world.run("restore", "Alpha", "--yes", cwd=project)
    assert body in (project / FILE).read_text()


def test_the_contents_and_the_link_definitions_of_the_file_keep_working(world):
    contents = "# Lessons\n\n## Contents\n\n- [Alpha](#alpha)\n- [Beta](#beta)\n- [Gamma](#gamma)\n"
    text = two("One.", "[d]: https://example.com").replace("# Lessons\n", contents)
    text = merged_text(world, f"{text}\n## Gamma\n\nAs [said](#beta) in [docs][d].\n", text="All.")
    assert "\n\n- [Both](#both)\n- [Gamma](#gamma)\n" in text
    assert "As [said](#both)" in text
    assert "\n[d]: https://example.com\n" in text


@pytest.mark.parametrize("text", ["```\ncode", "~~~\ncode", "<!-- note", "## Another entry"])
def test_a_text_that_would_damage_the_file_is_refused(world, text):
    assert "the text has a" in merge(world, two("One."), text=text, expect=2)[1]


@pytest.mark.parametrize(("text", "code"), [("", 2), ("Grüße", 1)])
def test_a_file_that_is_not_utf8_is_not_given_a_second_encoding(world, text, code):
    data = (two("Die Größe zählt.") + "\n## Gamma\n\nSchön.\n").encode("cp1252")
    project, said = merge(world, data, text=text, expect=code)
    assert "UTF-8" in said
    assert (project / FILE).read_bytes() == data


def test_the_json_carries_each_original_and_the_brief_one_says_each_sentence_once(world):
    project = world.project(samples.ctx() | {".context/LEARNINGS.md": samples.overlapping()})
    before = tree(project)
    (group,) = world.json("consolidate", project, "--dry-run")["groups"]
    for entry in group["entries"]:
        assert entry["text"] in (project / ".context/LEARNINGS.md").read_text()
        assert entry["size"] == len(entry["text"]) > 100
    size = sum(entry["size"] for entry in group["entries"])
    listed = {"id": group["id"], "title": group["title"], "count": 3, "size": size}
    assert world.json("consolidate", project, "--dry-run", "--brief")["groups"] == [listed]
    brief = world.run("consolidate", project, "--group", group["id"], "--dry-run", "--brief", "--format", "json")
    said = brief.stdout + brief.stderr
    assert said.count("job_1.py") == said.count("backoff quickly") == 1
    assert tree(project) == before


def test_a_plan_accepts_a_draft_by_its_group_alone(world):
    project = world.project(samples.ctx() | {".context/LEARNINGS.md": samples.overlapping()})
    (group,) = world.json("consolidate", project, "--dry-run")["groups"]
    assert "`group`, or `entries`" in world.run("apply", "-", "--yes", cwd=project, input=plan(), expect=2).stderr
    world.run("apply", "-", "--yes", cwd=project, input=plan(group=group["id"]))
    assert group["draft"] in (project / ".context/LEARNINGS.md").read_text()
