"""However the person laid out their TOML, each edit has the same meaning, and their comments stay."""

import tomllib
from pathlib import Path

import pytest

from fusty.errors import UsageError
from fusty.projects.known_names import known_names
from fusty.settings import edit
from fusty.system.locations import Locations

OLD, REMOVED, NEW = Path("/old"), Path("/removed"), Path("/new")
# All of these say the same.
LAYOUTS = {
    "headers": """
        discover = false # mine
        [limits]
        learnings = 9
        [[roots]]
        path = "/notes"
        format = "markdown"
        [projects."/old".limits]
        learnings = 5
        [[projects."/old".roots]]
        path = "docs"
        format = "markdown"
        [projects."/removed"]
        watch = false
    """,
    "inline": """
        projects = { "/old" = { limits = { learnings = 5 }, roots = [DOCS] }, "/removed" = { watch = false } }
        limits = { learnings = 9 }
        roots = [NOTES]
        discover = false # mine
    """,
    "dotted": """
        projects."/old".limits.learnings = 5
        limits.learnings = 9
        projects."/removed".watch = false
        projects."/old".roots = [DOCS]
        roots = [NOTES]
        discover = false # mine
    """,
    "dotted within inline": """
        projects = { "/old".limits.learnings = 5, "/removed".watch = false, "/old".roots = [DOCS] }
        limits.learnings = 9
        roots = [NOTES]
        discover = false # mine
    """,
    "inline under a header": """
        limits = { learnings = 9 }
        roots = [NOTES]
        discover = false # mine
        [projects]
        "/old" = { limits.learnings = 5, roots = [DOCS] }
        "/removed" = { watch = false }
    """,
    "dotted under a header": """
        limits.learnings = 9
        roots = [NOTES]
        discover = false # mine
        [projects]
        "/old".limits.learnings = 5
        "/old".roots = [DOCS]
        "/removed".watch = false
    """,
    "scattered headers": """
        roots = [NOTES]
        discover = false # mine
        [projects."/old".limits]
        learnings = 5
        [projects."/removed"]
        watch = false
        [limits]
        learnings = 9
        [projects."/old"]
        roots = [DOCS]
    """,
}
EDITS = {
    "add": lambda top, at: edit.project_section(top, at, NEW),
    "add a root": lambda top, at: edit.declare_root(edit.project_section(top, at, OLD), "wiki", "markdown"),
    "add a first root": lambda top, at: edit.declare_root(edit.project_section(top, at, REMOVED), "wiki", "markdown"),
    "add a new project's root": lambda top, at: edit.declare_root(edit.project_section(top, at, NEW), "a", "markdown"),
    "add a global root": lambda top, at: edit.declare_root(top, "/wiki", "markdown"),
    "add again": lambda top, at: edit.project_section(top, at, REMOVED).pop("watch", None),
    "take back a remove": lambda top, at: edit.forget_project(top, at, REMOVED),
    "remove": lambda top, at: edit.project_section(top, at, OLD).update(watch=False),
    "remove a root": lambda top, at: edit.forget_root(edit.project_section(top, at, OLD), at, OLD, OLD / "docs"),
    "remove a global root": lambda top, at: edit.forget_root(top, at, at.home, Path("/notes")),
    "set": lambda top, at: edit.set_value(top, ["limits", "decisions"], 7),
    "set in a new table": lambda top, at: edit.set_value(top, ["desktop", "enabled"], False),
    "set a whole table": lambda top, at: edit.set_value(top, ["limits"], {"decisions": 7}),
    "set at the top": lambda top, at: edit.set_value(top, ["desktop_only"], ["secret"]),
    "set for a project": lambda top, at: edit.set_value(edit.project_section(top, at, OLD), ["limits", "decisions"], 7),
    "set by a long key": lambda top, at: edit.set_value(top, ["projects", "/removed", "limits", "decisions"], 7),
}


def lay_out(world, layout):
    text = LAYOUTS[layout].replace("DOCS", '{ path = "docs", format = "markdown" }')
    text = text.replace("NOTES", '{ path = "/notes", format = "markdown" }')
    world.settings("".join(f"{line.strip()}\n" for line in text.strip().splitlines()))


def meaning_after(world, layout, names):
    lay_out(world, layout)
    locations = Locations(world.env)
    for name in names:
        with edit.editing(locations, known_names()) as document:
            EDITS[name](document, locations)
    text = world.settings_file.read_text()
    assert "discover = false # mine\n" in text
    return tomllib.loads(text)


@pytest.mark.parametrize("layout", list(LAYOUTS)[1:])
@pytest.mark.parametrize("name", EDITS)
def test_an_edit_means_the_same_in_every_layout(world, layout, name):
    untouched = meaning_after(world, layout, [])
    assert meaning_after(world, layout, [name]) == meaning_after(world, "headers", [name]) != untouched


@pytest.mark.parametrize("layout", list(LAYOUTS)[1:])
@pytest.mark.parametrize("names", [list(EDITS), list(EDITS)[::-1]], ids=["forwards", "backwards"])
def test_edits_can_follow_one_another(world, layout, names):
    assert meaning_after(world, layout, names) == meaning_after(world, "headers", names)


def test_the_commands_keep_projects_inline(world):
    world.settings("projects = {} # mine\n")
    project = world.project({"notes/a.md": "# A\n"})
    world.run("add", project / "notes", "--as", "markdown")
    world.run("config", "set", "--project", "limits.learnings", "5", cwd=project)
    section = {"roots": [{"path": ".", "format": "markdown"}]}
    assert tomllib.loads(world.settings_file.read_text())["projects"] == {
        str(project / "notes"): section,
        str(project): {"limits": {"learnings": 5}},
    }
    world.run("remove", project)
    (line,) = world.settings_file.read_text().splitlines()
    assert "watch = false" in line
    assert line.endswith("} # mine")


def test_a_result_that_would_mean_something_else_is_refused(world, monkeypatch):
    world.settings("discover = false\n")
    monkeypatch.setattr("tomlkit.dumps", lambda _: '[projects."/new"]\ndiscover = false\n')
    locations = Locations(world.env)
    with pytest.raises(UsageError, match="a header of its own"), edit.editing(locations, known_names()) as document:
        edit.project_section(document, locations, NEW)
    assert world.settings_file.read_text() == "discover = false\n"
