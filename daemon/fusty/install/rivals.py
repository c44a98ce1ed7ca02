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
from fusty.system.files import read_if_there
from fusty.system.places import Places

_SIGNS = {
    "ctx": (
        r"ctx\S* system check-knowledge",
        "ctx@",
        ("too-many-entries", "too-many-lines", "too-many-sections", "file-too-large"),
    ),
    "aria": (r"session-start-check", "aria-knowledge", ("audit-backlog", "audit-due")),
}


class Rival(Struct, frozen=True):
    name: str
    root: Root
    checks: tuple[str, ...]

    @property
    def override(self) -> Path | None:
        """A file which, left blank, silences it."""
        return self.root.path / "hooks/messages/check-knowledge/warning.txt" if self.root.format == "ctx" else None


def find(places: Places, project: Path, roots: Iterable[Root]) -> Iterator[Rival]:
    files = [hooks.settings_file(places, agent) for agent in hooks.AGENTS]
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
            rival = Rival("ctx" if root.format == "ctx" else "ARIA", root, checks)
            silenced = (
                rival.override and rival.override.is_file() and not (read_if_there(rival.override) or b"").strip()
            )
            if not silenced and (re.search(command, commands) or any(name.startswith(plugin) for name in plugins)):
                yield rival
