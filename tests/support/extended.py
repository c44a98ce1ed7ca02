"""fusty with extra modules imported first, which is all that registering a format, check or agent takes."""

import sys

from support.needs import REPOSITORY
from support.world import write

TOYS = REPOSITORY / "tests/toys"


def extend(world, toys=(), sources=()):
    """Make the world run a fusty that has these toys by name, and these other modules by name and source."""
    folder = write(world.folder / "extra", {f"{name}.py": source for name, source in dict(sources).items()})
    imports = "".join(f"import {name}\n" for name in (*toys, *dict(sources)))
    script = f"#!{sys.executable} -B\nimport sys\nsys.path += {[str(TOYS), str(folder)]}\n{imports}"
    program = write(folder, {"fusty": f"{script}from fusty.cli import main\nmain()\n"}) / "fusty"
    program.chmod(0o755)
    world.program = str(program)
    return world
