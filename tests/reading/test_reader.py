import os
from types import SimpleNamespace

import pytest

from fusty.model import Document, Root, digest_of
from fusty.reading import walk
from fusty.reading.cache import ScanCache, unchanged
from fusty.reading.reader import MAX_FILE_BYTES, Reader, whole_text


def reader_of(project, cache=None, ignored=(), **patterns):
    surroundings = SimpleNamespace(ignored=lambda folder: frozenset(ignored))
    return Reader(Root(project, "notes", project, project, **patterns), cache or ScanCache(), surroundings)


def note(path, text):
    return Document(path=path, role="note")


def faults(reader):
    return [(problem.path, problem.cause) for problem in reader.problems]


def paths_read(reader):
    return [document.path for document in reader.documents(reader.walk(), note)]


def test_a_walk_leaves_out_hidden_ignored_and_other_files(world):
    left_out = ("a.txt", ".a.md", ".hidden/a.md", "node_modules/a.md", "out/a.md", "ignored.md")
    project = world.project(dict.fromkeys(("z.md", "sub/b.md", *left_out), ""))
    reader = reader_of(project, ignored={"out", "ignored.md"})
    assert reader.walk() == ["sub/b.md", "z.md"]
    assert reader.walk(suffixes=(".txt",), deep=False) == ["a.txt"]


def test_a_file_that_can_be_reached_twice_counts_once_under_its_real_name(world, later_cache):
    project = world.project({"real/z.md": ""})
    (project / "a.md").symlink_to("real/z.md")
    (project / "alias").symlink_to("real")
    os.link(project / "real/z.md", project / "second.md")
    first = reader_of(project, later_cache())
    assert paths_read(first) == ["real/z.md"]
    assert faults(first) == []
    assert paths_read(reader_of(project, later_cache(first.cache.parsed))) == ["real/z.md"]


def test_a_link_to_a_folder_above_is_reported_as_a_loop(world):
    project = world.project({"sub/a.md": ""})
    (project / "sub/up").symlink_to("..")
    reader = reader_of(project)
    assert reader.walk() == ["sub/a.md"]
    assert faults(reader) == [("sub/up", "it is a loop of symbolic links")]


def test_too_many_files_are_reported_unless_their_folder_is_excluded(world, monkeypatch):
    monkeypatch.setattr(walk, "MAX_FILES", 3)
    project = world.project(dict.fromkeys(("a.md", "big/b.md", "big/c.md"), ""))
    reader = reader_of(project)
    assert reader.walk() == []
    assert faults(reader) == [(".", "it holds over 100,000 files")]
    assert reader_of(project, exclude=("big",)).walk() == ["a.md"]


def test_new_patterns_apply_to_files_that_have_not_changed(world, later_cache):
    project = world.project(dict.fromkeys(("a.md", "docs/b.md", "docs/c.md"), ""))
    first = reader_of(project, later_cache())
    assert paths_read(first) == ["a.md", "docs/b.md", "docs/c.md"]
    second = reader_of(project, later_cache(first.cache.parsed), include=("docs",), exclude=("*.md", "!c.md", "!a.md"))
    assert paths_read(second) == ["docs/c.md"]


def test_a_document_gets_the_facts_of_its_file(world):
    project = world.project({"a.md": b"one\r\ntwo"})
    os.utime(project / "a.md", (5, 5))
    document = reader_of(project).document("a.md", note)
    assert (document.size, document.lines, document.mtime) == (8, 2, 5)
    assert document.digest == digest_of(b"one\r\ntwo")
    assert document.lf_digest == digest_of(b"one\ntwo")


def test_a_rescan_parses_only_what_changed(world, later_cache):
    project = world.project({"a.md": "a", "b.md": "b"})
    parsed = []

    def parser(path, text):
        parsed.append(text)
        return note(path, text)

    first = reader_of(project, later_cache())
    first.documents(["a.md", "b.md"], parser)
    (project / "b.md").write_text("edited")
    second = reader_of(project, later_cache(first.cache.parsed))
    assert [document.size for document in second.documents(["a.md", "b.md"], parser)] == [1, 6]
    assert parsed == ["a", "b", "edited"]

    (project / "a.md").write_text("edited too")
    assert not unchanged(second.cache.stamps)


def test_a_file_that_had_only_just_changed_is_parsed_again(world, cache_at):
    project = world.project({"a.md": "a"})
    changed_ns = (project / "a.md").stat().st_ctime_ns
    first = reader_of(project, cache_at(changed_ns))
    document = first.parse("a.md", note)
    assert reader_of(project, cache_at(changed_ns, first.cache.parsed)).parse("a.md", note) is not document


def test_a_missing_file_is_no_fault_but_its_arrival_is_a_change(world):
    project = world.project()
    reader = reader_of(project)
    assert reader.read("a.md") is None
    assert faults(reader) == []
    (project / "a.md").touch()
    assert not unchanged(reader.cache.stamps)


def oversize(path):
    path.touch()
    os.truncate(path, MAX_FILE_BYTES + 1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkfifo, "it is not a regular file"),
        (oversize, "it is over 16 MiB"),
        (lambda path: path.write_bytes(b"\0\0\0\x18ftypmp42"), "it is not text"),
        (lambda path: path.symlink_to("gone.md"), "it is a link to nothing"),
        (lambda path: path.symlink_to(path.name), "it is a loop of symbolic links"),
    ],
)
def test_a_file_that_cannot_be_read_is_reported_once(world, make, cause):
    project = world.project()
    make(project / "a.md")
    reader = reader_of(project)
    assert [reader.parse("a.md", whole_text), reader.parse("a.md", whole_text)] == [None, None]
    assert faults(reader) == [("a.md", cause)]


@pytest.mark.parametrize("path", ["file.md", "folder/a.md", "../app-other/a.md"])
def test_nothing_outside_the_boundary_is_read(world, path):
    project = world.project()
    outside = world.project({"a.md": "private"}, name="app-other")
    (project / "file.md").symlink_to(outside / "a.md")
    (project / "folder").symlink_to(outside)
    reader = reader_of(project)
    assert not reader.inside(path)
    assert reader.read(path) is None
    assert faults(reader) == [(path, "it links to a place outside the project")]
