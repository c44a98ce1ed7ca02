"""`repeated-lesson`."""

import pytest

from support import memories
from support.memories import TOLD_THREE_TIMES, remember
from support.scanned import fields, hits, scan
from support.watched import Watched
from support.world import until, write

NO_TRAILER = (
    "Never add a co-author trailer to commits.",
    "Do not include the co-author trailer in commit messages.",
    "No co-author trailer on any commit, since the history is public.",
)


def found_in(world, texts, **options):
    project = world.project()
    remember(world, project, {f"memory_{letter}": text for letter, text in zip("abc", texts, strict=False)}, **options)
    return hits(world, "repeated-lesson", project)


@pytest.mark.parametrize(
    "texts",
    [
        tuple(TOLD_THREE_TIMES.values()),
        NO_TRAILER,
        ("Run the linter before pushing.", "Always run the linter before you push.", "Run the linter before a push."),
        ("Niemals direkt auf main pushen.", "Nie direkt auf main pushen.", "Bitte niemals direkt auf main pushen."),
    ],
)
def test_one_lesson_in_three_wordings_is_one_finding(world, texts):
    (hit,) = found_in(world, texts)
    assert (hit.value, hit.evidence) == (3, "memory_a.md, memory_b.md, memory_c.md")


@pytest.mark.parametrize(
    "texts",
    [
        NO_TRAILER[:2],
        ("Run migrations before the tests.", "Run migrations in a transaction.", "Run migrations after the deploy."),
        ("Never mock the database.", "Never drop the database.", "Never seed the database."),
        ("Never mock the database in tests.", "Always mock the database in tests.", "Do not mock the test database."),
        ("Use pnpm for installs, never npm.", "Use npm for installs, never pnpm.", "Use pnpm for installs, not npm."),
        ("Always build with Node 18.", "Always build with Node 20.", "Always build with Node 22."),
        ("Commit message conventions.", "Commit message conventions for releases.", "Docs commit message conventions."),
    ],
)
def test_two_tellings_or_three_memories_on_one_subject_are_no_repeated_lesson(world, texts):
    assert found_in(world, texts) == []


def test_facts_about_the_project_are_no_lessons(world):
    assert found_in(world, ["Run the nightly export on the replica."] * 3, kind="project") == []


def test_bullets_that_are_memories_themselves_count(world):
    project = world.project()
    write(memories.folder_of(world, project), {"MEMORY.md": "".join(f"- {text}\n" for text in NO_TRAILER)})
    assert fields(hits(world, "repeated-lesson", project), "evidence") == ["MEMORY.md, MEMORY.md:2, MEMORY.md:3"]


def test_it_takes_three_projects(world):
    projects = [world.project(name=name) for name in ("shop", "blog", "wiki")]
    remember(world, projects[0], {"trailer": NO_TRAILER[0]})
    remember(world, projects[1], {"commits": NO_TRAILER[1]})
    remember(world, projects[2], {"tabs": "Indent with tabs."})
    assert hits(world, "repeated-lesson", projects[0]) == []

    remember(world, projects[2], {"public": NO_TRAILER[2]})

    for project in projects:
        (finding,) = world.findings(project, "repeated-lesson")
        assert "saved in 3 projects" in finding["message"]


def test_projects_that_share_one_folder_through_links_are_one(world):
    shop, *others = (world.project(name=name) for name in ("shop", "blog", "wiki"))
    shared = remember(world, shop, {"trailer": NO_TRAILER[0]})
    for project in others:
        memories.folder_of(world, project).parent.mkdir()
        memories.folder_of(world, project).symlink_to(shared)
    assert hits(world, "repeated-lesson", shop) == []


def test_a_scan_does_not_depend_on_the_unrelated_memory_of_other_projects(world):
    shop, *others = (world.project(name=name) for name in ("shop", "blog", "wiki"))
    remember(world, shop, {"trailer": NO_TRAILER[0]})
    folders = tuple(str(remember(world, project, {"tabs": "Indent with tabs."})) for project in others)
    assert [path for path in scan(world, shop).finder.cache.stamps if path.startswith(folders)] == []


def test_the_daemon_speaks_of_the_third_project_without_its_words_and_stops_when_one_goes(world):
    shop, blog, wiki = (world.project({"CLAUDE.md": "Be brief.\n"}, name) for name in ("shop", "blog", "wiki"))
    remember(world, blog, {"commits": NO_TRAILER[1]})
    elsewhere = remember(world, wiki, {"public": NO_TRAILER[2]})
    remember(world, shop, {"tabs": "Indent with tabs."})
    watched = Watched(world, shop).start()

    remember(world, shop, {"trailer": NO_TRAILER[0]})

    watched.queues("One lesson was saved to memory in 3 projects")
    assert "trailer" not in watched.hears()
    (elsewhere / "public.md").unlink()
    until(lambda: not world.stored("repeated-lesson"))


@pytest.mark.parametrize("removed", ["project", "memory folder"])
def test_a_project_that_is_no_longer_watched_does_not_count(world, removed):
    shop, blog, wiki = (world.project(name=name) for name in ("shop", "blog", "wiki"))
    for project, text in zip((shop, blog, wiki), NO_TRAILER, strict=True):
        remember(world, project, {"trailer": text})
    assert world.findings(shop, "repeated-lesson")

    world.run("remove", wiki if removed == "project" else memories.folder_of(world, wiki))

    assert world.findings(shop, "repeated-lesson") == []


def test_the_audit_lists_it_among_the_repeats_with_the_id_that_promotes_it(world):
    project = world.project({"CLAUDE.md": "# App\n"})
    remember(world, project, TOLD_THREE_TIMES)
    (finding,) = world.findings(project, "repeated-lesson")

    sections = {section["key"]: section["items"] for section in world.json("audit", cwd=project)["sections"]}

    first = sections["repeats"][0]
    assert (first["id"], first["facts"]) == (finding["id"], {"check": "repeated-lesson"})
