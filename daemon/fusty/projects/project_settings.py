"""The settings in force in a project: the person's own, with the project's `.fusty.toml` and a format's file."""

import os
from pathlib import Path

from fusty.model import Problem, Root, malformed
from fusty.projects.surroundings import ScanSurroundings
from fusty.reading.reader import whole_text
from fusty.settings.layers import PROJECT_FILE, Config, Layer, Layered, SettingsError
from fusty.settings.loading import parse_project_file


class ProjectSettings:
    """Reads each project's `.fusty.toml` once for a scan. While one is broken, its last good version stands in."""

    def __init__(self, config: Config, surroundings: ScanSurroundings, last_good: dict[Path, Layer]) -> None:
        self.errors: list[SettingsError] = []
        self.problems: dict[Path, list[Problem]] = {}  # by project
        self._config = config
        self._surroundings = surroundings
        self._last_good = last_good
        self._layers: dict[Path, Layer | None] = {}

    def of(self, project: Path, format_layer: Layer | None = None) -> Layered:
        """Return the settings in force in a project, or in one of its roots that has a settings file of its own."""
        return self._config.layered(project, format_layer, self.shared_layer(project))

    def shared_layer(self, project: Path, boundary: Path | None = None) -> Layer | None:
        """Return what a project's `.fusty.toml` says, if it has one."""
        if project not in self._layers:
            self._layers[project] = self._read(project, boundary or project)
        return self._layers[project]

    def _read(self, project: Path, boundary: Path) -> Layer | None:
        reader = self._surroundings.reader(Root(project, "", project=project, boundary=boundary))
        self.problems[project] = reader.problems
        text = reader.parse(PROJECT_FILE, whole_text) if os.access(project, os.X_OK) else None
        if text is None:
            self._last_good.pop(project, None)
            return None
        try:
            self._last_good[project] = parse_project_file(text, str(project / PROJECT_FILE), self._config.names)
        except SettingsError as error:
            reader.problems.append(malformed(PROJECT_FILE, error.line, error.cause, error.remedy))
            self.errors.append(error)
        return self._last_good.get(project)
