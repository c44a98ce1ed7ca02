"""What Claude Code loads, compared with the real one."""

from support.real_agents import NOT_SENT, WHOLE, Layout, compare, long_lines


def test_it_loads_imports_and_cuts_its_memory_index(world):
    memory = "~/.claude/projects/" + "".join(c if c.isalnum() else "-" for c in f"{world.home}/src/app") + "/memory"
    files = {"CLAUDE.md": "@a.md", "a.md": "", "AGENTS.md": "", f"{memory}/MEMORY.md": long_lines(230)}
    assert list(compare(world, "claude", Layout(files)).values()) == [WHOLE, WHOLE, NOT_SENT, 201]
