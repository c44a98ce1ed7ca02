"""fusty's entries in each agent's settings file, and its skills. Nothing else in those files is touched."""

import contextlib
import json
import re
import shutil
from pathlib import Path
from typing import Any

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.agents.base import Agent
from fusty.agents.hooks import Hook
from fusty.errors import FustyError
from fusty.install import launch
from fusty.system.files import read_if_there, replace_file
from fusty.system.locations import Locations, shipped
from fusty.text.source import decode_text

Json = dict[str, Any]

_OUR_COMMAND = re.compile(r"/fusty/hook\.sh'? \w+ (?:start|prompt)\b")


class _Entry(Struct, frozen=True):
    """One of fusty's hooks in an agent's settings, with the group that holds it."""

    group: Json
    hook: Json


def agents_with_hooks() -> list[str]:
    """Return the names of the agents that can take fusty's hook."""
    return [name for name, agent in AGENTS.items() if agent.hook]


def agent_choices() -> str:
    """Return their names as a list in words."""
    *others, last = agents_with_hooks()
    return f"{', '.join(others)} or {last}"


def agents_here(locations: Locations) -> list[str]:
    """Return those that can take the hook and have a folder in the home, or a program on the PATH."""
    return [
        name
        for name in agents_with_hooks()
        if AGENTS[name].folder(locations).is_dir() or shutil.which(name, path=locations.environ.get("PATH"))
    ]


class HookInstaller:
    """Installs and removes the hook and the skills for one agent."""

    def __init__(self, agent_name: str, locations: Locations) -> None:
        self.agent: Agent = AGENTS[agent_name]
        assert self.agent.hook is not None
        self.hook: Hook = self.agent.hook
        self.file = self.agent.folder(locations) / self.hook.settings_file
        self._backup = self.file.with_name(f"{self.file.name}.before-fusty")
        self._locations = locations
        self._skills = self.agent.skills_folder(locations)

    def settings(self, file: Path | None = None) -> Json:
        """Return the agent's settings, from its own file or another. Raises FustyError if they are not safe to edit."""
        file = file or self.file
        try:
            return _parse(read_if_there(file) or b"", events=list(self._wanted_entries()))
        except (ValueError, RecursionError) as error:
            remedy = "It was left as it is. Correct it (comments count as a fault), then run `fusty hook install`."
            raise FustyError(f"fusty cannot read this as JSON: {error}", remedy, path=file) from None

    def is_installed(self) -> bool:
        """Whether the hook is in the agent's settings for both events, just as it would be written now."""
        hooks = self.settings().get("hooks", {})
        return all(
            any(entry.hook["command"] == wanted["command"] for entry in _our_entries(hooks.get(event)))
            for event, wanted in self._wanted_entries().items()
        )

    def install(self) -> bool:
        """Add the hook and bring the skills up to date. Returns False if the hook was there already."""
        was_installed = self.is_installed()
        if not was_installed:
            self._add_hook()
        for skill in shipped("nudges/skills").iterdir():
            template = (skill / "SKILL.md").read_text(encoding="utf-8")
            content = template.replace("@FUSTY@", launch.typed(self._locations)).encode()
            path = self._skills / skill.name / "SKILL.md"
            if read_if_there(path) != content:
                replace_file(path, content)
        return not was_installed

    def uninstall(self) -> bool:
        """Remove the hook, and the skills unless another agent still uses them. Returns False if there was no hook."""
        settings = self.settings()
        had_hook = _remove_our_entries(settings.get("hooks", {}))
        if had_hook and not self._put_back_original(settings):
            self._save({key: value for key, value in settings.items() if key != "hooks" or value})
        if not self._shares_skills():
            self._remove_skills()
        return had_hook

    def _wanted_entries(self) -> dict[str, Json]:
        """Return the hook for each event. Some agents distrust a hook that changes, so these never may."""
        shim = "'" + str(self._locations.shim).replace("'", "'\\''") + "'"
        events = {self.hook.start_event: "start", self.hook.prompt_event: "prompt"}
        return {
            event: {
                "type": "command",
                # The ending keeps a missing shim from blocking prompts.
                "command": f"{shim} {self.hook.shim_name} {word} 2>/dev/null || true",
                "timeout": self.hook.timeout,
            }
            for event, word in events.items()
        }

    def _add_hook(self) -> None:
        settings = self.settings()
        for event, wanted in self._wanted_entries().items():
            groups = settings.setdefault("hooks", {}).setdefault(event, [])
            present = _our_entries(groups)
            for entry in present:
                entry.hook["command"] = wanted["command"]
            if not present:
                groups.append({"hooks": [wanted]})  # last, since an agent may trust hooks by their position
        original = read_if_there(self.file)
        if original is not None:
            replace_file(self._backup, original, mode=0o600)
        self._save(settings)

    def _save(self, settings: Json) -> None:
        """Write the settings, indented as the file was."""
        old = decode_text(read_if_there(self.file) or b"")
        indented = re.search(r"^([ \t]+)\S", old, re.MULTILINE)
        text = json.dumps(settings, indent=indented[1] if indented else "  ", ensure_ascii=False) + "\n"
        replace_file(self.file, text.encode("utf-8", "backslashreplace"))

    def _put_back_original(self, settings: Json) -> bool:
        """Give the file the bytes that it had before fusty came, if nothing else has changed since."""
        try:
            original = self.settings(self._backup)
        except FustyError:
            return False
        if _without_empty_events(original) != _without_empty_events(settings):
            return False
        data = read_if_there(self._backup)
        if data is None:
            self.file.unlink()
        else:
            replace_file(self.file, data)
            self._backup.unlink()
        return True

    def _shares_skills(self) -> bool:
        """Whether another agent that has the hook reads its skills from the same folder."""
        others = (HookInstaller(name, self._locations) for name in agents_with_hooks() if name != self.agent.name)
        files = (other.file for other in others if other._skills == self._skills)
        return any(_OUR_COMMAND.search(decode_text(read_if_there(file) or b"")) for file in files)

    def _remove_skills(self) -> None:
        for skill in shipped("nudges/skills").iterdir():
            folder = self._skills / skill.name
            (folder / "SKILL.md").unlink(missing_ok=True)
            with contextlib.suppress(OSError):  # unless they are empty, they hold something of the person's
                folder.rmdir()
                self._skills.rmdir()


def _parse(data: bytes, events: list[str]) -> Json:
    """Parse settings strictly, since a byte that was only guessed at would be saved changed."""
    is_blank = not decode_text(data).strip()
    settings = {} if is_blank else json.loads(data, object_pairs_hook=_refuse_repeated_keys)
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in events):
        raise ValueError("`hooks` is not a table of lists")
    return dict(settings)


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> Json:
    """Return a JSON object, unless writing it back would drop one of two values."""
    table = dict(pairs)
    if len(table) < len(pairs):
        raise ValueError("a key appears twice")
    return table


def _our_entries(groups: object) -> list[_Entry]:
    """Return fusty's hooks among one event's groups, passing over anything of another shape."""
    entries = []
    for group in groups if isinstance(groups, list) else ():
        hooks = group.get("hooks") if isinstance(group, dict) else None
        for hook in hooks if isinstance(hooks, list) else ():
            if isinstance(hook, dict) and _OUR_COMMAND.search(str(hook.get("command"))):
                entries.append(_Entry(group, hook))
    return entries


def _remove_our_entries(hooks: Json) -> bool:
    """Remove fusty's hooks, and the groups and events that this leaves empty. Returns whether there were any."""
    found = False
    for event, groups in list(hooks.items()):
        for entry in _our_entries(groups):
            found = True
            entry.group["hooks"].remove(entry.hook)
            if not entry.group["hooks"]:
                groups.remove(entry.group)
            if not groups:
                del hooks[event]
    return found


def _without_empty_events(settings: Json) -> Json:
    events = settings.get("hooks", {})
    return settings | {"hooks": {event: groups for event, groups in events.items() if groups}}
