from itertools import product

import pytest

from fusty.text.globs import is_excluded, is_wholly_excluded, matches, matches_any, rebase


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("*.md", "docs/adr/a.md", True),
        ("adr", "docs/adr/a.md", True),
        ("adr/", "docs/adr/a.md", True),
        ("/adr", "docs/adr/a.md", False),
        ("./docs", "docs/adr/a.md", True),
        ("docs/*.md", "docs/adr/a.md", False),
        ("docs/**/*.md", "docs/adr/old/a.md", True),
        ("docs/**/*.md", "docs/a.md", True),
        ("docs/*", "docs", False),
        ("doc", "docs/a.md", False),
        ("[ab]?.md", "b1.md", True),
        ("README.md", "readme.md", False),
    ],
)
def test_a_pattern_matches_as_in_gitignore(pattern, path, expected):
    assert matches(path, pattern) is expected


def test_a_pattern_that_would_backtrack_for_ever_is_answered():
    path = "/".join(["a"] * 60)
    assert not matches(path, "**/a/" * 30 + "b")
    assert rebase(["**/a/" * 30 + "b"], path) == ("/**/a/b", "/a/b", "/b")


def test_the_mark_means_nothing_outside_a_list_of_exclusions():
    assert matches_any("!a.md", ["b.md", "!a.md"])


@pytest.mark.parametrize(
    ("exclusions", "path", "expected"),
    [
        ([], "a.md", False),
        (["!a.md"], "b.md", False),
        (["docs/*", "!docs/adr"], "docs/adr/a.md", False),
        (["docs/*", "!docs/adr"], "docs/guide/a.md", True),
        (["!docs/adr", "docs/*"], "docs/adr/a.md", True),
        (["\\!a.md"], "!a.md", True),
        (["*.md", "!!a.md"], "!a.md", False),
    ],
)
def test_the_last_exclusion_that_matches_wins(exclusions, path, expected):
    assert is_excluded(path, exclusions) is expected


@pytest.mark.parametrize(
    ("exclusions", "expected"),
    [
        (["docs"], True),
        (["docs/*"], False),
        (["docs", "!docs/adr"], False),
        (["docs", "!keep.md"], False),
        (["docs", "!wiki/adr"], True),
        (["!docs/adr", "docs"], True),
    ],
)
def test_a_folder_is_skipped_only_if_nothing_in_it_could_be_kept(exclusions, expected):
    assert is_wholly_excluded("docs", exclusions) is expected


@pytest.mark.parametrize("folder", ["a", "a/b", "b/b"])
def test_rebased_exclusions_say_the_same_of_every_path(folder):
    patterns = ["a", "/b", "a/*", "a/b", "*/b/a", "**/b/a", "a/**/b", "a/b/b/", "a/!c", "\\!c"]
    paths = ["a", "b", "a/b", "b/a", "b/b/a", "!c"]
    for first, sign, second in product(patterns, ("", "!"), patterns):
        exclusions = [first, sign + second]
        rebased = rebase(exclusions, folder)
        expected = [path for path in paths if is_excluded(f"{folder}/{path}", exclusions)]
        assert [path for path in paths if is_excluded(path, rebased)] == expected, exclusions
