import pytest
import yaml

from support import samples
from support.samples import kb, note

FUSSY = (
    '---\n# a comment\nid: a\ntitle: "Fix issue #12 first"\ntype: component\nmilestone: 3\ntags:\n- x\n-   y\n'
    "importance: 5\n---\ntitle: this line is the body\n"
)


def test_archiving_changes_one_line_moves_nothing_and_restoring_takes_it_out(world):
    project = world.project(kb(**{"backlog/done/a.md": FUSSY}))
    world.run("archive", "a", "--yes", cwd=project)
    assert (project / "backlog/done/a.md").read_text() == FUSSY.replace("5\n---", "5\nlifecycle: archived\n---")
    world.run("restore", "a", "--yes", cwd=project)
    assert (project / "backlog/done/a.md").read_text() == FUSSY


def test_front_matter_is_added_where_there_is_none_and_removed_again(world):
    project = world.project({"docs/adr/0001-a.md": "# A\n", "docs/adr/0002-b.md": "# B\n"})
    world.run("archive", project / "docs/adr/0001-a.md", "--superseded-by", "0002-b", "--yes")
    assert (
        project / "docs/adr/0001-a.md"
    ).read_text() == '---\nlifecycle: superseded\nsuperseded_by: "0002-b.md"\n---\n# A\n'
    assert world.findings(project) == []
    world.run("restore", project / "docs/adr/0001-a.md", "--yes")
    assert (project / "docs/adr/0001-a.md").read_text() == "# A\n"


def test_an_entry_is_found_by_its_id_before_its_file_name_and_keeps_its_path(world):
    project = world.project(kb(**{"alpha.md": note("beta"), "renamed.md": note("alpha", title="Retitled")}))
    world.run("archive", "alpha", "--yes", cwd=project)
    assert (project / "alpha.md").read_text() == note("beta")
    assert "archived" in (project / "renamed.md").read_text()
    assert len(list(project.glob("*.md"))) == 2


def test_an_ambiguous_name_lists_the_choices(world):
    assert (
        "b.md"
        in world.run("archive", "a", "--yes", cwd=world.project(kb(note("a"), **{"b.md": note("a")})), expect=2).stderr
    )


def test_the_word_yes_is_written_so_that_yaml_reads_a_string(world):
    project = world.project(kb(note("a"), note("yes")))
    world.run("archive", "a", "--superseded-by", "yes", "--yes", cwd=project)
    assert next(yaml.safe_load_all((project / "a.md").read_text().partition("\n\n")[0]))["superseded_by"] == "yes"


def test_verify_shows_the_rubric_first_and_a_second_time_changes_no_byte(world):
    settings = "types:\n  component:\n    guidelines: Name the owner.\n    evaluation_rubric: [Has a path]\n"
    project = world.project(kb(settings=settings, **{"a.md": FUSSY}))
    done = world.run("verify", "a", "--yes", "--today", "2026-12-25", cwd=project)
    assert "Name the owner." in done.stderr
    assert "Has a path" in done.stderr
    assert (project / "a.md").read_text() == FUSSY.replace("5\n---", "5\nlast_verified: 2026-12-25\n---")
    assert not world.json("verify", "a", "--yes", "--today", "2026-12-25", cwd=project)["applied"]


def test_front_matter_that_is_never_closed_is_not_edited(world):
    project = world.project(kb(**{"a.md": "---\nid: a\ntype: note\nkey: x---\n"}))
    assert "cannot be edited safely" in world.run("archive", "a", "--yes", cwd=project, expect=1).stderr


def test_a_memory_file_leaves_the_folder_that_its_agent_reads(world):
    project = world.project({".serena/memories/a.md": FUSSY, **samples.ctx()})
    world.run("archive", "a", "--yes", cwd=project)
    assert (project / ".serena/memories-archive/a.md").read_text() == FUSSY
    assert not list((project / ".serena/memories").rglob("*.md"))


LESSON = ".devt/memory/lessons/LES-001-a.md"
DEVT_KEYS = {"id", "title", "doc_type", "status", "retracted_at", "superseded_at", "superseded_by"}


def devt_document(name, status="active"):
    return f"---\nid: {name}\ntitle: Pin {name}\ndoc_type: lesson\nstatus: {status}\n---\nPin it.\n"


def front_matter(path):
    return yaml.safe_load(path.read_text().split("---\n")[1])


@pytest.mark.parametrize(("options", "status"), [((), "rejected"), (("--superseded-by", "LES-002"), "superseded")])
def test_a_devt_document_is_retired_in_place_by_its_status(world, options, status):
    other = {".devt/memory/lessons/LES-002-b.md": devt_document("LES-002")}
    project = world.project({LESSON: devt_document("LES-001")} | other)

    world.run("archive", "LES-001", *options, "--yes", cwd=project)

    assert front_matter(project / LESSON)["status"] == status
    assert front_matter(project / LESSON).keys() <= DEVT_KEYS
    assert [result["title"] for result in world.json("search", "pin", cwd=project)["results"]] == ["Pin LES-002"]
    world.run("restore", "LES-001", "--yes", cwd=project)
    assert (project / LESSON).read_text() == devt_document("LES-001")


def test_a_devt_document_in_the_archive_folder_is_moved_back(world):
    files = {".devt/memory-archive/lessons/LES-001-a.md": devt_document("LES-001")}
    project = world.project(files | {".devt/memory/lessons/LES-002-b.md": devt_document("LES-002")})
    world.run("restore", "LES-001", "--yes", cwd=project)
    assert (project / LESSON).read_text() == devt_document("LES-001")


def test_verifying_a_devt_document_adds_no_key_and_still_counts(world):
    project = world.project({LESSON: devt_document("LES-001")})
    for day in ("2026-01-01", "2026-02-01"):
        world.run("verify", "LES-001", "--yes", "--today", day, cwd=project)

    assert front_matter(project / LESSON).keys() <= DEVT_KEYS
    assert (project / LESSON).read_text().count("last_verified") == 1
    (finding,) = world.json("check", "--today", "2026-12-01", cwd=project, expect=1)["findings"]
    assert finding["check"] == "unverified"
    assert "2026-02-01" in str(finding)


def test_superseding_a_pyrite_entry_says_that_pyrite_still_finds_it(world):
    project = world.project(kb(note("a"), note("b"), note("c")))
    assert "still returns" in world.run("archive", "a", "--superseded-by", "b", "--yes", cwd=project).stderr
    assert "still returns" not in world.run("archive", "c", "--yes", cwd=project).stderr
