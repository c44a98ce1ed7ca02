"""Plain `fusty` and `fusty status`: the current project first."""

import re

from fusty.cli import COMMANDS
from support import samples
from support.world import tree

BROKEN_LINK = {"CLAUDE.md": "Read [this](gone.md).\n"}


def test_the_current_project_comes_first_and_many_others_take_a_few_rows(world):
    for number in range(12):
        world.add(world.project(BROKEN_LINK if number < 8 else {"CLAUDE.md": "Be brief.\n"}, f"other{number}"))
    project = world.watch(samples.ctx(31), "zebra")
    world.daemon()
    rows = world.run(cwd=project / ".context").stdout.splitlines()
    assert rows[0].startswith(f"{project}  added")
    assert "LEARNINGS.md has 31 entries" in rows[2]
    assert rows[4].startswith("12 other projects  8 with something to look at")
    assert sum("/other" in row for row in rows) == 5
    assert rows[-1] == "Next: `fusty review`"
    assert world.run("status", "--all", cwd=project).stdout.count("/other") == 12
    assert len(world.json("status", cwd=project)["projects"]) == 13


def test_a_loss_in_another_project_is_the_next_step_even_so(world):
    wiped = world.watch(samples.ctx(12), "wiped")
    project = world.watch(BROKEN_LINK)
    (wiped / ".context/LEARNINGS.md").write_text("")
    world.once()
    assert world.run(cwd=project).stdout.endswith(f"Next: `fusty restore --lost` in {wiped}\n")


def test_a_finding_with_a_safe_fix_names_what_is_wrong_and_leads_to_fix(world):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "See `src/auth.py`.\n", "src/auth.py": "def sign_in(): ...\n"})
    world.rename(project, {"src/auth.py": "src/login.py"})
    world.watch(project)
    world.daemon()
    printed = world.run(cwd=project).stdout
    assert "CLAUDE.md:1 names src/auth.py, now src/login.py" in printed
    assert printed.endswith("Next: `fusty fix`\n")


def test_a_project_that_is_not_watched_is_checked_and_nothing_is_stored(world):
    project = world.project(BROKEN_LINK | {"src/main.py": ""})
    printed = world.run(cwd=project).stdout
    assert printed.startswith(f"{project}  not watched\n  instructions: 1 file, 1 line\n  notice  CLAUDE.md:1")
    assert "Next: `fusty init`" in printed
    assert not world.state.exists()
    assert tree(project).keys() == {"CLAUDE.md", "src", "src/main.py"}


def test_once_set_up_it_says_how_to_watch_this_project_unless_that_was_declined(world):
    project = world.project(BROKEN_LINK | {"src/main.py": ""})
    world.daemon()
    printed = world.run(cwd=project / "src").stdout
    assert printed.endswith("Next: `fusty review` for what it found. `fusty add ..` watches this project.\n")
    sound = world.project({"CLAUDE.md": "Be brief.\n"}, "sound")
    assert world.run(cwd=sound).stdout.endswith("Next: `fusty add .` watches this project.\n")
    world.add(project, "watch = false\n")
    assert world.run(cwd=project).stdout.endswith("Next: `fusty review`\n")


def test_help_leads_with_the_everyday_commands_and_lists_each_command_once(world):
    listing = world.run("--help").stdout.partition("\nEvery day:\n")[2]
    names = re.findall(r"^  (\w+)  ", listing, re.MULTILINE)
    assert names[:4] == ["init", "status", "fix", "review"]
    assert sorted(names) == sorted(name for section in COMMANDS.values() for name in section)
