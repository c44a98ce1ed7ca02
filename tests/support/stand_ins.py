"""Running the real fusty on a system that this machine is not, by changing only what that system would answer."""

import sys
from textwrap import dedent

MACOS = """
    import fusty.system.machine
    fusty.system.machine.IS_MACOS = True
"""
# What macOS does to a launchd job: the protected folder can be seen, and nothing in it can be opened or listed.
KEPT_OUT_OF_DOCUMENTS = """
    import errno, os, sys

    def refuse(event, arguments):
        if event in ("open", "os.scandir", "os.listdir") and not isinstance(arguments[0], int | None):
            if f"{os.path.abspath(os.fsdecode(arguments[0]))}/".startswith(os.path.expanduser("~/Documents/")):
                raise OSError(errno.EPERM, os.strerror(errno.EPERM), os.fsdecode(arguments[0]))

    sys.addaudithook(refuse)
"""


def pretend(world, *preludes):
    """From now on, run these pieces of Python at the start of each of the world's fusty commands."""
    program = world.folder / "pretending-fusty"
    lines = [f"#!{sys.executable}", *map(dedent, preludes), "from fusty.cli import main", "main()"]
    program.write_text("\n".join(lines))
    program.chmod(0o755)
    world.program = str(program)


def program(world, name, script=""):
    """Put a shell script first on the world's PATH. Returns a function that gives the arguments of each run of it."""
    folder = world.folder / "programs"
    folder.mkdir(exist_ok=True)
    log = folder / f"{name}.log"
    log.touch()
    (folder / name).write_text(f"#!/bin/sh\n{{ printf '%s\\0' \"$@\"; printf '\\1'; }} >>'{log}'\n{script}\n")
    (folder / name).chmod(0o755)
    world.env["PATH"] = f"{folder}:{world.env['PATH']}"
    return lambda: [run.split("\0")[:-1] for run in log.read_text().split("\1")[:-1]]
