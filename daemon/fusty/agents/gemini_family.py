"""What Gemini CLI has in common with Qwen Code, which began as a fork of it: settings, trust and imports."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from fusty.agents.base import SHARED_INSTRUCTIONS
from fusty.agents.builder import ContextBuilder, Import
from fusty.agents.context import Cut, Kind, Loaded
from fusty.agents.settings import AgentSettings, parse_json_with_comments
from fusty.agents.start import FoundFile
from fusty.text.patterns import lazy

IMPORT_DEPTH = 5
NAMES_KEY = "context.fileName"

# An import runs to the next space, punctuation and all. One from `~` is matched only to say why it fails.
_IMPORT = lazy(r"(?<![^ \t\n])@((?:[./A-Za-z]|~/)[^ \t\n]*)")
_BACKTICKS = lazy(r"(?s)(`{1,20}).*?\1")


def imports_in(text: str) -> tuple[Import, ...]:
    """Return all that is written as an import, in code too."""
    lines = enumerate(text.split("\n"), 1)
    return tuple(Import(target, number) for number, line in lines if "@" in line for target in _IMPORT.findall(line))


def without_backticked(text: str) -> str:
    """Return a text with all that stands between backticks blanked out, and its lines where they were."""
    return _BACKTICKS.sub(lambda code: "`" + "\n" * code[0].count("\n") + "`", text)


class Layer(Struct, frozen=True):
    """One settings file."""

    path: Path
    settings: AgentSettings


class FamilyBuilder(ContextBuilder):
    """A context for either agent, with that agent's settings."""

    system_settings_variable: ClassVar[str]
    system_settings_file: ClassVar[str]
    asks_for_trust: ClassVar[bool]  # unless its settings say otherwise

    @cached_property
    def _personal_layers(self) -> tuple[list[Layer], list[Layer]]:
        """The settings that a project's override, and those that override a project's."""
        locations = self.start.locations
        if locations is None:
            return [], []
        system = locations.folder(self.system_settings_variable, self.system_settings_file)
        user = self.agent.folder(locations) / "settings.json"
        defaults = self._layer_at(system.with_name("system-defaults.json"))
        return [*defaults, Layer(user, self.settings(user, parse_json_with_comments))], self._layer_at(system)

    def _layer_at(self, path: Path) -> list[Layer]:
        return [Layer(path, self.settings(path, parse_json_with_comments))] if self.start.find(path) else []

    @cached_property
    def layers(self) -> list[Layer]:
        """All of its settings, the weakest first. A project's count only in the very folder that holds them."""
        weaker, stronger = self._personal_layers
        path = self.start.folder / self.agent.default_folder / "settings.json"
        return [*weaker, *(self._layer_at(path) if self.is_trusted else []), *stronger]

    def layer_with(self, key: str) -> Layer | None:
        """Return the settings file whose value for a key counts."""
        return next((layer for layer in reversed(self.layers) if layer.settings.get(key) is not None), None)

    def value(self, key: str) -> Any:
        """Return the value of a setting, or None."""
        layer = self.layer_with(key)
        return layer.settings.get(key) if layer else None

    @cached_property
    def is_trusted(self) -> bool:
        """Whether the folder is trusted. The agent asks at its first start there, and until then a yes is assumed."""
        locations = self.start.locations
        weaker, stronger = self._personal_layers
        switches = [layer.settings.get("security.folderTrust.enabled") for layer in weaker + stronger]
        asks = next((switch for switch in reversed(switches) if switch is not None), self.asks_for_trust)
        if locations is None or not asks:
            return True
        verdicts = {}
        for layer in self._layer_at(self.agent.folder(locations) / "trustedFolders.json"):
            for rule, level in layer.settings.values.items():
                folder = Path(rule).parent if level == "TRUST_PARENT" else Path(rule)
                if self.start.folder.is_relative_to(folder):
                    verdicts[rule] = level != "DO_NOT_TRUST"
        return not verdicts or verdicts[max(verdicts, key=len)]

    def may_follow(self, layer: Layer, path: Path) -> bool:
        """Whether fusty may look at a path that a settings file names. A repository's may not lead out of it."""
        return self.start.is_in_repository(path) or layer.path not in self._tracked_settings

    @cached_property
    def _tracked_settings(self) -> set[Path]:
        return {layer.path for layer in self.layers if self.start.is_tracked(layer.path)}

    @cached_property
    def chosen_names(self) -> list[str]:
        """The names that its settings give for instruction files."""
        layer = self.layer_with(NAMES_KEY)
        return [name.strip() for name in layer.settings.strings(NAMES_KEY) if name.strip()] if layer else []

    def paths_in(self, folders: Iterable[Path], names: Sequence[str]) -> list[Path]:
        """Return the places at which it looks for instructions with these names."""
        layer = self.layer_with(NAMES_KEY)
        usual = (*self.agent.instruction_names, SHARED_INSTRUCTIONS)
        places = [(name, Path(os.path.normpath(f"{folder}/{name}"))) for folder in folders for name in names]
        return [path for name, path in places if layer is None or name in usual or self.may_follow(layer, path)]

    def included_folders(self) -> Iterator[Path]:
        """Yield the other folders that its settings add to the workspace. Here every settings file counts."""
        locations = self.start.locations
        for layer in self.layers:
            for written in layer.settings.strings("context.includeDirectories"):
                expanded = locations.expand(written) if locations else written
                folder = Path(os.path.normpath(self.start.folder / expanded))
                if self.may_follow(layer, folder):
                    yield folder

    def load_if_trusted(self, path: Path, why: str = "project instructions") -> None:
        """Load one of the project's files."""
        if self.is_trusted:
            self.load(path, why)
        else:
            self.skip(path, "its trustedFolders.json marks this folder as untrusted")

    def top_of(self, folder: Path) -> Path | None:
        """Return the top of the project that holds a folder."""
        return self.start.marked_top(folder)

    @property
    def import_depth(self) -> int:
        """How many imports deep it goes."""
        return IMPORT_DEPTH

    def may_import(self, file: FoundFile, top: Path) -> bool:
        """Whether a file is inside the folder to which imports are confined."""
        return file.path.is_relative_to(top)

    def load(self, path: Path, why: str, kind: Kind = Kind.INSTRUCTIONS) -> FoundFile | None:
        """Load a file with its imports. These must be inside the file's project, or else inside its folder."""
        file = self.start.find(path)
        if file is None:
            return None
        self.add(self.describe(file, kind, Loaded.START, why))
        if self.text(file).imports:
            top = self.top_of(path.parent) or path.parent
            self._follow(file, top, depth=0, depths={file.real_path: 0})
        return file

    def _follow(self, importer: FoundFile, top: Path, depth: int, depths: dict[Path, int]) -> None:
        """Load a file's imports. One that was met before is followed again if this way to it is shorter."""
        most = self.import_depth
        for found, file in self._imported_by(importer):
            place = f"{self.name_of(importer.path)}:{found.line}"
            refused = self.describe(file, Kind.IMPORT, Loaded.NEVER, "")
            if found.target.startswith("~"):
                self.add(replace(refused, why=f"{place} imports it from ~, which is never followed"))
            elif not self.may_import(file, top):
                inside = self.name_of(top) if top != self.start.project else "the project"
                self.add(replace(refused, why=f"{place} imports it, but only files inside {inside} can be"))
            elif depth == most:
                cut = Cut(size=most + 1, limit=most, unit="imports deep", first_lost_line=1, why=f"{place} imports it")
                self.add(replace(refused, why=f"{place} imports it, but over {most} imports deep", cut=cut))
            elif depth + 1 < depths.get(file.real_path, most + 1):
                depths[file.real_path] = depth + 1
                self.add(self.describe(file, Kind.IMPORT, Loaded.START, f"imported by {place}"))
                self._follow(file, top, depth + 1, depths)

    def _imported_by(self, importer: FoundFile) -> Iterator[tuple[Import, FoundFile]]:
        for found in self.text(importer).imports:
            path = self.agent.import_path(importer, found.target, self.start)
            if path and (file := self.start.find(path, named_in=importer)):
                yield found, file
