"""Other tools whose own hooks tell the agent what fusty would, and silencing those that allow it."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from fusty.errors import FustyError
from fusty.formats import format_of
from fusty.formats.base import OwnHook
from fusty.install.hooks import HookInstaller, agents_with_hooks
from fusty.model import Root
from fusty.store.state import State
from fusty.system.files import replace_file
from fusty.system.locations import Locations, resolved

_FOLDERS_MADE_TO_SILENCE = 3


class OtherTool(Struct, frozen=True):
    """A tool whose hook speaks about one root."""

    name: str
    root: Root
    checks: tuple[str, ...]  # those of fusty's that say the same
    override: Path | None  # a file which, left blank, silences it


class _Installed(Struct):
    """What the agents' settings run."""

    hooks: str = ""  # as JSON
    plugins: list[str] = []

    def runs(self, hook: OwnHook) -> bool:
        as_plugin = any(name.startswith(hook.plugin_prefix) for name in self.plugins)
        return as_plugin or re.search(hook.command_pattern, self.hooks) is not None


def find(locations: Locations, project: Path, roots: Iterable[Root]) -> Iterator[OtherTool]:
    """Return the tools whose hooks are installed for these roots, and have not been silenced."""
    installed = _installed_for(project, locations)
    for root in roots:
        hook = format_of(root).traits.own_hook
        if hook is None or not installed.runs(hook):
            continue
        override = root.path / hook.silenced_by if hook.silenced_by else None
        is_silenced = override is not None and override.is_file() and not override.read_bytes().strip()
        if not is_silenced:
            yield OtherTool(hook.tool, root, hook.checks, override)


def _installed_for(project: Path, locations: Locations) -> _Installed:
    installed = _Installed()
    for name in agents_with_hooks():
        installer = HookInstaller(name, locations)
        files = [installer.file, *(project / path for path in installer.hook.project_settings_files)]
        for file in filter(Path.is_file, files):
            with contextlib.suppress(FustyError, OSError):
                settings = installer.settings(file)
                installed.hooks += json.dumps(settings.get("hooks", {}))
                installed.plugins += installer.agent.enabled_plugins(settings)
    return installed


def silence(locations: Locations, tool: OtherTool) -> bool:
    """Write a tool's blank override. Returns False if the person has a message of their own there."""
    path = tool.override
    if not path or path.exists() or not resolved(path).is_relative_to(resolved(tool.root.path)):
        return False
    replace_file(path, b"")
    with State(locations) as state:
        state.save_silenced_files([*state.silenced_files(), path])
    return True


def unsilence_all(locations: Locations) -> None:
    """Remove the overrides that fusty wrote and that are still blank, with the folders that it made for them."""
    if not State.path(locations).exists():
        return
    with contextlib.suppress(FustyError), State(locations) as state:
        for path in state.silenced_files():
            with contextlib.suppress(OSError):
                if path.stat().st_size == 0:
                    path.unlink()
                    for folder in path.parents[:_FOLDERS_MADE_TO_SILENCE]:
                        folder.rmdir()
        state.save_silenced_files([])
