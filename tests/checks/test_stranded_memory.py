"""`stranded-memory`."""

from fusty.agents.claude import project_folder_name
from support.scanned import hits
from support.world import write

MEMORY = {"MEMORY.md": "- [Tabs](tabs.md)\n", "tabs.md": "Use tabs.\n"}


def remember(world, name, files):
    """Give the project of this name a memory, and return the memory's folder."""
    return write(world.home / ".claude/projects" / project_folder_name(world.folder / name) / "memory", files)


def stranded(world):
    return hits(world, "stranded-memory", {"CLAUDE.md": "Be brief.\n"}, former_paths=[world.folder / "old"])


def test_memory_under_a_former_path_is_one_hit_that_knows_where_it_belongs(world):
    remember(world, "old", MEMORY)
    (hit,) = stranded(world)
    assert hit.message == "Claude Code no longer loads 2 memory files from before this project moved."
    assert hit.evidence == f"it was at {world.folder / 'old'}"
    assert hit.subject.destination == remember(world, "app", {})


def test_memory_that_was_copied_to_the_new_path_is_not_stranded(world):
    remember(world, "old", MEMORY)
    remember(world, "app", MEMORY)
    assert stranded(world) == []


def test_an_empty_memory_folder_is_not_stranded(world):
    remember(world, "old", {}).mkdir(parents=True)
    assert stranded(world) == []


def test_another_projects_memory_is_not_stranded(world):
    remember(world, "other", MEMORY)
    assert stranded(world) == []
