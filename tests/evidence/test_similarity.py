from datetime import date

import pytest

from fusty.evidence.similarity import FEWEST_ENTRIES, EntryText, SimilarityIndex, overlapping, text_of
from fusty.model import Entry, Shape
from support.samples import prose

RETRIES = "Flaky uploads need retries"
FONTS = "Embed printed fonts"


def index_of(*titles):
    return SimilarityIndex([EntryText(title, "") for title in titles])


def members_of(index, cut=0.1, largest=8):
    return [cluster.members for cluster in index.clusters(cut, largest)]


def file_of(titles, **fields_of_the_first):
    """Return the entries and lines of a file in which each section has a title and one line of its own."""
    entries = []
    lines = []
    for number, title in enumerate(titles):
        fields = fields_of_the_first if number == 0 else {}
        place = {"path": "notes.md", "line": len(lines) + 1, "end": len(lines) + 2}
        entries.append(Entry(**place, title=title, type="learning", shape=Shape.SECTION, **fields))
        lines += [f"## {title}", prose(number)]
    return entries, lines


def unrelated(count):
    return [prose(("title", number), 3) for number in range(count)]


def test_equal_texts_have_a_similarity_of_one():
    assert index_of(RETRIES, RETRIES).similarity(0, 1) == pytest.approx(1)


def test_texts_with_no_keyword_in_common_have_a_similarity_of_zero():
    assert index_of(RETRIES, FONTS).similarity(0, 1) == 0


def test_forms_of_one_word_count_as_that_word():
    assert index_of("caching uploads", "cached upload").similarity(0, 1) == pytest.approx(1)


def test_a_word_in_a_title_weighs_more_than_one_in_a_body():
    index = SimilarityIndex([EntryText("uploads", "fonts"), EntryText("uploads", ""), EntryText("fonts", "")])

    assert index.similarity(0, 1) > index.similarity(0, 2)


def test_a_rare_word_weighs_more_than_a_common_one():
    index = index_of("uploads fonts", "fonts", "uploads", "uploads", "uploads")

    assert index.similarity(0, 1) > index.similarity(0, 2)


@pytest.mark.parametrize(("other_day", "bonus"), [(date(2026, 1, 1), 0.06), (date(2026, 1, 2), 0), (None, 0)])
def test_only_texts_of_the_same_day_get_a_bonus(other_day, bonus):
    index = SimilarityIndex([EntryText(RETRIES, "", date(2026, 1, 1)), EntryText(FONTS, "", other_day)])

    assert index.similarity(0, 1) == bonus


def test_the_most_alike_cluster_comes_first_and_a_lone_text_is_in_none():
    index = index_of(FONTS, RETRIES, "Pin the parser", f"{FONTS} during export", RETRIES)

    assert members_of(index) == [[1, 4], [0, 3]]


def test_one_shared_word_makes_no_cluster():
    assert members_of(index_of("uploads", "uploads")) == []


def test_no_cluster_grows_beyond_the_largest_size():
    clusters = members_of(index_of(*[RETRIES] * 7), largest=3)

    assert max(map(len, clusters)) == 3


def test_a_text_like_only_one_member_stays_out_of_the_cluster():
    index = index_of(RETRIES, f"{RETRIES} {FONTS}", FONTS)

    assert index.similarity(1, 2) > 0.5
    assert members_of(index, cut=0.5) == [[0, 1]]


@pytest.mark.parametrize("titles", [(), ("",), ("", ""), ("the of", "the of")])
def test_texts_without_keywords_make_no_clusters(titles):
    assert members_of(index_of(*titles)) == []


def test_a_topic_is_three_shared_words_as_they_were_first_spelt():
    index = index_of("Caching flaky uploads twice", "Cached flaky upload")

    assert index.topic([0, 1]) == "Caching, flaky, uploads"


def test_a_word_that_most_texts_use_comes_last_in_a_topic():
    others = [f"project {title}" for title in unrelated(9)]
    index = index_of(*["project " * 20 + "flaky uploads"] * 2, *others)

    assert index.topic([0, 1]) == "Flaky, uploads, project"


def test_a_group_with_no_shared_words_takes_its_first_title_as_its_topic():
    assert index_of(RETRIES, FONTS).topic([1, 0]) == FONTS


def test_the_text_of_an_entry_has_its_heading_only_as_its_title():
    entries, lines = file_of([RETRIES, FONTS], created=date(2026, 1, 1))

    assert text_of(entries[0], lines) == EntryText(RETRIES, prose(0), date(2026, 1, 1))


def test_entries_about_one_thing_are_grouped():
    entries, lines = file_of([RETRIES, *unrelated(FEWEST_ENTRIES - 2), RETRIES])

    assert [group.entries for group in overlapping(entries, lines)] == [(entries[0], entries[-1])]


@pytest.mark.parametrize("label", ["**{}**: ", "**{}:** ", "- {}: ", "### {}\n\n", "**{}**\n"])
def test_the_labels_of_a_template_are_not_words(label):
    bodies = [f"{label.format('Page content')}{prose(n)}\n{label.format('Quelle')}{prose(-n)}" for n in (1, 2, 3)]

    assert SimilarityIndex([EntryText("", body) for body in bodies]).similarity(0, 1) == 0


def test_a_status_is_not_a_word():
    index = SimilarityIndex([EntryText(title, "**Status**: Accepted") for title in (RETRIES, FONTS)])

    assert index.similarity(0, 1) == 0


def test_what_only_two_of_many_entries_set_in_bold_is_their_subject():
    bodies = ["**Flaky uploads**: retry", "**Flaky uploads**: resume", *unrelated(8)]

    assert members_of(SimilarityIndex([EntryText("", body) for body in bodies])) == [[0, 1]]


def test_three_short_tellings_of_one_correction_are_one_cluster_even_with_nothing_beside_them():
    index = index_of(
        "Do not mock the database in tests; use the real test database.",
        "Tests must use the real database, never a mock.",
        "Stop mocking the database in integration tests.",
    )

    assert members_of(index, cut=0.35) == [[0, 1, 2]]


def test_an_entry_that_is_already_a_merge_joins_no_group():
    entries, lines = file_of([f"{RETRIES} (consolidated)", RETRIES, RETRIES, *unrelated(FEWEST_ENTRIES)])

    assert [group.entries for group in overlapping(entries, lines)] == [(entries[1], entries[2])]


def test_a_file_with_too_few_entries_has_no_groups():
    entries, lines = file_of([RETRIES, *unrelated(FEWEST_ENTRIES - 3), RETRIES])

    assert overlapping(entries, lines) == []


@pytest.mark.parametrize("fields", [{"lifecycle": "archived"}, {"lifecycle": "superseded"}, {"hidden": "comment"}])
def test_an_entry_that_is_not_live_joins_no_group(fields):
    entries, lines = file_of([RETRIES, RETRIES, RETRIES, *unrelated(FEWEST_ENTRIES)], **fields)

    assert [group.entries for group in overlapping(entries, lines)] == [(entries[1], entries[2])]
