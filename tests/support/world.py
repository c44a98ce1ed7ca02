"""A throwaway home, and the real `fusty` and git run inside it."""

import json
import os
import shlex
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


def append(path, text):
    with open(path, "a", encoding="utf-8") as file:
        file.write(text)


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
        self.program = FUSTY
        self.processes = []
        self._holder = None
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

    def mount(self, *arguments):
        """Mount something in a namespace that only this world's processes share."""
        needs.root()
        if not self._holder:
            holder = self.spawn("unshare", "--mount", "sh", "-c", "echo; exec sleep 3600", stdout=subprocess.PIPE)
            holder.stdout.readline()
            self._holder = holder
        subprocess.run(self.inside(["mount", *map(str, arguments)]), check=True)

    def inside(self, command, cwd=None):
        entry = (
            ["nsenter", "--mount", f"--target={self._holder.pid}", "env", "-C", str(cwd or self.home)]
            if self._holder
            else []
        )
        return entry + command

    def seen_inside(self, path):
        return Path(f"/proc/{self._holder.pid}/root{path}") if self._holder else path

    def settings(self, text):
        write(self.settings_file.parent, {self.settings_file.name: text})

    def run(self, *arguments, cwd=None, env=(), expect=0, input=""):
        """Run fusty. `expect` is the exit status, or several, or None for any."""
        done = subprocess.run(
            self.inside([self.program, *map(str, arguments)], cwd),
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
        done = self.run(*arguments, "--format", "json", expect=expect, **options)
        assert done.stdout, f"exit status {done.returncode} and no result: {done.stderr}"
        return json.loads(done.stdout)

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

    def rename(self, folder, renames):
        """Move files within a repository, and commit that. Return the commit."""
        for old, new in renames.items():
            self.git(folder, "mv", old, new)
        return self.commit(folder)

    def once(self, today=None, **options):
        return self.run("daemon", "--once", *(("--today", today) if today else ()), **options)

    def watch(self, files=(), name="app", today=None):
        """A project that fusty watches, after one full round."""
        project = self.project(files, name) if not isinstance(files, Path) else files
        self.add(project)
        self.once(today)
        return project

    def add(self, project, settings=""):
        self.settings_file.parent.mkdir(parents=True, exist_ok=True)
        append(self.settings_file, f"\n[projects.{json.dumps(str(project), ensure_ascii=False)}]\n{settings}")
        return project

    def hook_command(self, agent="claude", event="prompt"):
        return f"{shlex.quote(str(self.state / 'hook.sh'))} {agent} {event} 2>/dev/null || true"

    def hook(self, cwd, agent="claude", event="prompt", env=(), input='{"prompt": "hello"}', shell=("sh",)):
        """Run the hook as an agent would, and return what it printed."""
        command = self.inside([*shell, "-c", self.hook_command(agent, event)], cwd)
        done = subprocess.run(command, cwd=cwd, env=self.env | dict(env), input=input, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def nudge(self, cwd, **options):
        """The text that the model would get at a prompt, or "" if the hook is silent."""
        printed = self.hook(cwd, **options)
        return printed and json.loads(printed)["hookSpecificOutput"]["additionalContext"]

    def queued(self, project=None):
        """What is waiting for a project, or for the global roots, read without claiming it."""
        slot = Path(f"{self.state}/queue/projects{project}/.fusty-slot") if project else self.state / "queue/global"
        try:
            return "".join(path.read_text().partition("\n\n")[0] for path in self.seen_inside(slot).glob("[!.]*"))
        except FileNotFoundError:
            return self.queued(project)

    def stored(self, name=None):
        """The findings that the daemon has stored."""
        return [finding for finding in self.json("status")["findings"] if name in (None, finding["check"])]

    def spawn(self, *command, env=(), **options):
        """Start a process that is killed when the test ends."""
        process = subprocess.Popen(
            self.inside(list(map(str, command)), options.get("cwd")), env=self.env | dict(env), **options
        )
        self.processes.append(process)
        return process

    def daemon(self, env=(), command=None, **options):
        command = command or (self.program, "daemon")
        heartbeat = self.seen_inside(self.state / "heartbeat")
        heartbeat.unlink(missing_ok=True)
        with open(self.folder / "daemon.err", "a") as errors:
            process = self.spawn(*command, env=env, stderr=errors, **options)
        until(lambda: heartbeat.exists() or process.poll() is not None, "the daemon to start")
        assert process.poll() is None, self.log
        return process

    @property
    def log(self):
        return (self.folder / "daemon.err").read_text()

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        self._holder = None
        if (self.state / "daemon.lock").exists():
            self.run("stop", expect=None)
        assert not (self.folder / "daemon.err").exists() or "Traceback" not in self.log, self.log
