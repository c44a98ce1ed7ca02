"""The first release, which is the baseline of the figures that must not get worse."""

import atexit
import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from measure import PYTHON, Unavailable

RELEASE = "f77ce98"
REPOSITORY = Path(__file__).resolve().parents[1]


@cache
def release_command() -> str:
    """Return the release's `fusty`: the one that FUSTY_RELEASE names, or else one installed for this run."""
    if named := os.environ.get("FUSTY_RELEASE"):
        return os.path.abspath(named)
    folder = Path(tempfile.mkdtemp(prefix="fusty-release-"))
    atexit.register(shutil.rmtree, folder)
    source = folder / "source.tar"
    steps = (
        ["git", "-C", REPOSITORY, "archive", "--output", source, RELEASE],
        [PYTHON, "-m", "venv", folder / "venv"],
        [folder / "venv/bin/pip", "install", "--quiet", source],
    )
    for step in steps:
        done = subprocess.run(step, capture_output=True, text=True)
        if done.returncode:
            raise Unavailable(
                f"This benchmark needs {RELEASE}, which is installed from this repository's history and a package "
                f"index. Or set FUSTY_RELEASE to its `fusty` command.\n{done.stderr.strip()}"
            )
    return str(folder / "venv/bin/fusty")
