"""Repositories in each of git's two formats for refs."""

import os
from pathlib import Path

from support import needs

REF_FORMATS = ("files", "reftable")


def use_reftable_git(world):
    """Put a git that knows reftable first on the PATH, both for the world and for code that runs in the test."""
    program = needs.ORIGINAL_ENVIRONMENT.get("FUSTY_REFTABLE_GIT", "")
    needs.require(os.path.isfile(program), "needs git 2.45 or later: set FUSTY_REFTABLE_GIT to its absolute path")
    folder = world.folder / "reftable-git"
    if not folder.exists():
        folder.mkdir()
        (folder / "git").symlink_to(Path(program))
        world.env["PATH"] = f"{folder}:{world.env['PATH']}"
        os.environ["PATH"] = world.env["PATH"]  # the `world` fixture puts it back


def init(world, folder, ref_format="reftable"):
    """Make a folder a repository that keeps its refs in this format, and return it."""
    if ref_format == "reftable":
        use_reftable_git(world)
        world.git(folder, "init", "-q", "--ref-format=reftable")
    else:
        world.git(folder, "-c", "init.defaultRefFormat=files", "init", "-q")
    return folder
