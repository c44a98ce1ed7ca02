"""A search as a whole process: warm, and with the index to build."""

from collections.abc import Iterator

from measure import FUSTY, PARSE_FLOOR, PYTHON, Figure, sandbox


def figures() -> Iterator[Figure]:
    with sandbox() as box:
        kb, search = box.copy("pyrite/project-kb", "kb"), [FUSTY, "search", "plugin storage"]
        first, floor = box.race(search, [PYTHON, PARSE_FLOOR, kb], cwd=kb, before=box.clear_cache)
        yield Figure("first search, index build included", first, "ms", 4, floor, "parse_floor.py")
        warm, imports = box.race(search, [PYTHON, "-c", "import click, sqlite3"], runs=40, cwd=kb)
        yield Figure("warm search", warm, "ms", 2.5, imports, "import click, sqlite3")
