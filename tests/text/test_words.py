import pytest

from fusty.text.words import Stems, keywords, plural, printable, shorten, slug, stem_set, words


def test_words_are_split_at_punctuation_and_underscores():
    assert words("Größe: max_size=10") == ["größe", "max", "size", "10"]


def test_keywords_leave_out_short_words_numbers_and_stop_words():
    assert keywords("Always pin the DB to 2026, pin it") == ["pin", "pin"]


def test_a_script_without_spaces_is_split_into_pairs():
    assert keywords("日本語 cache") == ["日本", "本語", "cache"]


def test_forms_of_one_word_share_a_stem():
    assert Stems().of("caching the caches") == ["cach", "cach"]
    assert stem_set("Retrying requests") == {"retri", "request"}


@pytest.mark.parametrize(
    ("text", "expected"), [("../Use C++ & Café!", "use-c-café"), ("???", "untitled"), ("a" * 59 + " b", "a" * 59)]
)
def test_a_slug_is_fit_for_a_file_name(text, expected):
    assert slug(text) == expected


@pytest.mark.parametrize(
    ("count", "noun", "expected"), [(1, "entry", "1 entry"), (1200, "entry", "1,200 entries"), (0, "day", "0 days")]
)
def test_a_noun_agrees_with_its_count(count, noun, expected):
    assert plural(count, noun) == expected


@pytest.mark.parametrize(("width", "expected"), [(7, "one two"), (6, "one t…"), (5, "one…")])
def test_text_is_shortened_to_one_line_of_the_width(width, expected):
    assert shorten(" one\n two ", width) == expected


def test_what_could_steer_a_terminal_is_spelt_out():
    assert printable("\x1b[2J\u202e\udce9\n\té\xa0") == "\\x1b[2J\\u202e\\udce9\\n é\xa0"
