"""Links follow a file into the archive and back."""

from fusty.agents.claude import project_folder_name
from support.world import write

LINKING = "See [it]({0}#why), not `[it](port.md)` or [more](port.mdx).\r\n\r\nOr [this].\r\n\r\n[this]: {0}\r\n"
LINKING += "\r\n```\r\n[it](port.md)\r\n```"


def test_links_to_a_memory_follow_it_to_the_archive_and_back(world):
    project = world.project({"CLAUDE.md": "Be brief.\n"})
    memory = world.home / ".claude/projects" / project_folder_name(project) / "memory"
    index = "- [Port](port.md)\n- [Host](host.md)\n"
    write(memory, {"MEMORY.md": index, "port.md": "# Port\n\nIt is 80.\n", "host.md": LINKING.format("port.md")})

    world.run("archive", "port.md", "--yes", cwd=project)
    assert (memory / "host.md").read_bytes().decode() == LINKING.format("../memory-archive/port.md")
    assert (memory / "MEMORY.md").read_text() == "- [Host](host.md)\n"

    world.run("restore", "../memory-archive/port.md", "--yes", cwd=project)
    assert (memory / "host.md").read_bytes().decode() == LINKING.format("port.md")
    assert "(port.md)" in (memory / "MEMORY.md").read_text()
