"""Memory as Claude Code saves it: a file each, and a line in the index."""

import os
from datetime import datetime

from fusty.agents.claude import project_folder_name
from support.world import write

TOLD_THREE_TIMES = {
    "no_mocks": "Do not mock the database in tests; use the real test database.",
    "real_db": "Tests must use the real database, never a mock.",
    "mocks_again": "Stop mocking the database in integration tests.",
}


def folder_of(world, project):
    return world.home / ".claude/projects" / project_folder_name(project) / "memory"


def save(folder, name, text, *, kind="feedback", fields="", written=None, indexed=True):
    write(folder, {f"{name}.md": f"---\nname: {name}\ndescription: {text}\ntype: {kind}\n{fields}---\n{text}\n"})
    if written:
        backdate(folder / f"{name}.md", written)
    if indexed:
        with open(folder / "MEMORY.md", "a", encoding="utf-8") as index:
            index.write(f"- [{name}]({name}.md) — {text}\n")


def remember(world, project, texts, **options):
    folder = folder_of(world, project)
    for name, text in texts.items():
        save(folder, name, text, **options)
    return folder


def backdate(file, day):
    noon = datetime.fromisoformat(f"{day}T12:00").timestamp()
    os.utime(file, (noon, noon))
