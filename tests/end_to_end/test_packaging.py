import contextlib
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import needs, packages, samples
from support.world import World, write

pytestmark = pytest.mark.timeout(900)
USER = 4242
EVERY = list(itertools.product(range(3), repeat=3))
# Every pair of a source, a tool and a Python; every triple on demand.
CHOSEN = EVERY if needs.ORIGINAL_ENVIRONMENT.get("FUSTY_LONG") else [case for case in EVERY if sum(case) % 3 == 0]
CASES = [(("wheel", "sdist", "git")[a], ("pip", "pipx", "uv")[b], ("3.11", "3.12", "3.13")[c]) for a, b, c in CHOSEN]
INSTALL = {
    "pip": '"$PYTHON" -m venv ~/.local; ~/.local/bin/pip install -q "$SOURCE"',
    "pipx": '"$UV" tool install -q --python "$PYTHON" pipx; pipx install -q "$SOURCE"',
    "uv": '"$UV" tool install -q --python "$PYTHON" "$SOURCE"',
}
# One command a line, because `sh -e` ignores a failure before `&&`.
SESSION = """
trap 'fusty stop' EXIT
cd ~/app
mkdir ~/.claude
fusty init --yes >&2
~/.local/state/fusty/hook.sh claude prompt </dev/null
fusty why too-many-entries >&2
fusty report -o ~/report.html
fusty demo >~/demo.txt
grep -q 'names src/auth.py, now src/login.py' ~/demo.txt
grep -q 'Knowledge Lost' ~/demo.txt
fusty uninstall --yes
fusty status --format json | grep '"running": false'
test -z "$(ls -A ~/.claude)"
test ! -e ~/.local/state/fusty/hook.sh
"""


@contextlib.contextmanager
def public_folder():
    """A folder that another user can enter, which pytest's own is not."""
    needs.root()
    with tempfile.TemporaryDirectory(prefix="fusty-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture
def public():
    with public_folder() as folder:
        yield folder


@pytest.fixture(scope="session")
def shared():
    """What every install starts from: the three sources, uv, and a cache of downloads. They are the user's."""
    with public_folder() as folder:
        source, wheel, sdist = packages.build(World(folder), folder)
        uv = shutil.copy(packages.UV, folder)
        give_to_user(folder)
        sources = {"wheel": str(wheel), "sdist": str(sdist), "git": f"git+file://{source}"}
        yield SimpleNamespace(sources=sources, uv=uv, cache=folder / "cache")


def give_to_user(folder):
    subprocess.run(["chown", "-R", f"{USER}:{USER}", folder], check=True)


def python_for(world, version, public):
    listed = needs.ORIGINAL_ENVIRONMENT.get("FUSTY_PYTHONS", os.path.realpath(sys.executable)).split(":")
    found = [path for path in listed if f" {version}." in subprocess.check_output([path, "-V"], text=True)]
    needs.require(found, f"needs Python {version}: list it in FUSTY_PYTHONS")
    prefix = Path(os.path.realpath(found[0])).parents[1]
    if closed := [folder for folder in prefix.parents if not folder.stat().st_mode & 0o001]:
        # It lives in a private home. In this test's own namespace, that home is replaced by one that holds only it.
        world.mount("--mkdir", "--bind", prefix, public / "python")
        world.mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", closed[-1])
        world.mount("--mkdir", "--bind", public / "python", prefix)
    return found[0]


@pytest.mark.parametrize(("kind", "tool", "version"), CASES)
def test_it_installs_nudges_and_uninstalls_for_a_user_who_is_not_root(world, public, shared, kind, tool, version):
    shutil.copytree(world.copy("ctx/overgrown"), (home := public / "home") / "app")
    give_to_user(home)
    env = world.env | packages.NETWORK
    env |= {"HOME": str(home), "PATH": f"{home}/.local/bin:/usr/bin:/bin", "UV": shared.uv}
    # pip would spend most of its time compiling modules that are never imported.
    env |= {"PIP_COMPILE": "0"}
    env |= {"PIP_CACHE_DIR": str(shared.cache / "pip"), "UV_CACHE_DIR": str(shared.cache / "uv")}
    env["SOURCE"] = shared.sources[kind]
    env["PYTHON"] = python_for(world, version, public)
    command = [
        "setpriv",
        f"--reuid={USER}",
        f"--regid={USER}",
        "--clear-groups",
        "sh",
        "-ec",
        f"{INSTALL[tool]}\n{SESSION}",
    ]
    done = subprocess.run(world.inside(command, home), cwd=home, env=env, capture_output=True, text=True)
    world.close()
    assert done.returncode == 0, done.stderr
    assert "LEARNINGS.md has 97 entries (recommended: ≤30)." in done.stdout
    assert '"running": false' in done.stdout


UNDER_SYSTEMD = """
await() { for _ in $(seq 1200); do eval "$1" && return; sleep 0.1; done; cat ~/units.log >&2; exit 1; }
main() { systemctl --user show --property=MainPID --value fusty; }
cp -r "$1/app" ~/app && cd ~/app && PATH=$1/venv/bin:$PATH
fusty init --yes
systemctl --user is-enabled fusty
systemctl --user is-active fusty
systemd-analyze --user verify --recursive-errors=no ~/.config/systemd/user/fusty.service
first=$(main)
kill -KILL "$first"
await '[ "$(main)" != 0 ] && [ "$(main)" != "$first" ] && systemctl --user is-active -q fusty'
printf '## [2026-03-01] One more\\n' >>.context/LEARNINGS.md
await '~/.local/state/fusty/hook.sh plain prompt | grep "31 entries"'
fusty doctor | grep 'log out'
HOME=$(mktemp -d) fusty service uninstall
systemctl --user is-active -q fusty
fusty uninstall --yes
test "$(main)" = 0
test ! -e ~/.config/systemd/user/fusty.service
"""


def test_systemd_starts_the_unit_and_restarts_it_after_sigkill(world, public, shared):
    needs.programs("systemctl", "/usr/bin/python3")
    write(public / "app", samples.ctx(30))
    install = f"{packages.UV} venv -q --python /usr/bin/python3 venv"
    install += f" && {packages.UV} pip install -q --link-mode copy -p venv {shared.sources['wheel']}"
    subprocess.run(install, shell=True, cwd=public, env=world.env | packages.NETWORK, check=True)
    command = ["bash", needs.REPOSITORY / "tests/rigs/systemd.sh", "sh", "-ec", UNDER_SYSTEMD, "sh", public]
    done = subprocess.run(
        command, cwd=public, env=world.env | {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "enabled\nactive\n" in done.stdout
    assert "31 entries" in done.stdout
