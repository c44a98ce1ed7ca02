"""`fusty show`."""

from support import samples

GUIDE = "# App\n\n## Tests\n\nUse yarn.\n\n\tmake e2e\n\n## Style\n\nUse tabs.\n"


def test_it_prints_the_entry_by_its_place_its_title_or_its_id(world):
    project = world.project({"CLAUDE.md": GUIDE.replace("\n", "\r\n").encode("utf-16")})
    entry = world.json("show", "CLAUDE.md:5", cwd=project)["entry"]

    assert (entry["title"], entry["path"], entry["line"]) == ("Tests", "CLAUDE.md", 3)
    assert entry["text"].strip() == "## Tests\n\nUse yarn.\n\n\tmake e2e"
    for name in ("Tests", entry["id"]):
        assert world.run("show", name, cwd=project).stdout == "## Tests\n\nUse yarn.\n\n\tmake e2e\n"
    assert not world.state.exists()


def test_a_range_of_lines_is_printed_exactly(world):
    project = world.project({"CLAUDE.md": GUIDE})
    assert world.run("show", "CLAUDE.md:5-7", cwd=project).stdout == "Use yarn.\n\n\tmake e2e\n"


def test_it_masks_credentials_and_spells_out_what_would_steer_a_terminal(world):
    project = world.project({"CLAUDE.md": f"## Keys\n\nThe token is {samples.TOKEN} \x1b[2J here.\n"})

    for options in ((), ("--format", "json")):
        shown = world.run("show", "Keys", *options, cwd=project).stdout
        assert "The token is" in shown
        assert samples.TOKEN_VALUE not in shown
        assert "\x1b" not in shown


def test_a_file_of_several_entries_lists_them_and_other_files_are_not_shown(world):
    project = world.project({"CLAUDE.md": GUIDE, "main.py": "print()\n"})

    assert "CLAUDE.md:9  Style" in world.run("show", "CLAUDE.md", cwd=project, expect=2).stderr
    assert "no entry here" in world.run("show", "main.py:1", cwd=project, expect=2).stderr
