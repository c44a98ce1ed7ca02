"""Stacking settings, and remembering which file set what."""

from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from fusty.errors import UsageError
from fusty.settings.schema import Settings

PROJECT_FILE = ".fusty.toml"
_ACCUMULATING = ("ignore", "exclude")  # a later layer adds to these lists, and replaces any other


class SettingsError(UsageError):
    """A settings file that cannot be used, with the line at fault if that is known."""

    def __init__(self, path: str, cause: str, line: int | None = None, remedy: str = "") -> None:
        place = f"{path}:{line}" if line else path
        super().__init__(cause, remedy or "Correct it and save the file.", path=place)
        self.file = path
        self.line = line


class KnownNames(Struct, frozen=True):
    """The formats and agents that a settings file may name."""

    formats: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()


class Layer(Struct, frozen=True):
    """The values that one file, or one project's table in a file, sets."""

    source: str
    values: dict[str, Any] = {}
    trusted: bool = False  # written by the person, as opposed to found in a repository
    warnings: tuple[str, ...] = ()

    def sets(self, key: str) -> bool:
        """Whether this layer gives a value for a dotted key."""
        value: Any = self.values
        for part in key.split("."):
            if not isinstance(value, dict):
                return False
            value = value.get(part)
        return value is not None


class Layered(Struct, frozen=True):
    """The settings in force somewhere, and the layers they came from."""

    values: Settings
    layers: tuple[Layer, ...] = ()

    def layer_of(self, key: str) -> Layer | None:
        """Return the layer whose value for a dotted key is in force, or None if the default is."""
        return next((layer for layer in reversed(self.layers) if layer.sets(key)), None)

    def source_of(self, key: str) -> str:
        """Return where the value of a dotted key came from, in words for the person."""
        layer = self.layer_of(key)
        return layer.source if layer else "fusty's defaults"


class Config(Struct, frozen=True, dict=True):
    """The person's own settings file."""

    own: Layer
    names: KnownNames
    projects: dict[Path, Layer] = {}
    settings: Settings = msgspec.field(default_factory=Settings)
    fault: SettingsError | None = None  # set when these are the last good settings, and not the file's

    def layered(self, project: Path, *between: Layer | None) -> Layered:
        """Return a project's settings: the person's own, then `between`, then the person's table for the project."""
        candidates = (self.own, *between, self.projects.get(project))
        layers = tuple(layer for layer in candidates if layer)
        merged: dict[str, Any] = {}
        for layer in layers:
            _merge(merged, layer.values)
        return Layered(msgspec.convert(merged, Settings), layers)

    def watches(self, project: Path) -> bool | None:
        """Return True if a project was added, False if it was removed, and None if the person has not said."""
        layer = self.projects.get(project)
        if layer is None:
            return None
        return bool(layer.values.get("watch", True))

    @cached_property
    def removed(self) -> list[Path]:
        """The removed projects. Worked out once, so that the work for one project does not grow with the others."""
        return sorted(path for path in self.projects if not self.watches(path))

    @property
    def layers(self) -> list[Layer]:
        """Every layer in the file: the top of it, and each project's table."""
        return [self.own, *self.projects.values()]

    @property
    def warnings(self) -> list[str]:
        """What is wrong in the file without making it unusable."""
        return [warning for layer in self.layers for warning in layer.warnings]


def _merge(into: dict[str, Any], values: dict[str, Any]) -> None:
    """Lay one layer's values over those gathered so far."""
    for key, value in values.items():
        if isinstance(value, dict):
            _merge(into.setdefault(key, {}), value)
        elif key in _ACCUMULATING:
            into[key] = [*into.get(key, ()), *value]
        else:
            into[key] = value
