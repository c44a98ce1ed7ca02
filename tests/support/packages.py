"""Building and installing fusty as a user would. These need a package index."""

import shutil
import subprocess
import sys
from pathlib import Path

from support import needs

NETWORK = {
    name: value
    for name, value in needs.ORIGINAL_ENVIRONMENT.items()
    if name.upper().startswith(("PIP_", "UV_", "SSL_CERT", "REQUESTS_CA", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"))
}
UV = str(Path(sys.executable).with_name("uv"))


def checkout(target):
    """A copy of the working tree, without what git ignores."""
    command = ["git", "-c", "safe.directory=*", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(command, cwd=needs.REPOSITORY, text=True).split("\0")[:-1]:
        if (needs.REPOSITORY / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(needs.REPOSITORY / name, target / name)
    return target


def build(world, folder):
    """The checkout, the wheel and the sdist."""
    source = checkout(folder / "source")
    world.commit(source)
    command = [UV, "build", "-q", "--python", sys.executable, "--out-dir", folder / "dist", source]
    subprocess.run(command, env=world.env | NETWORK, check=True)
    return source, next(folder.glob("dist/*.whl")), next(folder.glob("dist/*.tar.gz"))
