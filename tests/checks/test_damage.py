"""`malformed` and `unreadable`."""

import os

import pytest

from fusty.model import Level
from support import samples
from support.samples import kb, note
from support.scanned import fields, hits, scan
from support.world import write


def test_a_date_that_could_be_read_two_ways_is_malformed_at_its_line(world):
    found = hits(world, "malformed", kb(note("api", last_verified="03/04/2026")))
    assert fields(found, "path", "line") == [("api.md", 5)]


def test_a_note_with_two_faults_is_one_hit(world):
    found = hits(world, "malformed", kb(note("api", last_verified="03/04/2026", importance="high")))
    assert fields(found, "path") == ["api.md"]


@pytest.mark.parametrize("check", ["malformed", "unreadable"])
def test_sound_and_empty_files_are_neither(world, check):
    assert hits(world, check, kb(note("api", last_verified="3 April 2026")) | {"CLAUDE.md": ""}) == []


def test_a_broken_settings_file_has_its_own_wording(world):
    found = scan(world, samples.ctx() | {".fusty.toml": "limits = ["}).findings
    assert fields(found, "check", "path", "wording_key") == [("malformed", ".fusty.toml", "settings")]


def test_a_pipe_is_unreadable_at_once_and_not_malformed(world):
    project = world.project(kb())
    os.mkfifo(project / "pipe.md")
    assert fields(hits(world, "unreadable", project), "path", "level", "wait_seconds") == [("pipe.md", None, 0)]
    assert hits(world, "malformed", project) == []


def test_a_missing_root_waits_ten_minutes_to_nudge(world):
    found = hits(world, "unreadable", {".fusty.toml": '[[roots]]\npath = "notes"\nformat = "markdown"\n'})
    assert fields(found, "path", "wording_key", "wait_seconds") == [(".", "missing", 600)]


def test_instructions_that_link_outside_the_project_are_only_an_info(world):
    project = world.project()
    (project / "CLAUDE.md").symlink_to(write(world.folder, {"shared.md": "Be brief.\n"}) / "shared.md")
    assert fields(hits(world, "unreadable", project), "path", "level") == [("CLAUDE.md", Level.INFO)]
