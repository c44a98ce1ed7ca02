"""A remedy's command names the finding's file, and works as it is printed."""

import re
import shlex

import pytest

from support import examples
from support.world import write

LONG = "# Guide\n" + "".join(f"\n## Part {part}\n\n" + f"The part {part} has a table.\n" * 40 for part in range(6))


def command_in(remedy):
    return shlex.split(re.findall(r"`fusty ([^`]+)`", remedy)[-1])


@pytest.mark.parametrize("name", ["too-many-lines", "truncated", "unverified", "orphan", "superseded-design"])
def test_the_command_of_a_remedy_makes_a_change(world, name):
    project = examples.make_reported(world, name)
    finding = world.json("why", name, cwd=project)["findings"][0]
    assert world.json(*command_in(finding["remedy"]), "--dry-run", cwd=project)["changes"]


def test_a_name_is_quoted_for_the_shell_and_a_user_wide_file_is_named_in_full(world):
    write(world.home, {".claude/CLAUDE.md": LONG})
    project = world.project({"-it's mine/CLAUDE.md": LONG})
    world.commit(project)
    findings = world.json("why", "too-many-lines", cwd=project)["findings"]
    named = sorted(command_in(finding["remedy"])[1] for finding in findings)
    assert named == ["./-it's mine/CLAUDE.md", str(world.home / ".claude/CLAUDE.md")]


def test_many_files_share_one_remedy(world):
    project = world.project({f"part{number}/CLAUDE.md": LONG for number in range(4)})
    world.commit(project)
    printed = world.run("check", "--all", cwd=project).stdout
    assert re.findall(r"`fusty split.*`", printed) == ["`fusty split PATH`"]


def test_split_says_why_it_leaves_a_file_and_how_to_name_it(world):
    project = world.project({"CLAUDE.md": LONG})
    assert world.run("split", cwd=project).stderr.endswith("is split when you name it:\n  fusty split CLAUDE.md\n")
    write(project, {"CLAUDE.md": "Be brief.\n"})
    assert "No file here is over a limit" in world.run("split", cwd=project).stderr


def test_split_does_not_ask_for_a_name_that_it_was_given(world):
    project = examples.make_reported(world, "orphan")
    (finding,) = world.json("why", "orphan", cwd=project)["findings"]
    said = world.run("split", f"{finding['root']}/{finding['path']}", cwd=project).stderr
    assert said == "That file has no entries or sections that could move to a side file.\n"
