"""A settings file with several names is refused, as a knowledge file is, since a new one would have only one."""

import os

import pytest

from support.world import tree, write


@pytest.mark.parametrize(
    ("name", "before", "command"),
    [
        (".config/fusty/config.toml", (), ("config", "set", "discover", "false")),
        (".claude/settings.json", (), ("hook", "install", "claude")),
        (".claude/settings.json", ("hook", "install", "claude"), ("hook", "uninstall", "claude")),
    ],
)
def test_a_hard_linked_settings_file_stays_one_with_its_twin(world, name, before, command):
    file = write(world.home, {name: ""}) / name
    if before:
        world.run(*before)
    twin = world.folder / "twin"
    os.link(file, twin)
    untouched = tree(file.parent)

    assert "hard link" in world.run(*command, expect=1).stderr

    assert file.samefile(twin)
    assert tree(file.parent) == untouched
