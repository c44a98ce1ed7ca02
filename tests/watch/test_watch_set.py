"""Which folders are watched for a scan, and which events in them matter."""

import pytest

from fusty.model import Root
from fusty.reading.cache import ABSENT, ScanCache
from fusty.store import codec
from fusty.watch import watch_set
from fusty.watch.watch_set import WatchedFolder, WatchSet


def scan_that_listed(folders):
    cache = ScanCache()
    cache.listed = {str(folder) for folder in folders}
    return cache


@pytest.mark.parametrize(
    ("path", "is_folder", "matters"),
    [
        ("/app/notes/new.md", False, True),
        ("/app/notes/NEW.MD", False, True),
        ("/app/notes/new-folder", True, True),
        ("/app/notes/build.o", False, False),
        ("/app/notes/.swap.md", False, False),
        ("/app/unlisted.md", False, False),
        ("/app/.fusty.toml", False, True),
        ("/app/.context", True, True),
    ],
)
def test_an_event_matters_only_where_the_scan_looked(path, is_folder, matters):
    watched = WatchSet(stamps={"/app/.fusty.toml": ABSENT}, listed={"/app/notes"}, awaited={"/app/.context"})
    assert watched.is_affected_by(path, is_folder=is_folder) == matters


def test_an_absent_file_is_awaited_from_the_nearest_folder_that_is_there(world):
    project = world.project()
    cache = ScanCache()
    cache.stamps[f"{project}/docs/adr/index.md"] = ABSENT
    watched = watch_set.for_scan(cache, [], world.home)
    assert watched.folders == [WatchedFolder(str(project))]
    assert watched.awaited == {f"{project}/docs", f"{project}/docs/adr"}


def test_the_home_folder_and_those_above_it_are_never_watched(world):
    cache = scan_that_listed([world.home.parent, world.home, world.home / "notes"])
    assert watch_set.for_scan(cache, [], world.home).folders == [WatchedFolder(f"{world.home}/notes")]


def test_a_root_of_many_folders_gets_one_recursive_watch_unless_it_is_a_repository(world):
    project = world.project()
    notes = project / "notes"
    roots = [Root(notes, "notes", project, boundary=project)]
    cache = scan_that_listed(notes / str(number) for number in range(13))
    assert watch_set.for_scan(cache, roots, world.home).folders == [WatchedFolder(str(notes), recursive=True)]
    (notes / ".git").mkdir(parents=True)
    assert len(watch_set.for_scan(cache, roots, world.home).folders) == 13


@pytest.mark.parametrize(
    ("other", "joined"),
    [("scripts", True), ("node_modules", False), (".git", False), ("/".join("a" * 300), False)],
    ids=["scripts", "packages", "repository", "many folders"],
)
def test_skills_share_one_watch_unless_there_is_much_else_among_them(world, other, joined):
    project = world.project({f".claude/skills/{number}/SKILL.md": "" for number in range(9)})
    skills = project / ".claude/skills"
    (skills / "3" / other).mkdir(parents=True)
    cache = scan_that_listed([project, skills, *skills.iterdir()])
    roots = [Root(project, "agent", project, boundary=project)]
    folders = watch_set.for_scan(cache, roots, world.home).folders
    assert (WatchedFolder(str(skills), recursive=True) in folders) == joined
    assert len(folders) == (2 if joined else 11)


def test_a_set_comes_back_whole_from_storage(world):
    project = world.project({"caf\udce9/a.md": ""})
    cache = scan_that_listed([project, project / "caf\udce9"])
    cache.note(str(project), project.stat())
    cache.glance(f"{project}/caf\udce9/a.md")
    cache.stamps[f"{project}/docs/index.md"] = ABSENT
    watched = watch_set.for_scan(cache, [], world.home)
    assert codec.loads(codec.dumps(watched), WatchSet) == watched


def test_with_too_many_folders_the_shallowest_are_watched_and_the_scan_is_polled(world):
    cache = scan_that_listed(["/app/z", *(f"/app/a/{number}" for number in range(300))])
    watched = watch_set.for_scan(cache, [], world.home)
    assert len(watched.folders) == 256
    assert watched.folders[0] == WatchedFolder("/app/z")
    assert watched.polled
