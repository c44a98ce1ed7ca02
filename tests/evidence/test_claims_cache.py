"""What committed files claim is cached on disk."""

from unittest import mock

from fusty.evidence.claims.root_claims import claims_in
from fusty.operations.traces import erase, find_traces
from fusty.system.locations import Locations
from support import samples
from support.clocked import Clocked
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


def purge(world, text):
    locations = Locations(world.env)
    erase(locations, find_traces(locations, [text], []), [text])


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
    hits(world, "dead-path", with_dead_path(world))
    assert "open_sesame" in cached(world)
    purge(world, "open_sesame")
    assert "open_sesame" not in cached(world)


def test_a_process_that_had_the_purged_text_in_memory_does_not_write_it_back_and_goes_on_caching(world):
    site = Clocked(world, world.add(with_dead_path(world)))
    world.commit(site.project, {"AGENTS.md": GUIDE.replace("open_sesame", "ring_twice")})
    (site.project / "AGENTS.md").unlink()
    site.round()
    assert "open_sesame" in cached(world)
    write(site.project, {"CLAUDE.md": GUIDE.replace("open_sesame", "knock")})
    purge(world, "open_sesame")
    world.git(site.project, "checkout", "AGENTS.md")
    site.round()
    assert "ring_twice" in cached(world)
    assert "open_sesame" not in cached(world)


def test_a_scan_that_had_read_the_text_before_a_purge_does_not_cache_it_afterwards(world):
    def purge_meanwhile(text):
        purge(world, "open_sesame")
        return claims_in(text)

    project = with_dead_path(world)
    with mock.patch("fusty.evidence.claims.root_claims.claims_in", side_effect=purge_meanwhile):
        assert hits(world, "dead-path", project)
    assert "open_sesame" not in cached(world)
