"""The kinds of hook that agents take. Each edits text, and `install/hooks.py` reads and writes the files."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from fusty.system.files import read_if_there
from fusty.system.locations import shipped
from fusty.text.json_text import JsonText, Place
from fusty.text.patterns import lazy

Json = dict[str, Any]

_OUR_SHIM = lazy(r"/fusty\\?/hook\.sh")
_OUR_COMMAND = lazy(r"/fusty/hook\.sh'? \w+ (?:start|prompt)\b")


class Obstacle(Struct, frozen=True, kw_only=True):
    """Something in an agent's settings that stops or disturbs a hook that is installed."""

    file: Path
    cause: str
    remedy: str
    stops_hook: bool


class Switch(Struct, frozen=True, kw_only=True):
    """A setting that switches all of an agent's hooks off."""

    file: str  # in the agent's own folder
    key: str
    off: bool


class Hook(Struct, frozen=True, kw_only=True):
    """The usual kind: commands in a JSON file, in groups under `hooks.EVENT`. Other kinds override what differs.

    A method that is given the file's text raises ValueError if that is not safe to edit.
    """

    settings_file: str  # in the agent's own folder
    shim_name: str  # the first argument of hook.sh, which decides what it reads and prints
    prompt_event: str = ""  # empty if the agent takes no context at a prompt
    start_event: str = "SessionStart"
    timeout: int = 5  # in the agent's own unit
    allows_comments: bool = False
    switch: Switch | None = None
    project_settings_files: tuple[str, ...] = ()  # where a project may give it other hooks
    is_tested: bool = True  # against the real agent
    shares_program_name: bool = False  # with an unrelated tool, so finding that on the PATH shows nothing
    after_install: str = ""  # what the person must still do
    if_never_fired: str = "Start it in a folder that it trusts."

    def settings(self, text: str) -> Json:
        """Return what the file says."""
        return dict(self._parse(text).values)

    def is_mentioned(self, text: str) -> bool:
        """Whether the file names fusty's shim at all. It need not parse."""
        return _OUR_SHIM.search(text) is not None

    def added_to(self, text: str, shim: Path) -> str:
        """Return the file's text with the hook in it. That is the same text if the hook is there and up to date."""
        document = self._parse(text)
        for key, value in self._required().items():
            document = document.with_default((key,), value)
        for event, command in self._commands(shim).items():
            ours = [place for place in self._our_commands(document) if place[1] == event]
            if not ours:
                document = document.with_default(("hooks",), {}).with_default(("hooks", event), [])
                # It goes last, since an agent may trust hooks by their position.
                document = document.appended(("hooks", event), self._entry(command))
            elif command not in map(document.at, ours):
                document = document.replaced(ours[0], command)
        return document.text

    def removed_from(self, text: str, original: str | None) -> str | None:
        """Return the file's text without the hook, or None if the file can go.

        `original` is what it held before fusty came, if it was there. That is returned if nothing else has changed.
        """
        document = self._parse(text)
        if not any(self._our_commands(document)):
            return text
        while command := next(self._our_commands(document), None):
            document = document.removed(_all_that_holds_only(command[:-1], document))
        try:
            is_as_before = self._substance(document) == self._substance(self._parse(original or ""))
        except ValueError:
            is_as_before = False
        return original if is_as_before else document.text

    def obstacles(self, own_folder: Path) -> Iterator[Obstacle]:
        """Yield what the agent's settings do to its hooks."""
        if self.switch and setting_in(own_folder / self.switch.file, self.switch.key) is self.switch.off:
            yield Obstacle(
                file=own_folder / self.switch.file,
                cause="hooks are switched off",
                remedy=f"Set `{self.switch.key}` to {json.dumps(not self.switch.off)} there, or remove it.",
                stops_hook=True,
            )

    def _required(self) -> Json:
        """Return what the file must say beside its hooks."""
        return {}

    def _entry(self, command: str) -> Json:
        """Return what stands in an event's list to run a command."""
        return {"hooks": [{"type": "command", "command": command, "timeout": self.timeout}]}

    def _commands_in(self, entry: Json) -> Iterator[tuple[Place, object]]:
        """Yield each command of an entry, with its place in that entry."""
        for index, hook in _objects_in(entry.get("hooks")):
            yield ("hooks", index, "command"), hook.get("command")

    def _commands(self, shim: Path) -> dict[str, str]:
        """Return the command for each event. Some agents distrust a hook that changes, so these never may."""
        quoted = "'" + str(shim).replace("'", "'\\''") + "'"
        events = {self.start_event: "start", self.prompt_event: "prompt"}
        # The ending keeps a missing shim from blocking prompts.
        return {
            event: f"{quoted} {self.shim_name} {word} 2>/dev/null || true" for event, word in events.items() if event
        }

    def _our_commands(self, document: JsonText) -> Iterator[Place]:
        """Yield the place of each command of fusty's, passing over anything of another shape."""
        for event, entries in document.values.get("hooks", {}).items():
            for index, entry in _objects_in(entries):
                for place, command in self._commands_in(entry):
                    if _OUR_COMMAND.search(str(command)):
                        yield ("hooks", event, index, *place)

    def _parse(self, text: str) -> JsonText:
        try:
            document = JsonText(text, allow_comments=self.allows_comments)
        except (ValueError, RecursionError) as error:
            form = "JSON" if self.allows_comments else "JSON with no comments"
            raise ValueError(f"fusty cannot read this as {form}: {error}") from None
        hooks = document.values.get("hooks", {})
        events = (self.start_event, self.prompt_event)
        if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in events):
            raise ValueError("`hooks` is not a table of lists")
        return document

    def _substance(self, document: JsonText) -> tuple[Json, list[str]]:
        """Return all of a file that matters to the person: its comments, and its values but for empty events."""
        events = {event: entries for event, entries in document.values.get("hooks", {}).items() if entries}
        return self._required() | document.values | {"hooks": events}, document.comments


class FlatHook(Hook, frozen=True, kw_only=True):
    """Commands that stand directly under `hooks.EVENT`, in a JSON file that states its version."""

    command_key: str = "command"
    timeout_key: str = "timeout"

    def _required(self) -> Json:
        return {"version": 1}

    def _entry(self, command: str) -> Json:
        return {"type": "command", self.command_key: command, self.timeout_key: self.timeout}

    def _commands_in(self, entry: Json) -> Iterator[tuple[Place, object]]:
        yield (self.command_key,), entry.get(self.command_key)


class PluginHook(Hook, frozen=True, kw_only=True):
    """A JavaScript file of fusty's own that calls the shim: `nudges/plugins/SHIM_NAME.js`, below what all share."""

    if_never_fired: str = "Start it again, since it loads plug-ins only at its start."

    def settings(self, text: str) -> Json:
        return {}

    def added_to(self, text: str, shim: Path) -> str:
        if text.strip() and not self.is_mentioned(text):
            raise ValueError("fusty's plug-in belongs here, and this file is something else")
        parts = (shipped(f"nudges/plugins/{name}.js").read_text("utf-8") for name in ("shared", self.shim_name))
        return "\n".join(parts).replace('"@SHIM@"', json.dumps(str(shim)))

    def removed_from(self, text: str, original: str | None) -> str | None:
        return original if self.is_mentioned(text) else text


def setting_in(file: Path, dotted_key: str) -> Any:
    """Return one value from an agent's TOML or JSON settings, or None if they do not give it."""
    from fusty.agents.settings import parse_json_with_comments, parse_toml

    parse = parse_toml if file.suffix == ".toml" else parse_json_with_comments
    return parse(read_if_there(file) or b"").get(dotted_key)


def _objects_in(array: object) -> list[tuple[int, Json]]:
    """Return the objects in what should be an array of them, each with its index."""
    items = array if isinstance(array, list) else []
    return [(index, item) for index, item in enumerate(items) if isinstance(item, dict)]


def _all_that_holds_only(hook: Place, document: JsonText) -> Place:
    """Return the place of a hook, or of the widest group, event or table that would be empty without it."""
    place = hook
    while len(place) > 1 and (place[-1] == "hooks" or len(document.at(place[:-1])) == 1):
        place = place[:-1]
    return place
