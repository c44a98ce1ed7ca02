"""fusty's entries in each agent's settings file, and its skills. Nothing else in those files is touched."""

import contextlib
import json
import re
import shutil
from pathlib import Path
from typing import Any

from msgspec import Struct

from fusty.errors import FustyError
from fusty.install import launch
from fusty.system.files import read_if_there, replace_file
from fusty.system.locations import Locations, shipped
from fusty.text.source import decode_text

_OURS = re.compile(r"/fusty/hook\.sh'? \w+ (?:start|prompt)\b")


class Agent(Struct, frozen=True):
    title: str
    file: str
    prompt_event: str
    timeout: int


AGENTS = {
    "claude": Agent("Claude Code", "settings.json", "UserPromptSubmit", 5),
    "codex": Agent("Codex", "hooks.json", "UserPromptSubmit", 5),
    "gemini": Agent("Gemini", "settings.json", "BeforeAgent", 5000),
}


def found(locations: Locations) -> list[str]:
    return [
        name
        for name in AGENTS
        if locations.agents[name].is_dir() or shutil.which(name, path=locations.environ.get("PATH"))
    ]


def settings_file(locations: Locations, agent: str) -> Path:
    return locations.agents[agent] / AGENTS[agent].file


def _backup(file: Path) -> Path:
    return file.with_name(f"{file.name}.before-fusty")


def _entries(locations: Locations, agent: str) -> dict[str, dict[str, Any]]:
    """The guard keeps a missing shim from blocking prompts. Codex distrusts a hook that changes, so this never may."""
    quoted = "'" + str(locations.shim).replace("'", "'\\''") + "'"
    return {
        event: {
            "type": "command",
            "command": f"{quoted} {agent} {word} 2>/dev/null || true",
            "timeout": AGENTS[agent].timeout,
        }
        for event, word in (("SessionStart", "start"), (AGENTS[agent].prompt_event, "prompt"))
    }


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice")
    return table


def load(file: Path) -> dict[str, Any]:
    try:
        text = decode_text(read_if_there(file) or b"")
        settings = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
        hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
        if not isinstance(hooks, dict) or not all(
            isinstance(hooks.get(e, []), list) for e in ("SessionStart", "UserPromptSubmit", "BeforeAgent")
        ):
            raise ValueError("`hooks` is not a table of lists")
    except (ValueError, RecursionError) as error:
        remedy = "It was left as it is. Correct it (comments count as a fault), then run `fusty hook install`."
        raise FustyError(f"fusty cannot read this as JSON: {error}", remedy, path=file) from None
    return dict(settings)


def _own(groups: object) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Each of fusty's hooks, with the group that holds it."""
    return [
        (group, hook)
        for group in (groups if isinstance(groups, list) else ())
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for hook in group["hooks"]
        if isinstance(hook, dict) and _OURS.search(str(hook.get("command")))
    ]


def is_installed(locations: Locations, agent: str) -> bool:
    hooks = load(settings_file(locations, agent)).get("hooks", {})
    return all(
        any(hook["command"] == wanted["command"] for _, hook in _own(hooks.get(event)))
        for event, wanted in _entries(locations, agent).items()
    )


def _save(file: Path, settings: dict[str, Any]) -> None:
    old = decode_text(read_if_there(file) or b"")
    indent = match[1] if (match := re.search(r"^([ \t]+)\S", old, re.MULTILINE)) else "  "
    text = json.dumps(settings, indent=indent, ensure_ascii=False) + "\n"
    replace_file(file, text.encode("utf-8", "backslashreplace"))


def install(locations: Locations, agent: str) -> bool:
    """False if it was all there already."""
    file = settings_file(locations, agent)
    settings, changed = load(file), not is_installed(locations, agent)
    if changed:
        for event, wanted in _entries(locations, agent).items():
            groups = settings.setdefault("hooks", {}).setdefault(event, [])
            for _, hook in (own := _own(groups)):
                hook["command"] = wanted["command"]
            if not own:
                groups.append({"hooks": [wanted]})  # last, since Codex trusts hooks by their position
        if (old := read_if_there(file)) is not None:
            replace_file(_backup(file), old, mode=0o600)
        _save(file, settings)
    for skill in shipped("nudges/skills").iterdir():
        text = (skill / "SKILL.md").read_text(encoding="utf-8").replace("@FUSTY@", launch.typed(locations)).encode()
        if read_if_there(path := _skills(locations, agent) / skill.name / "SKILL.md") != text:
            replace_file(path, text)
    return changed


def uninstall(locations: Locations, agent: str) -> bool:
    file = settings_file(locations, agent)
    settings, changed = load(file), False
    for event, groups in list(settings.get("hooks", {}).items()):
        for group, hook in _own(groups):
            changed = True
            group["hooks"].remove(hook)
            if not group["hooks"]:
                groups.remove(group)
            if not groups:
                del settings["hooks"][event]
    if changed:
        _restore(file, settings)
    sharing = (other for other in AGENTS if other != agent and _skills(locations, other) == _skills(locations, agent))
    if not any(_OURS.search(decode_text(read_if_there(settings_file(locations, other)) or b"")) for other in sharing):
        for skill in shipped("nudges/skills").iterdir():
            folder = _skills(locations, agent) / skill.name
            (folder / "SKILL.md").unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                folder.rmdir()
                folder.parent.rmdir()
    return changed


def _restore(file: Path, settings: dict[str, Any]) -> None:
    """If nothing else has changed since fusty came, the file gets its old bytes back."""

    def essence(table: dict[str, Any]) -> dict[str, Any]:
        return table | {"hooks": {event: groups for event, groups in table.get("hooks", {}).items() if groups}}

    old = read_if_there(_backup(file))
    with contextlib.suppress(FustyError):
        if essence(load(_backup(file))) == essence(settings):
            if old is None:
                file.unlink()
            else:
                replace_file(file, old)
            _backup(file).unlink(missing_ok=True)
            return
    _save(file, {key: value for key, value in settings.items() if key != "hooks" or value})


def _skills(locations: Locations, agent: str) -> Path:
    return (locations.agents["claude"] if agent == "claude" else locations.home / ".agents") / "skills"
