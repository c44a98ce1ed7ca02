import pytest

from fusty.evidence.similarity import EntryText
from fusty.evidence.subjects import subjects
from support.samples import prose

OTHERS = [EntryText(prose(("title", n), 3), prose(n)) for n in range(12)]


def found(titles, shared=""):
    texts = [EntryText(title, f"{shared} {prose(title)}") for title in titles]
    return [(subject.name, subject.members) for subject in subjects(texts + OTHERS)]


def test_a_subject_is_named_by_the_phrase_that_its_titles_share():
    titles = ["OpenCode plugins load late", "Testing OpenCode plugins", "Logs of an OpenCode plugin"]

    assert found(titles) == [("OpenCode plugins", [0, 1, 2])]


def test_two_entries_are_no_subject():
    assert found(["OpenCode plugins load late", "Testing OpenCode plugins"]) == []


def test_a_few_entries_need_more_in_common_than_one_word():
    titles = [f"Cache {prose(n, 4)}" for n in range(3)]

    assert found(titles) == []
    assert found(titles, shared="evict expired keys") == [("Cache", [0, 1, 2])]


def test_a_word_that_any_entry_could_use_is_no_subject():
    assert found([f"Fix {prose(n, 2)}" for n in range(8)]) == []


def test_what_the_whole_file_is_about_is_no_subject():
    assert found([f"Acme {prose(n, 2)}" for n in range(20)]) == []


def test_a_script_without_spaces_has_subjects_too():
    assert found(["缓存过期", "清理缓存", "缓存太大"], shared="redis evict") == [("缓存", [0, 1, 2])]


@pytest.mark.parametrize("count", [0, 1, 5])
def test_texts_without_words_have_no_subject(count):
    assert subjects([EntryText("", "")] * count) == []
