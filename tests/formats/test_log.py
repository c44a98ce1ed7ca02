"""What counts as an entry of a log, which files are its own, and how bullets and rows are moved."""

from pathlib import Path

import pytest

from fusty.formats import FORMATS
from fusty.model import Root, Shape
from support.samples import prose

ROOT = Root(Path("/app"), "log", project=Path("/app"), boundary=Path("/app"), file="lessons.md")
HEADER = "| ID | Date | Decision | Why |\n|---|---|---|---|\n"


def entries(text):
    return FORMATS["log"].parse_file(ROOT, "lessons.md", text).entries


def bullets(seed, count):
    return "".join(f"- {prose((seed, number))}\n" for number in range(count))


def under(titles, count):
    return "# Lessons\n\n" + "".join(f"## {title}\n\n{bullets(title, count)}\n" for title in titles)


def fielded(first, second):
    body = f"- **{first}**: a\n- **{second}**: b\n- c\n"
    return "# Lessons\n\n" + "".join(f"## {title}\n{body}\n" for title in ("Locks", "Caches"))


def row(number):
    return f"| D{number} | 2026-04-0{number} | Choice {number} | Reason{number} |\n"


@pytest.mark.parametrize(
    ("text", "count", "shape"),
    [
        (under(["Testing"], 40), 40, Shape.BULLET),
        (under(["Always do", "Build and deploy"], 3), 6, Shape.BULLET),
        (under(["1. Testing", "What we know about the build"], 15), 30, Shape.BULLET),
        (under(["Testing", "Build"], 2), 2, Shape.SECTION),
        (under(["2026-03-01", "2026-03-02"], 20), 2, Shape.SECTION),
        (under(["Lesson 1", "Lesson 2"], 5), 2, Shape.SECTION),
        (under(["The cache must be warmed first", "Use pnpm"], 5), 2, Shape.SECTION),
        (under([f"Locks{letter}" for letter in "abcdefghijkl"], 4), 12, Shape.SECTION),
        (fielded("Mistake", "Rule"), 2, Shape.SECTION),
        (fielded("Fehler", "Regel"), 2, Shape.SECTION),
        ("Lessons\n=======\n\nOne\n---\n\ntext\n\nTwo\n---\n\ntext\n", 2, Shape.SECTION),
        ("## One\n\nText.\n---\n\n## Two\n\nmore text\n---\n", 2, Shape.SECTION),
        (f"{HEADER}| D-xxx | YYYY-MM-DD | What | Why |\n\n## First ones\n\n{HEADER}{row(1)}{row(2)}", 2, Shape.ROW),
        (f"{HEADER}{row(1)}\n{row(2)}", 2, Shape.ROW),
        (f"{HEADER}{row(1)}{row(2)}\n## D1: One\n\ntext\n\n## D2: Two\n\ntext\n", 2, Shape.SECTION),
        ("## Database\n\n| Option | Cost |\n|---|---|\n| a | b |\n| c | d |\n", 1, Shape.SECTION),
        (f"- one\n\n```\n{HEADER}{row(1)}{row(2)}```\n", 1, Shape.BULLET),
    ],
)
def test_entries_are_counted_as_a_person_would(text, count, shape):
    assert [entry.shape for entry in entries(text)] == [shape] * count


def test_a_row_has_its_title_id_date_and_status_from_its_cells():
    (entry,) = entries(f"{HEADER}| **D7** | 2026-04-01 | Use a \\| b | Superseded by D9 |\n")
    assert entry.title == "Use a \\| b"
    assert entry.name == "D7"
    assert str(entry.created) == "2026-04-01"
    assert entry.superseded_by == "D9"


def test_a_row_is_found_archived_with_its_header_and_restored_into_its_own_table(world):
    text = f"# Decisions\n\n## Data\n\n{HEADER}{row(1)}{row(2)}\n## Web\n\n{HEADER}{row(3)}\nAdd rows above.\n"
    project = world.project({"decisions.md": text})
    assert "Choice 2" in world.run("search", "Reason2", cwd=project).stdout
    world.run("archive", "D2", "--superseded-by", "D3", "--yes", cwd=project)
    (archive,) = project.glob("archive/*")
    assert HEADER + row(2) in archive.read_text()
    world.run("restore", "D2", "--yes", cwd=project)
    assert (project / "decisions.md").read_text() == text


def test_a_row_whose_table_is_gone_comes_back_with_its_header(world):
    project = world.project({"decisions.md": f"# Decisions\n\n{HEADER}{row(1)}"})
    world.run("archive", "D1", "--yes", cwd=project)
    (project / "decisions.md").write_text("# Decisions\n")
    world.run("restore", "D1", "--yes", cwd=project)
    assert (project / "decisions.md").read_text() == f"# Decisions\n\n{HEADER}{row(1)}"


def test_a_bullet_is_restored_under_its_own_category(world):
    text = under(["Always do", "Never do"], 4)
    project = world.project({"lessons.md": text})
    world.run("archive", "lessons.md:8", "--yes", cwd=project)
    world.run("restore", prose(("Always do", 3)), "--yes", cwd=project)
    assert (project / "lessons.md").read_text() == text


def test_a_category_moves_whole_and_with_its_heading_to_a_side_file(world):
    project = world.project({"lessons.md": under(["Testing", "Deploys", "Fonts"], 12)})
    world.run("split", "lessons.md", "--yes", cwd=project)
    side_file = next((project / "lessons-topics").iterdir())
    name = side_file.stem.title()
    assert f"## {name}\n\n{bullets(name, 12)}" in side_file.read_text()


@pytest.mark.parametrize(
    ("log", "checked"),
    [
        ("- [Data](lessons/data.md)\n- As [the guide](guides/a.md) says\n", {"lessons/data.md"}),
        ("- [A](guides/a.md)\n- [B](guides/b.md)\n- [C](../guides/c.md)\n", {"guides/a.md", "guides/b.md"}),
        ("- [A](guides/a.md) is wrong\n- two\n- three\n", set()),
        ("", {"lessons/data.md"}),
    ],
)
def test_only_a_logs_own_topic_files_are_checked_and_its_side_files_always(world, log, checked):
    others = ["lessons/data.md", "guides/a.md", "guides/b.md", "../guides/c.md", "lessons-topics/old.md"]
    files = {f"tasks/{path}": "## One\n\nSee [this](gone.md).\n" for path in others}
    project = world.project({"tasks/lessons.md": log} | files)
    assert {finding["path"] for finding in world.findings(project, "broken-link")} == checked | {
        "lessons-topics/old.md"
    }


def test_bullets_restored_together_each_go_under_their_own_category_even_one_that_is_gone(world):
    text = under(["Testing", "Deploys", "Fonts"], 4)
    project = world.project({"lessons.md": text})
    leaving = [("Fonts", 0), ("Testing", 2), ("Deploys", 3), ("Testing", 3), ("Fonts", 1), ("Fonts", 2), ("Fonts", 3)]
    world.run("archive", *map(prose, leaving), "--yes", cwd=project)
    log = project / "lessons.md"
    log.write_text(log.read_text().partition("## Fonts")[0])
    world.run("restore", *map(prose, leaving), "--yes", cwd=project)
    assert log.read_text().rstrip() == text.rstrip()
