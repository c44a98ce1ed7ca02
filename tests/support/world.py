"""A throwaway home, and the real `fusty` and git run inside it."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from support import needs

FUSTY = str(Path(sys.executable).with_name("fusty"))


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def tree(folder):
    """Every file's bytes and every folder, for comparing a project before and after."""
    paths = (path for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parts)
    return {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None for path in paths}


def until(condition, what="the condition", patience=60):
    """Wait for a condition to hold, and return its value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return value


class World:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir()
        self.state = self.home / ".local/state/fusty"
        self.settings_file = self.home / ".config/fusty/config.toml"
        self.env = {"HOME": str(self.home), "PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "TZ": "UTC"}

    def project(self, files=(), name="app"):
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        return write(self.folder / name, dict(files))

    def copy(self, case, name="app"):
        """A writable copy of a corpus case."""
        target = shutil.copytree(needs.corpus() / case, self.folder / name, copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(target):
            os.chmod(folder, 0o755)
        return target

    def settings(self, text):
        write(self.settings_file.parent, {self.settings_file.name: text})

    def run(self, *arguments, cwd=None, env=(), expect=0, input=""):
        """Run fusty. `expect` is the exit status, or several, or None for any."""
        done = subprocess.run(
            [FUSTY, *map(str, arguments)],
            cwd=cwd or self.home,
            env=self.env | dict(env),
            input=input,
            capture_output=True,
            text=True,
            errors="surrogateescape",
        )
        assert "Traceback" not in done.stderr, done.stderr
        allowed = (expect,) if isinstance(expect, int) else expect
        assert allowed is None or done.returncode in allowed, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *arguments, expect=(0, 1), **options):
        return json.loads(self.run(*arguments, "--format", "json", expect=expect, **options).stdout)

    def check(self, path, *options, today="2026-12-25"):
        return self.json("check", path, "--today", today, *options)

    def findings(self, path, name=None, *options, today="2026-12-25"):
        found = self.check(path, *options, today=today)["findings"]
        return [finding for finding in found if name in (None, finding["check"])]

    def git(self, folder, *arguments, day=None):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main")
        dated = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00Z") if day else {}
        command = ["git", *identity, *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, env=self.env | dated, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, folder, files=(), day=None):
        """Write the files and commit everything, making the repository if need be."""
        write(folder, dict(files))
        if not (folder / ".git").exists():
            self.git(folder, "init", "-q")
        self.git(folder, "add", "-A")
        self.git(folder, "commit", "-q", "--allow-empty", "-m", "change", day=day)
        return self.git(folder, "rev-parse", "HEAD")
