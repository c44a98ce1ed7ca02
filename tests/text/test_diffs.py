import difflib

import pytest

from fusty.text.diffs import MOST_FOR_DIFFLIB, unified_hunks

LONG = [f"line {number}" for number in range(MOST_FOR_DIFFLIB + 1)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (list("abab"), list("bbaa")),
        (["a"], ["b"]),
        (LONG, LONG),
        ([], LONG),
        (LONG, []),
        (LONG, ["first", *LONG[:40], "changed", *LONG[41:45], *LONG[50:-1]]),
    ],
    ids=["repeats", "one line", "the same", "made", "emptied", "scattered edits"],
)
@pytest.mark.parametrize("context", [0, 2])
def test_hunks_are_difflibs_for_short_texts_and_for_long_ones_without_repeats(old, new, context):
    expected = list(difflib.unified_diff(old, new, n=context, lineterm=""))[2:]
    assert list(unified_hunks(old, new, context)) == expected
