"""`broken-link` on imports, which start where the agent starts them."""

import pytest

from support.scanned import fields, hits
from support.world import write

NOTES = {"notes/a.md": "Use tabs.\n"}


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({".claude/CLAUDE.md": "@../notes/a.md\n"}, id="written rightly"),
        pytest.param({"CLAUDE.md": "@notes/a.md\n", "web/CLAUDE.md": "@notes/a.md\n"}, id="loaded anyway"),
        pytest.param({"web/AGENTS.md": "See @notes/a.md\n"}, id="for an agent that follows no imports"),
    ],
)
def test_what_is_no_import_from_the_wrong_folder(world, files):
    assert hits(world, "broken-link", NOTES | files) == []


def test_a_user_wide_file_that_is_linked_into_dotfiles_imports_from_there(world):
    write(world.home, {"dotfiles/main.md": "@style.md\n@gone.md\n", "dotfiles/style.md": "Use tabs.\n"})
    (world.home / ".claude").mkdir(exist_ok=True)
    (world.home / ".claude/CLAUDE.md").symlink_to("../dotfiles/main.md")
    found = world.json("why", "broken-link", cwd=world.project({"CLAUDE.md": "Be brief.\n"}))["findings"]
    assert [finding["line"] for finding in found] == [2]


def test_an_import_in_a_linked_file_of_a_project_starts_beside_its_target(world):
    project = world.project({"docs/main.md": "@part.md\n@gone.md\n", "docs/part.md": "Use tabs.\n"})
    (project / "CLAUDE.md").symlink_to("docs/main.md")
    assert fields(hits(world, "broken-link", project), "key") == ["gone.md"]
