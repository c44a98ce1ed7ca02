"""`archive-candidate`, `superseded-design`, `orphan` and `done-but-referenced`."""

import pytest

from support.samples import kb, note
from support.scanned import TODAY, fields, hits

DONE = note("login", "backlog_item", status="done")
DESIGN = note("sketch", "design_doc", "See [[adr-1]].", title="Cache sketch")


def paths(world, check, *notes):
    """Return the files that a check reports among notes that were all committed today."""
    project = world.project()
    world.commit(project, kb(*notes), day=TODAY)
    return fields(hits(world, check, project), "path")


def adr(title="Cache eviction", **others):
    return note("adr-1", "adr", title=title, **others)


@pytest.mark.parametrize(
    ("referrer", "candidates", "referenced"),
    [
        pytest.param(note("plan"), ["login.md"], [], id="nothing"),
        pytest.param(note("plan", body="[[login]]"), [], ["login.md"], id="an open note"),
        pytest.param(note("plan", body="[[login]]", lifecycle="archived"), ["login.md"], [], id="an archived note"),
        pytest.param(adr(body="[[login]]"), [], [], id="a decision"),
    ],
)
def test_what_becomes_of_a_done_item_depends_on_what_links_to_it(world, referrer, candidates, referenced):
    assert paths(world, "archive-candidate", DONE, referrer) == candidates
    assert paths(world, "done-but-referenced", DONE, referrer) == referenced


@pytest.mark.parametrize("check", ["archive-candidate", "orphan"])
def test_an_unlinked_note_is_minor_up_to_importance_three(world, check):
    notes = [note("three", importance=3), note("four", importance=4), note("unrated")]
    assert paths(world, check, *notes) == ["three.md"]


@pytest.mark.parametrize("check", ["archive-candidate", "orphan"])
def test_a_minor_entry_stays_if_it_is_linked_to_or_archived_or_a_decision(world, check):
    linked = [note("aside", importance=1), note("guide", body="[[aside]]")]
    assert paths(world, check, *linked, note("old", importance=1, lifecycle="archived"), adr(importance=1)) == []


@pytest.mark.parametrize(
    ("day", "months", "expected"), [("2026-06-25", 6, []), ("2026-06-24", 6, ["api.md"]), ("2020-01-01", 0, [])]
)
def test_an_unlinked_entry_is_a_candidate_after_six_unchanged_months(world, day, months, expected):
    world.settings(f"compact.unlinked_months = {months}")
    project = world.project()
    world.commit(project, kb(note("api"), adr()), day=day)
    assert fields(hits(world, "archive-candidate", project), "path") == expected


def test_what_describes_the_present_or_is_open_is_never_offered_for_being_unlinked(world):
    present = [note(kind, kind) for kind in ("component", "standard", "runbook", "design_doc")]
    others = [note("todo", "task", status="planned"), note("checked", importance=1, last_verified="2020-01-01")]
    project = world.project()
    world.commit(project, kb(*present, *others, note("dropped", "task", status="wont_do")), day="2020-01-01")
    assert fields(hits(world, "archive-candidate", project), "path") == ["dropped.md"]


@pytest.mark.parametrize("check", ["archive-candidate", "orphan"])
@pytest.mark.parametrize(("links", "expected"), [("[[n0]]", []), ("[[n0]] [[n1]] [[n2]]", ["aside.md"])])
def test_the_lack_of_a_link_says_nothing_where_few_entries_are_linked(world, check, links, expected):
    notes = [note(f"n{number}") for number in range(18)]
    assert paths(world, check, *notes, note("hub", body=links), note("aside", importance=1)) == expected


def test_the_rules_for_done_items_and_designs_can_be_switched_off(world):
    world.settings("compact.done_items = false\ncompact.replaced_designs = false")
    assert paths(world, "archive-candidate", DONE, DESIGN, adr()) == []


def test_candidates_carry_the_count_at_which_they_nudge_unless_their_level_is_set(world):
    assert fields(hits(world, "archive-candidate", kb(DONE)), "limit") == [20]
    world.settings('checks.archive-candidate = "notice"')
    assert fields(hits(world, "archive-candidate", kb(DONE)), "limit") == [None]


@pytest.mark.parametrize("check", ["superseded-design", "archive-candidate"])
def test_a_design_is_spent_when_it_links_only_to_a_decision_on_its_topic(world, check):
    assert paths(world, check, DESIGN, adr()) == ["sketch.md"]


@pytest.mark.parametrize(
    "notes",
    [
        pytest.param([DESIGN, adr("Billing ledger")], id="on another topic"),
        pytest.param([DESIGN, adr(status="proposed")], id="only proposed"),
        pytest.param([DESIGN + "And [[plan]].\n", adr(), note("plan")], id="not its only link"),
    ],
)
def test_a_design_stands_if_the_decision_is(world, notes):
    assert paths(world, "superseded-design", *notes) == []
