"""Writing a path's new name on a line."""

import pytest

from fusty.text.claims.renaming import with_new_path


@pytest.mark.parametrize(
    ("label", "old", "new", "new_label"),
    [
        ("docs/a.md", "docs/a.md", "docs/x/b.md", "docs/x/b.md"),
        ("`docs/舊.md`", "../../docs/舊.md", "../../docs/x/b.md", "`docs/x/b.md`"),
        ("all of a.md.", "../docs/a.md", "../docs/x/b.md", "all of b.md."),
        ("a.md", "./a.md", "./x/a.md", "a.md"),
        ("api/a.md", "docs/api/a.md", "docs/web/b.md", "web/b.md"),
        ("docs/a.md", "./a.md", "../b.md", "b.md"),
        ("lib/", "../src/lib/", "../src/core/", "core/"),
        ("docs", "../docs/", "../manual/", "docs"),
        ("data.md", "docs/a.md", "docs/b.md", "data.md"),
    ],
)
def test_a_label_that_spells_the_old_target_follows_it(label, old, new, new_label):
    assert with_new_path(f"See [{label}]({old}#top).", old, new) == f"See [{new_label}]({new}#top)."


@pytest.mark.parametrize("destination", ["(../src/a.py)", "(https://example.com/src/a.py)", "[code]"])
def test_a_label_stays_while_its_target_does(destination):
    link = f"[`src/a.py`]{destination}"
    assert with_new_path(f"{link}, or `src/a.py`", "src/a.py", "a.py") == f"{link}, or `a.py`"


def test_a_label_catches_up_with_a_target_that_was_mended_before():
    assert with_new_path("[`src/a.py`](../lib/a.py)", "src/a.py", "lib/a.py") == "[`lib/a.py`](../lib/a.py)"


def test_an_image_inside_a_link_is_renamed():
    assert with_new_path("[![logo](a.png)](home.md)", "a.png", "b.png") == "[![logo](b.png)](home.md)"
