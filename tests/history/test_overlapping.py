"""The history, when another scope or a command gets in between the steps of a refresh."""

import pytest

from fusty.history.contents import Contents
from fusty.history.recorder import Recorder
from fusty.history.store import History
from fusty.history.versions import Cause
from fusty.operations.traces import erase, find_traces
from support import samples
from support.guarded import Guarded

FILE = ".context/LEARNINGS.md"
EMPTIED = {FILE: "# Learnings\n"}
FULL = {FILE: samples.ctx_file(10)}


def only_record(site):
    """Do as much of a refresh as is done when its versions are stored and have not been judged."""
    scan = site.refresher.scan(site.scope).scan
    with History(site.locations) as history:
        Recorder(history, scan, site.refresher.config.settings.backups, site.now).record()


def test_text_that_git_is_putting_in_another_checkout_excuses_no_loss(world):
    other = Guarded(world, samples.ctx(10), "other").commit().commit(EMPTIED).watch()
    site = Guarded(world, samples.ctx(10)).watch()
    other.git("checkout", "-q", "HEAD^")
    only_record(other)
    site.put(EMPTIED)
    assert len(site.alarms()) == 1
    assert other.alarms() == []
    assert len(site.alarms()) == 1


def test_text_that_was_moved_to_another_repository_is_found_there_once_that_is_judged(world):
    other = Guarded(world, samples.ctx(0), "other").commit().watch()
    site = Guarded(world, samples.ctx(10)).watch()
    only_record(other.put(FULL))
    site.put(EMPTIED).alarms()
    other.alarms()
    assert site.alarms() == []


def test_an_alarm_that_is_accepted_during_a_refresh_stays_accepted(world, monkeypatch):
    site = Guarded(world, samples.ctx(10)).watch()
    (alarm,) = site.put(EMPTIED).alarms()
    save_judgement = History.save_judgement

    def accept_first(*arguments):
        monkeypatch.undo()
        site.accept(alarm)
        return save_judgement(*arguments)

    monkeypatch.setattr(History, "save_judgement", accept_first)
    assert site.put({FILE: samples.ctx_file(1)}).alarms() == []


def test_a_first_recording_that_is_cut_short_is_finished_later_with_nothing_taken_for_a_change(world, monkeypatch):
    notes = {f"notes/{number}.md": samples.prose(number, 400) for number in range(200)}
    site = Guarded(world, {".obsidian/app.json": "{}", **notes})
    site.refresher.scan(site.scope)  # the files are now older than the next scan by more than a tick of their clock
    save_version = History.save_version

    def die_near_the_end(history, version):
        if len(history.digests()) == len(notes) - 1:
            raise KeyboardInterrupt
        save_version(history, version)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(History, "save_version", die_near_the_end)
        site.round()
    assert 0 < len(site.versions()) < len(notes) - 1
    versions = site.watch().versions()
    assert {version.path: data.decode() for version, data in versions} == notes
    assert [version.cause for version, _ in versions] == [Cause.FIRST] * len(notes)


def test_a_purge_between_the_reads_of_one_version_does_not_make_it_seem_gone(world, monkeypatch):
    site = Guarded(world, {"CLAUDE.md": "The key is sk-hunter2.\n"}).watch()
    joined = Contents._joined

    def purge_first(*arguments):
        monkeypatch.undo()
        erase(site.locations, find_traces(site.locations, ["sk-hunter2"], []), ["sk-hunter2"])
        return joined(*arguments)

    monkeypatch.setattr(Contents, "_joined", purge_first)
    assert [data for _, data in site.versions()] == [b"The key is [purged].\n"]
