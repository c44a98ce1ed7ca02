"""The settings that decide what Claude Code loads, from the layers that apply to one start."""

import os
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from fusty.agents.builder import ContextBuilder
from fusty.agents.claude.globs import without_braces
from fusty.agents.settings import AgentSettings, parse_json
from fusty.text.globs import matches_whole

USER_SETTINGS = "settings.json"  # in its own folder
SHARED_SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"

_STATE_FILE = ".claude.json"
_AGENTS_MD_PLUGIN = ("cc-plugin-agents-md@builtin", "agents-md@builtin")  # its name, and its former one
_GIT_SECONDS = 10
_TRUE_WORDS = ("1", "true", "yes", "on")


class Mode(StrEnum):
    """Which instruction files load: "Project instructions" in `/config`."""

    EITHER = "claude-md-or-agents-md"
    BOTH = "claude-md-and-agents-md"
    OWN = "claude-md"
    MANAGED = "managed-only"


class _Types(msgspec.Struct, rename="camel"):
    """The types that these settings must have. One wrong value voids its whole file."""

    claude_md_excludes: list[str] = []
    auto_memory_enabled: bool = True
    auto_memory_directory: str = ""


def parse_settings(data: bytes) -> AgentSettings:
    """Parse one of its settings files."""
    return parse_json(data).checked(_Types)


class Settings:
    """The settings of one start. Of the folders above, only the main checkout's local settings apply."""

    def __init__(self, builder: ContextBuilder) -> None:
        start = builder.start
        self._start = start
        self._own_folder = builder.agent.folder(start.locations) if start.locations else None
        self._user_file = self._own_folder and self._own_folder / USER_SETTINGS
        paths = [
            self._user_file,
            start.folder / SHARED_SETTINGS,
            start.folder / LOCAL_SETTINGS,
            start.main_checkout / LOCAL_SETTINGS,
        ]
        # The strongest comes last.
        self._layers = {path: builder.settings(path, parse_settings) for path in dict.fromkeys(paths) if path}
        excludes = tuple(glob for layer in self._layers.values() for glob in layer.strings("claudeMdExcludes"))
        self._excludes = without_braces(excludes)

    def values_of(self, key: str) -> list[tuple[Path, Any]]:
        """Return each file that sets a key, with its value, the strongest first."""
        values = [(path, layer.get(key)) for path, layer in reversed(self._layers.items())]
        return [(path, value) for path, value in values if value is not None]

    def _value(self, *keys: str) -> Any:
        """Return the strongest value under the first of these keys that is set."""
        return next((value for key in keys for _, value in self.values_of(key)), None)

    def is_persons(self, path: Path) -> bool:
        """Whether one of the settings files is the person's own word, and not the repository's."""
        if path == self._user_file:
            return True
        if not path.match(LOCAL_SETTINGS):
            return False
        if self._start.is_in_repository(path):
            return not self._start.is_tracked(path)
        return not local_settings_may_be_tracked(self._start.main_checkout)

    def excludes(self, path: Path) -> bool:
        """Whether `claudeMdExcludes` matches a file. Its globs are matched against absolute paths."""
        return any(matches_whole(str(path), glob) for glob in self._excludes)

    @property
    def keeps_memory(self) -> bool:
        """Whether its automatic memory is on."""
        if str(self._value("env.CLAUDE_CODE_DISABLE_AUTO_MEMORY")).lower() in _TRUE_WORDS:
            return False
        return self._value("autoMemoryEnabled") is not False

    @cached_property
    def mode(self) -> Mode:
        """Which instruction files load. Only the person's user-wide settings can choose, but any can end AGENTS.md."""
        if self._value(*(f"enabledPlugins.{name}" for name in _AGENTS_MD_PLUGIN)) is False:
            return Mode.OWN
        for name in _AGENTS_MD_PLUGIN:
            for path, value in self.values_of(f"pluginConfigs.{name}.options.instructionFiles"):
                if path == self._user_file and value in list(Mode):
                    return Mode(value)
        return Mode.EITHER

    @cached_property
    def allows_external_files(self) -> bool:
        """Whether the person has let this project import from outside the folder of the start.

        That is recorded in a file that changes all the time, so it is opened only for a project that tries to.
        """
        start = self._start
        if not start.locations or not self._own_folder:
            return False
        is_moved = self._own_folder != start.locations.home / ".claude"
        file = start.find((self._own_folder if is_moved else start.locations.home) / _STATE_FILE)
        approved = start.parse(file, _approved_projects) if file else None
        return str(start.main_checkout) in (approved or ())


def local_settings_may_be_tracked(checkout: Path) -> bool:
    """Whether a checkout's local settings may be the repository's word: git tracks them, or cannot say."""
    import subprocess  # slow to import, and few projects move their memory

    path = Path(os.path.realpath(checkout)) / LOCAL_SETTINGS
    if os.path.realpath(path) != str(path) or os.path.lexists(path.parent / ".git"):
        return True  # a link or a submodule leads to them
    if not os.path.lexists(checkout / ".git"):
        return False
    # A repository's own settings could name a program as its file monitor.
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "--", f":(icase,literal){LOCAL_SETTINGS}"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        listed = subprocess.run(
            command, cwd=checkout, env=environment, capture_output=True, timeout=_GIT_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return True
    return bool(listed.stdout)


def _approved_projects(data: bytes) -> frozenset[str]:
    projects = parse_json(data).get("projects")
    if not isinstance(projects, dict):
        return frozenset()
    return frozenset(
        folder
        for folder, state in projects.items()
        if isinstance(state, dict) and state.get("hasClaudeMdExternalIncludesApproved")
    )
