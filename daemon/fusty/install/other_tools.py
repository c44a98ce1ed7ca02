"""Other tools whose own hooks say what fusty would."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from fusty.errors import FustyError
from fusty.install import hooks
from fusty.model import Root
from fusty.store.state import State
from fusty.system.files import replace_file
from fusty.system.locations import Locations, resolved

_SIGNS = {
    "ctx": (
        r"ctx\S* system check-knowledge",
        "ctx@",
        ("too-many-entries", "too-many-lines", "too-many-sections", "file-too-large"),
    ),
    "aria": (r"session-start-check", "aria-knowledge", ("audit-backlog", "audit-due")),
}


class OtherTool(Struct, frozen=True):
    name: str
    root: Root
    checks: tuple[str, ...]

    @property
    def override(self) -> Path | None:
        """A file which, left blank, silences it."""
        return self.root.path / "hooks/messages/check-knowledge/warning.txt" if self.root.format == "ctx" else None


def find(locations: Locations, project: Path, roots: Iterable[Root]) -> Iterator[OtherTool]:
    files = [hooks.settings_file(locations, agent) for agent in hooks.AGENTS]
    files += [project / name for name in (".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json")]
    commands, plugins = "", list[str]()
    for file in filter(Path.is_file, files):
        with contextlib.suppress(FustyError, OSError, AttributeError):
            settings = hooks.load(file)
            commands += json.dumps(settings.get("hooks", {}))
            plugins += [name for name, enabled in settings.get("enabledPlugins", {}).items() if enabled]
    for root in roots:
        if root.format in _SIGNS:
            command, plugin, checks = _SIGNS[root.format]
            tool = OtherTool("ctx" if root.format == "ctx" else "ARIA", root, checks)
            override = tool.override
            silenced = override and override.is_file() and not override.read_bytes().strip()
            if not silenced and (re.search(command, commands) or any(name.startswith(plugin) for name in plugins)):
                yield tool


def silence(locations: Locations, tool: OtherTool) -> bool:
    """Write its blank override. False if the person has a message of their own there."""
    path = tool.override
    if not path or path.exists() or not resolved(path).is_relative_to(resolved(tool.root.path)):
        return False
    replace_file(path, b"")
    with State(locations) as state:
        state.save_silenced_files([*state.silenced_files(), path])
    return True


def unsilence_all(locations: Locations) -> None:
    if not State.path(locations).exists():
        return
    with contextlib.suppress(FustyError), State(locations) as state:
        for path in state.silenced_files():
            with contextlib.suppress(OSError):
                if not path.stat().st_size:
                    path.unlink()
                    for folder in path.parents[:3]:
                        folder.rmdir()
        state.save_silenced_files([])
