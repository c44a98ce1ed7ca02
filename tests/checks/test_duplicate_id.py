"""`duplicate-id`."""

from support.samples import kb, note
from support.scanned import fields, hits


def test_the_first_file_in_path_order_keeps_the_id(world):
    files = kb() | {"c.md": note("api"), "a.md": note("api"), "b.md": note("api")}
    found = hits(world, "duplicate-id", files)
    assert fields(found, "path", "key") == [("b.md", "api"), ("c.md", "api")]
    assert set(fields(found, "message")) == {'Its id "api" is also that of a.md.'}


def test_two_adrs_in_one_folder_may_not_share_a_number(world):
    files = {f"docs/adr/{name}.md": f"# {name}\n\nStatus: accepted\n" for name in ("0001-a", "0001-b", "0002-c")}
    assert fields(hits(world, "duplicate-id", files), "path") == ["0001-b.md"]


def test_a_shared_title_is_no_shared_id(world):
    assert hits(world, "duplicate-id", kb(note("one", title="Same"), note("two", title="Same"))) == []


def test_each_root_has_its_own_ids(world):
    files = {f"{folder}/{name}": text for folder in ("kb", "docs") for name, text in kb(note("api")).items()}
    assert hits(world, "duplicate-id", files) == []
