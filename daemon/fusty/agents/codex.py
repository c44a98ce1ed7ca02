"""Codex: one AGENTS.md from each folder on the way down to where it works, under a single limit in bytes."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from fusty.agents import measuring
from fusty.agents.base import MEMORY_INDEX, SHARED_INSTRUCTIONS, Agent, Memory
from fusty.agents.builder import ContextBuilder, Text
from fusty.agents.context import NEAR_LIMIT, Context, ContextFile, Cut, Kind, LimitSetting, Loaded
from fusty.agents.hooks import Hook, Obstacle, Switch, setting_in
from fusty.agents.settings import AgentSettings, parse_toml
from fusty.agents.skill_folders import Skill
from fusty.agents.skill_text import LONGEST_DESCRIPTION, Fault
from fusty.agents.skills import UNDESCRIBED, UNREAD_HEADER, Base, Listing, Overflow, Place, SkillRules
from fusty.agents.start import FoundFile, Start
from fusty.text.patterns import lazy
from fusty.text.source import decode_text

_BY_PREFERENCE = ("AGENTS.override.md", SHARED_INSTRUCTIONS)
_LIMIT_KEY = "project_doc_max_bytes"
_DEFAULT_LIMIT = 32_768
_SYSTEM_CONFIG = Path("/etc/codex/config.toml")
_PROJECT_CONFIG = ".codex/config.toml"
_MEMORY_FOLDER = "memories"
_SUMMARY = "memory_summary.md"
_SUMMARY_BYTES = 10_000
_NO_IMPLICIT_USE = lazy(r"(?m)^[ \t]+allow_implicit_invocation:[ \t]*false\b")


class _Hook(Hook, frozen=True, kw_only=True):
    """Codex takes hooks from its config.toml too, and complains if both files have some."""

    def obstacles(self, own_folder: Path) -> Iterator[Obstacle]:
        yield from super().obstacles(own_folder)
        config = own_folder / "config.toml"
        hooks = setting_in(config, "hooks")
        # An event is a list. The table `hooks.state` only records which hooks are trusted.
        if isinstance(hooks, dict) and any(isinstance(event, list) and event for event in hooks.values()):
            yield Obstacle(
                file=config,
                cause=f"it has hooks and so has {self.settings_file}, which makes Codex warn at each start",
                remedy=f"All of them still run. To end the warning, move those in config.toml to {self.settings_file}.",
                stops_hook=False,
            )


def _forbids_implicit_use(data: bytes) -> bool:
    return bool(_NO_IMPLICIT_USE.search(data.decode(errors="replace")))


class _Skills(SkillRules, frozen=True, kw_only=True):
    """Codex sends descriptions only if a feature is switched off, and takes a skill's policy from a file beside it."""

    def listing_for(self, start: Start, own_folder: Path | None) -> Listing:
        files = [own_folder / "config.toml"] if own_folder else []
        omits = start.setting(files, parse_toml, "features.omit_skill_descriptions")
        return replace(self.listing, has_descriptions=omits is False)

    def is_manual(self, skill: Skill, start: Start) -> bool:
        folder = skill.file.path.parent
        policy = start.find(folder / "agents/openai.yaml") if "agents" in start.names_in(folder) else None
        return bool(policy and start.parse(policy, _forbids_implicit_use))


class Codex(Agent):
    """OpenAI's Codex CLI."""

    name = "codex"
    title = "Codex"
    default_folder = ".codex"
    folder_variable = "CODEX_HOME"
    prompted_by = ("codex",)

    limit_spans_folders = True
    instruction_names = ("AGENTS.md", "AGENTS.override.md")
    skill_folders = (".agents/skills", ".codex/skills")
    user_files = _BY_PREFERENCE

    memory = Memory(root_variant="codex-memory", user_folders=(_MEMORY_FOLDER,), is_rewritten_by_agent=True)
    skills = _Skills(
        places=(
            Place(Base.UPWARD, ".codex/skills"),
            Place(Base.UPWARD, ".agents/skills"),
            Place(Base.OWN, "skills"),
            Place(Base.HOME, ".agents/skills"),
        ),
        listing=Listing(
            markup=32, longest_description=LONGEST_DESCRIPTION, budget=21_000, overflow=Overflow.REST_DROPPED
        ),
        lost=UNREAD_HEADER
        | UNDESCRIBED
        | {Fault.LINKED, Fault.BYTE_ORDER_MARK, Fault.BROKEN_YAML, Fault.LIST_AS_DESCRIPTION, Fault.LONG_NAME},
        junk=frozenset({Fault.UNQUOTED_HASH}),
        looks_deeper=True,
        looks_in_skills=True,
        keeps_namesakes=True,
    )
    hook = _Hook(
        settings_file="hooks.json",
        shim_name="codex",
        prompt_event="UserPromptSubmit",
        switch=Switch(file="config.toml", key="features.hooks", off=False),
        project_settings_files=(".codex/hooks.json",),
        after_install="Codex runs a hook only once you trust it: open /hooks there.",
        if_never_fired="Open /hooks in Codex and trust it.",
    )

    def read(self, data: bytes) -> Text:
        text = decode_text(data)
        return Text(characters=measuring.length(text) if text.strip() else 0)

    def add_user_files(self, builder: ContextBuilder, own_folder: Path) -> None:
        """Add the first user-wide file that is not blank. It takes nothing from the project's limit."""
        chosen = None
        for file in _files_in(builder.start, own_folder, _BY_PREFERENCE):
            if chosen:
                builder.hide(file.path, by=chosen.path)
            elif builder.text(file).characters:
                chosen = builder.load(file.path, "user-wide instructions")
            else:
                builder.skip(file.path, "it is blank")

    def add_project_files(self, builder: ContextBuilder) -> None:
        start = builder.start
        config = _Config(builder)
        _add_chain(builder, config)
        for folder in _folders_below(start, config):
            if file := _choose(builder, folder, config):
                builder.offer(file.path, "when it is started in that folder")
        builder.skip_other_spellings(start.project, SHARED_INSTRUCTIONS)
        builder.skip_misplaced(start.project / ".codex" / SHARED_INSTRUCTIONS, start.project / SHARED_INSTRUCTIONS)

    def limited_files(self, context: Context, start: Start) -> list[ContextFile]:
        files = super().limited_files(context, start)
        for folder in _folders_below(start, _Config(self.builder(start))):
            builder = self.builder(start.at(folder))
            _add_chain(builder, _Config(builder))
            files += [file for file in builder.finish().files if file.cut and file.path.parent == folder]
        return files

    def add_memory(self, builder: ContextBuilder) -> None:
        if locations := builder.start.locations:
            self.add_memory_index(builder, self.folder(locations) / _MEMORY_FOLDER / MEMORY_INDEX)

    def add_memory_index(self, builder: ContextBuilder, path: Path) -> None:
        """Add the summary beside an index. Codex sends the summary, and leaves the model to open the index."""
        summary = builder.start.find(path.with_name(_SUMMARY))
        if summary is None:
            return
        if not _Config(builder).uses_memory:
            builder.skip(summary.path, "memories are off in its config.toml", Kind.MEMORY)
            return
        entry = builder.describe(summary, Kind.MEMORY, Loaded.START, "the summary of its memory")
        if measured := builder.start.parse(summary, _measure_summary):
            entry = replace(entry, characters=measured.characters, cut=measured.cut)
        builder.add(entry)
        builder.offer(path, "when the model looks something up", Kind.MEMORY)


class _Schema(Struct):
    """The settings that decide what loads. Codex does not start if one of them has the wrong type."""

    project_doc_max_bytes: Annotated[int, Meta(ge=0)] = _DEFAULT_LIMIT
    project_doc_fallback_filenames: list[str] = []
    project_root_markers: list[str] = []
    projects: dict[str, dict[str, object]] = {}


def _parse_config(data: bytes) -> AgentSettings:
    return parse_toml(data).checked(_Schema)


class _Layer(Struct, frozen=True):
    """One config.toml."""

    path: Path
    settings: AgentSettings


def _winner(layers: list[_Layer], key: str) -> _Layer | None:
    """Return the last of some layers to set a key."""
    return next((layer for layer in reversed(layers) if layer.settings.get(key) is not None), None)


class _Limit(Struct, frozen=True):
    """How many bytes of a project's instructions Codex reads, what says so, and where to change that."""

    size: int
    source: str
    setting: LimitSetting


class _Config:
    """What Codex's settings say for one start."""

    def __init__(self, builder: ContextBuilder) -> None:
        self._builder = builder
        self._start = start = builder.start
        self._user_file = builder.agent.folder(start.locations) / "config.toml" if start.locations else None
        self._personal = self._layers_at([_SYSTEM_CONFIG])
        if self._user_file:
            self._personal.append(_Layer(self._user_file, builder.settings(self._user_file, _parse_config)))

    def _layers_at(self, paths: list[Path]) -> list[_Layer]:
        present = [path for path in paths if self._start.find(path)]
        return [_Layer(path, self._builder.settings(path, _parse_config)) for path in present]

    @cached_property
    def folders(self) -> list[Path]:
        """The folders from the project's top down to the start. A project cannot say what marks its own top."""
        key = "project_root_markers"
        layer = _winner(self._personal, key)
        markers = layer.settings.strings(key) if layer else [".git"]
        return self._start.folders_from(self._start.marked_top(self._start.folder, markers))

    def is_trusted(self, folder: Path) -> bool:
        """Whether a folder is trusted. Codex asks at its first start there, and until then a yes is assumed."""
        layer = _winner(self._personal, "projects")
        if layer is None:
            return True
        projects = layer.settings.values["projects"]
        candidates = (folder, self.folders[0], self._start.main_checkout)
        levels = (projects.get(str(candidate), {}).get("trust_level") for candidate in candidates)
        return next(filter(None, levels), None) != "untrusted"

    @cached_property
    def _layers(self) -> list[_Layer]:
        paths = [folder / _PROJECT_CONFIG for folder in self.folders if self.is_trusted(folder)]
        return self._personal + self._layers_at(paths)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names that it looks for in each folder, by preference. It ignores a fallback that is a path."""
        key = "project_doc_fallback_filenames"
        layer = _winner(self._layers, key)
        fallbacks = [name.strip() for name in layer.settings.strings(key) if "/" not in name] if layer else []
        return tuple(dict.fromkeys([*_BY_PREFERENCE, *filter(None, fallbacks)]))

    @cached_property
    def limit(self) -> _Limit:
        """The limit on the project's instructions."""
        nearest = self._user_file or self.folders[0] / _PROJECT_CONFIG
        layer = _winner(self._layers, _LIMIT_KEY)
        if layer is None:
            return _Limit(_DEFAULT_LIMIT, f"Codex's default {_LIMIT_KEY}", LimitSetting(nearest, _LIMIT_KEY))
        setting = LimitSetting(nearest if layer.path == _SYSTEM_CONFIG else layer.path, _LIMIT_KEY)
        return _Limit(layer.settings.get(_LIMIT_KEY), f"{_LIMIT_KEY} in {layer.path}", setting)

    @property
    def uses_memory(self) -> bool:
        """Whether the summary of its memory is sent."""
        return self._switch("features.memories", default=False) and self._switch("memories.use_memories", default=True)

    def _switch(self, key: str, *, default: bool) -> bool:
        layer = _winner(self._layers, key)
        return layer.settings.get(key) is True if layer else default


def _files_in(start: Start, folder: Path, names: tuple[str, ...]) -> list[FoundFile]:
    return [file for name in names if (file := start.find(folder / name))]


def _folders_below(start: Start, config: _Config) -> list[Path]:
    """Return the folders below the start that have instructions for Codex."""
    return sorted({path.parent for path in start.nested(*config.names)})


def _choose(builder: ContextBuilder, folder: Path, config: _Config) -> FoundFile | None:
    """Return the one file that Codex takes from a folder, even if it is blank, and add those that it passes over."""
    files = _files_in(builder.start, folder, config.names)
    if not files:
        return None
    chosen, *others = files
    for other in others:
        if other.real_path == chosen.real_path:
            continue
        if other.path.name in _BY_PREFERENCE:
            builder.hide(other.path, by=chosen.path)
        else:
            builder.skip(other.path, f"it is a fallback, and {builder.name_of(chosen.path)} comes first")
    return chosen


def _add_chain(builder: ContextBuilder, config: _Config) -> None:
    """Add the file of each folder from the project's top down to the start."""
    counted: list[FoundFile] = []
    for folder in config.folders:
        file = _choose(builder, folder, config)
        if file is None:
            continue
        if not config.is_trusted(builder.start.folder):
            builder.skip(file.path, "its config.toml marks this project as untrusted")
        elif config.limit.size == 0:
            builder.skip(file.path, f"{config.limit.source} is 0")
        elif not builder.text(file).characters:
            builder.skip(file.path, "it is blank")
        else:
            counted.append(file)
            builder.add(_last_of(counted, config.limit, builder))


def _last_of(chain: list[FoundFile], limit: _Limit, builder: ContextBuilder) -> ContextFile:
    """Measure the last of a chain of files. It has no cut if the ones above it are the trouble."""
    last = chain[-1]
    total = sum(file.size for file in chain)
    above = total - last.size
    room = limit.size - above
    entry = builder.describe(last, Kind.INSTRUCTIONS, Loaded.START, "project instructions")
    if room <= 0:
        entry = replace(entry, loaded=Loaded.NEVER, why="the files above it use up the limit")
    fits = last.size <= room
    if room < 0 or (fits and above >= NEAR_LIMIT * limit.size):
        return entry
    names = " + ".join(builder.name_of(file.path) for file in chain)
    cut = Cut(size=total, limit=limit.size, unit="bytes", why=f"{names}; {limit.source}", setting=limit.setting)
    if fits:
        return replace(entry, cut=cut)
    data = builder.start.parse(last, bytes)
    if data is None:
        return replace(entry, characters=room, cut=replace(cut, first_lost_line=1))
    characters = measuring.length(data[:room].decode(errors="ignore"))
    return replace(entry, characters=characters, cut=replace(cut, first_lost_line=_first_line_lost(data, room)))


def _first_line_lost(data: bytes, kept: int) -> int:
    """Return the first line that is not whole in a file's first bytes. A line is whole without its line end."""
    last_line = data.rstrip(b"\n").count(b"\n") + 1
    return min(data.count(b"\n", 0, kept + 1) + 1, last_line)


class _Summary(Struct, frozen=True):
    """How much of the summary of its memory is sent."""

    characters: int
    cut: Cut


def _measure_summary(data: bytes) -> _Summary:
    """Measure a summary. Of one that is too long, Codex keeps as much from the end as from the start."""
    body = data.strip()
    cut = Cut(size=len(body), limit=_SUMMARY_BYTES, unit="bytes", why="the middle is cut out")
    if len(body) > _SUMMARY_BYTES:
        half = _SUMMARY_BYTES // 2
        blank_start = len(data) - len(data.lstrip())
        cut = replace(cut, first_lost_line=_first_line_lost(data, blank_start + half))
        body = body[:half] + body[-half:]
    return _Summary(measuring.length(body.decode(errors="ignore")), cut)
