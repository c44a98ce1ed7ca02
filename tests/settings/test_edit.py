import pytest

from fusty.settings.edit import editing, set_value
from fusty.settings.layers import KnownNames
from fusty.system.locations import Locations
from support.world import write

TEXT = "# café\r\n[limits]\r\nlearnings = {}\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_changing_a_setting_changes_no_other_byte(world, encoding):
    write(world.settings_file.parent, {world.settings_file.name: TEXT.format(10).encode(encoding)})
    with editing(Locations(world.env), KnownNames()) as document:
        set_value(document, ["limits", "learnings"], 20)
    assert world.settings_file.read_bytes() == TEXT.format(20).encode(encoding)
