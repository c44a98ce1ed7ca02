import os

import pytest

from fusty.reading.cache import UNSETTLED, ScanCache, unchanged
from support.world import until


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "a.md"
    path.write_text("one")
    return path


def test_an_edit_that_puts_the_size_and_time_back_is_noticed(file, later_cache):
    cache = later_cache()
    before = file.stat()
    cache.note(str(file), before)
    assert unchanged(cache.stamps)

    def edit():
        file.write_text("two")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        return file.stat().st_ctime_ns != before.st_ctime_ns

    until(edit, "the file system's clock to tick")
    assert not unchanged(cache.stamps)


def test_a_file_that_changed_as_the_scan_began_is_never_taken_as_unchanged(file, cache_at):
    cache = cache_at(file.stat().st_ctime_ns + 1000)
    assert cache.note(str(file), file.stat()) == UNSETTLED
    assert not unchanged(cache.stamps)


def test_a_file_from_the_far_future_is_settled(file, cache_at):
    cache = cache_at(file.stat().st_ctime_ns - 3600 * 10**9)
    cache.note(str(file), file.stat())
    assert unchanged(cache.stamps)


def test_a_glance_depends_only_on_whether_the_file_exists(file):
    cache = ScanCache()
    assert cache.glance(str(file))
    file.write_text("longer")
    assert unchanged(cache.stamps)
    file.unlink()
    assert not unchanged(cache.stamps)


def test_a_missing_file_that_appears_is_a_change(tmp_path):
    cache = ScanCache()
    assert not cache.glance(str(tmp_path / "new.md"))
    assert unchanged(cache.stamps)
    (tmp_path / "new.md").touch()
    assert not unchanged(cache.stamps)


@pytest.mark.parametrize(("stamp", "expected"), [(7, "old"), (8, "new")])
def test_a_result_stands_for_as_long_as_its_stamp(stamp, expected):
    first = ScanCache()
    first.derived("key", 7, lambda: "old")
    assert ScanCache(first.parsed).derived("key", stamp, lambda: "new") == expected


def test_nothing_is_reused_from_an_unsettled_folder():
    cache = ScanCache()
    cache.from_folder("key", UNSETTLED, lambda: "old")
    assert cache.from_folder("key", UNSETTLED, lambda: "new") == "new"


def test_a_value_is_remembered_for_one_scan_only():
    first = ScanCache()
    first.remember("key", ["value"])
    second = ScanCache(first.parsed)
    assert second.recall("key", list) == ["value"]
    assert second.recall("key", dict) is None
    assert ScanCache(second.parsed).recall("key", list) is None
