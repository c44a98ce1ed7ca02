"""What committed files claim is cached on disk."""

from unittest import mock

from fusty.operations.traces import erase, find_traces
from fusty.system.locations import Locations
from support import samples
from support.scanned import fields, hits
from support.world import write

GUIDE = "Routes are in `src/app.py`.\n\nCall `open_sesame` first.\n" + "\nKeep each change small.\n" * 30


def with_dead_path(world, guide=GUIDE):
    project = world.project()
    world.commit(project, {"CLAUDE.md": guide, "src/app.py": "a\n", "src/db.py": "b\n"})
    (project / "src/app.py").unlink()
    return project


def cached(world):
    return "".join(path.read_text() for path in Locations(world.env).cache.rglob("*.json"))


def test_a_committed_file_is_read_for_claims_only_once(world):
    project = with_dead_path(world)
    first = fields(hits(world, "dead-path", project), "line", "message")
    with mock.patch("fusty.evidence.claims.root_claims.claims_in", side_effect=AssertionError):
        assert fields(hits(world, "dead-path", project), "line", "message") == first
    assert len(first) == 1


def test_an_edit_is_read_afresh_and_is_not_cached(world):
    project = with_dead_path(world)
    hits(world, "dead-path", project)
    write(project, {"CLAUDE.md": f"See `src/draft.py`.\n\n{GUIDE}"})
    assert fields(hits(world, "dead-path", project), "line") == [3]
    assert "draft.py" not in cached(world)


def test_a_credential_is_not_cached(world):
    hits(world, "dead-path", with_dead_path(world, f"{GUIDE}\nUse `{samples.TOKEN}`.\n"))
    assert samples.TOKEN_VALUE not in cached(world)


def test_a_purge_reaches_the_cache(world):
    locations = Locations(world.env)
    hits(world, "dead-path", with_dead_path(world))
    assert "open_sesame" in cached(world)
    erase(locations, find_traces(locations, ["open_sesame"], []), ["open_sesame"])
    assert "open_sesame" not in cached(world)
