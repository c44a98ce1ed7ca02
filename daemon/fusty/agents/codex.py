"""Codex: one AGENTS.md from each folder on the way down to where it works, under a single limit in bytes."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.agents import hook_rules, skill_rules
from fusty.agents.base import Agent, Memory
from fusty.agents.builder import ContextBuilder
from fusty.agents.context import NEAR_LIMIT, Context, ContextFile, Cut, Kind, LimitSetting, Loaded
from fusty.agents.start import FoundFile, Start

_LIMIT_KEY = "project_doc_max_bytes"
_BY_PREFERENCE = ("AGENTS.override.md", "AGENTS.md")


class _Limit(Struct, frozen=True):
    """How many bytes of a project's instructions Codex reads, and what says so."""

    size: int
    source: str


_DEFAULT_LIMIT = _Limit(32_768, "Codex's default project_doc_max_bytes")


class Codex(Agent):
    """OpenAI's Codex CLI."""

    name = "codex"
    title = "Codex"
    default_folder = ".codex"
    folder_variable = "CODEX_HOME"

    instruction_names = ("AGENTS.md", "AGENTS.override.md")
    skill_folders = (".agents/skills",)
    user_files = _BY_PREFERENCE

    memory = Memory(root_variant="codex-memory", user_folders=("memories",), is_rewritten_by_agent=True)
    skills = skill_rules.CODEX
    hook = hook_rules.CODEX

    def add_user_files(self, builder: ContextBuilder, own_folder: Path) -> None:
        if file := _file_in(builder, own_folder):
            builder.load(file.path, "user-wide instructions")

    def add_project_files(self, builder: ContextBuilder) -> None:
        start = builder.start
        chain = [file for folder in start.folders_from(start.git_top) if (file := _file_in(builder, folder))]
        limit = self._limit(builder)
        for count in range(1, len(chain) + 1):
            builder.add(self._last_of(chain[:count], limit, builder))
        for path in start.nested(*_BY_PREFERENCE):
            builder.offer(path, "when it is started in that folder")

    def _last_of(self, chain: list[FoundFile], limit: _Limit, builder: ContextBuilder) -> ContextFile:
        """Measure the last of a chain of files. It has no cut if the ones above it are the trouble."""
        last = chain[-1]
        above = sum(file.size for file in chain[:-1])
        entry = builder.describe(last, Kind.INSTRUCTIONS, Loaded.START, "project instructions")
        is_over = above + last.size > limit.size
        if above > limit.size:
            return replace(entry, loaded=Loaded.NEVER, why="the files above it use up the limit")
        if not is_over and above >= NEAR_LIMIT * limit.size:
            return entry
        first_lost = 0
        if is_over:
            fitting = (builder.start.parse(last, bytes) or b"")[: limit.size - above]
            first_lost = fitting.count(b"\n") + 1
            entry = replace(entry, characters=len(fitting.decode(errors="ignore")))
        names = " + ".join(builder.name_of(file.path) for file in chain)
        cut = Cut(
            size=above + last.size,
            limit=limit.size,
            unit="bytes",
            first_lost_line=first_lost,
            why=f"{names}; {limit.source}",
            setting=LimitSetting(self._settings_files(builder.start)[-1], _LIMIT_KEY),
        )
        return replace(entry, cut=cut)

    def limited_files(self, context: Context, start: Start) -> list[ContextFile]:
        files = super().limited_files(context, start)
        for folder in sorted({path.parent for path in start.nested(*_BY_PREFERENCE)}):
            builder = self.builder(start.at(folder))
            self.add_project_files(builder)
            files += [file for file in builder.finish().files if file.cut and file.path.parent == folder]
        return files

    def _settings_files(self, start: Start) -> list[Path]:
        """Return its settings files, the one that wins first."""
        personal = [self.folder(start.locations) / "config.toml"] if start.locations else []
        return [start.project / ".codex/config.toml", *personal]

    def _limit(self, builder: ContextBuilder) -> _Limit:
        from fusty.agents.settings import parse_toml

        for path in self._settings_files(builder.start):
            size = builder.settings(path, parse_toml).get(_LIMIT_KEY)
            if isinstance(size, int):
                return _Limit(size, f"{_LIMIT_KEY} in {path}")
        return _DEFAULT_LIMIT


def _file_in(builder: ContextBuilder, folder: Path) -> FoundFile | None:
    """Return the one file that Codex takes from a folder."""
    found = (builder.start.find(folder / name) for name in _BY_PREFERENCE)
    return next(filter(None, found), None)
