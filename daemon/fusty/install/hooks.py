"""Installing fusty's hook and skills for each agent. Nothing else in the agents' files is touched."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from fusty.agents import AGENTS
from fusty.agents.base import Agent
from fusty.agents.hooks import Hook, Json, Obstacle
from fusty.errors import FustyError
from fusty.install import launch
from fusty.system.files import read_if_there, refuse_hard_link, replace_file
from fusty.system.locations import Locations, shipped
from fusty.text.source import Source, decode_text

UNATTENDED_RUNS = "Set FUSTY_HOOK=off in scripts that run an agent, or a nudge may be spent where nobody reads it."


def agents_with_hooks() -> list[str]:
    """Return the names of the agents that can take fusty's hook."""
    return [name for name, agent in AGENTS.items() if agent.hook]


def agent_choices() -> str:
    """Return their names as a list in words."""
    *others, last = agents_with_hooks()
    return f"{', '.join(others)} or {last}"


def agents_here(locations: Locations) -> list[str]:
    """Return those that can take the hook and have a folder in the home, or a program on the PATH."""
    return [name for name in agents_with_hooks() if HookInstaller(name, locations).agent_is_here()]


class HookInstaller:
    """Installs and removes the hook and the skills for one agent."""

    def __init__(self, agent_name: str, locations: Locations) -> None:
        self.agent: Agent = AGENTS[agent_name]
        assert self.agent.hook is not None
        self.hook: Hook = self.agent.hook
        self._folder = self.agent.folder(locations)
        self.file = self._folder / self.hook.settings_file
        self._backup = self.file.with_name(f"{self.file.name}.before-fusty")
        self._locations = locations
        self._skills = self.agent.skills_folder(locations)

    def agent_is_here(self) -> bool:
        """Whether the agent has a folder in the home, or a program on the PATH."""
        if self._folder.is_dir():
            return True
        program = shutil.which(self.agent.name, path=self._locations.environ.get("PATH"))
        return program is not None and not self.hook.shares_program_name

    def settings(self, file: Path) -> Json:
        """Return the settings in one of the agent's files. Raises FustyError if they are not safe to edit."""
        with _refusing(file):
            return self.hook.settings(_text_of(file) or "")

    def obstacles(self) -> list[Obstacle]:
        """Return what the agent's settings do to its hooks."""
        return list(self.hook.obstacles(self._folder))

    def is_installed(self) -> bool:
        """Whether the hook is in the agent's file, just as it would be written now."""
        with _refusing(self.file):
            text = _text_of(self.file) or ""
            return self.hook.added_to(text, self._locations.shim) == text

    def install(self) -> bool:
        """Add the hook and bring the skills up to date. Returns False if the hook was there already."""
        was_installed = self.is_installed()
        if not was_installed:
            self._add_hook()
        for path, content in self.outdated_skills().items():
            replace_file(path, content)
        return not was_installed

    def outdated_skills(self) -> dict[Path, bytes]:
        """Return the right content of each skill's file that is missing or holds something else."""
        outdated = {}
        for skill in shipped("nudges/skills").iterdir():
            template = (skill / "SKILL.md").read_text(encoding="utf-8")
            content = template.replace("@FUSTY@", launch.typed(self._locations)).encode()
            path = self._skills / skill.name / "SKILL.md"
            if read_if_there(path) != content:
                outdated[path] = content
        return outdated

    def uninstall(self) -> bool:
        """Remove the hook, and the skills unless another agent still uses them. Returns False if there was no hook."""
        had_hook = self._mentions_hook() and self._remove_hook()
        if not self._shares_skills():
            self._remove_skills()
        return had_hook

    def _mentions_hook(self) -> bool:
        return self.hook.is_mentioned(decode_text(read_if_there(self.file) or b""))

    def _add_hook(self) -> None:
        refuse_hard_link(self.file)
        original = read_if_there(self.file)
        if original is not None and not self._mentions_hook():
            replace_file(self._backup, original, mode=0o600)
        self._save(self.hook.added_to(_text_of(self.file) or "", self._locations.shim))

    def _remove_hook(self) -> bool:
        """Take the hook out, and return whether it was there. If nothing else has changed, no trace is left."""
        with _refusing(self._backup):
            original = _text_of(self._backup)
        with _refusing(self.file):
            text = _text_of(self.file) or ""
            remaining = self.hook.removed_from(text, original)
        if remaining == text:
            return False
        refuse_hard_link(self.file)
        if remaining is None:
            self.file.unlink()
            if self.file.parent != self._folder:
                with contextlib.suppress(OSError):  # unless it is empty, it holds something of the person's
                    self.file.parent.rmdir()
        elif remaining == original:
            replace_file(self.file, self._backup.read_bytes())
            self._backup.unlink()
        else:
            self._save(remaining)
        return True

    def _save(self, text: str) -> None:
        """Write the file, in the encoding that it has."""
        source = Source.of(read_if_there(self.file) or b"")
        replace_file(self.file, replace(source, lines=(text,)).encode())

    def _shares_skills(self) -> bool:
        """Whether another agent that has the hook reads its skills from the same folder."""
        others = (HookInstaller(name, self._locations) for name in agents_with_hooks() if name != self.agent.name)
        return any(other._mentions_hook() for other in others if other._skills == self._skills)

    def _remove_skills(self) -> None:
        for skill in shipped("nudges/skills").iterdir():
            folder = self._skills / skill.name
            (folder / "SKILL.md").unlink(missing_ok=True)
            with contextlib.suppress(OSError):  # unless they are empty, they hold something of the person's
                folder.rmdir()
                self._skills.rmdir()
                if self._skills.parent != self._folder:  # a folder that agents share, which `install` may have made
                    self._skills.parent.rmdir()


def _text_of(file: Path) -> str | None:
    """Return a file's text, with its line ends and stray bytes as they are, or None if there is no such file."""
    data = read_if_there(file)
    return None if data is None else "".join(Source.of(data).lines)


@contextlib.contextmanager
def _refusing(file: Path) -> Iterator[None]:
    """Turn a hook's refusal of a file's text into an error that names the file."""
    try:
        yield
    except ValueError as error:
        remedy = "It was left as it is. Correct or move it, then run `fusty hook install` or `fusty hook uninstall`."
        raise FustyError(str(error), remedy, path=file) from None
