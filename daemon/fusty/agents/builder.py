"""Putting an agent's context together, file by file, in the order in which the agent reads them."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.structs import replace

from fusty.agents.context import BadSettings, Context, ContextFile, Cut, Flaw, Kind, Loaded
from fusty.agents.start import FoundFile, Start
from fusty.text.fields import Fields

if TYPE_CHECKING:
    from fusty.agents.base import Agent
    from fusty.agents.settings import AgentSettings, SettingsParser


class Import(Struct, frozen=True):
    """An `@file` in a text."""

    target: str
    line: int


class Text(Struct, frozen=True, kw_only=True):
    """What one agent takes from a file's bytes."""

    characters: int
    imports: tuple[Import, ...] = ()
    header: Fields = field(default_factory=Fields)


_SOONEST_FIRST = list(Loaded)


class ContextBuilder:
    """Collects what one agent makes of each file. A file with several names counts once, at its soonest."""

    def __init__(self, agent: "Agent", start: Start) -> None:
        self.agent = agent
        self.start = start
        self._files: dict[Path, ContextFile] = {}  # by real path
        self._bad_settings: dict[Path, BadSettings] = {}

    @property
    def import_depth(self) -> int:
        """How many `@file` imports deep the agent goes."""
        return self.agent.import_depth

    def finish(self) -> Context:
        """Return all that was collected."""
        return Context(self.agent.name, list(self._files.values()), list(self._bad_settings.values()))

    def settings(self, path: Path, parser: "SettingsParser") -> "AgentSettings":
        """Return what one of the agent's settings files says: nothing, if it is absent or does not parse."""
        from fusty.agents.settings import AgentSettings

        file = self.start.find(path, watch=True)
        settings = (file and self.start.parse(file, parser)) or AgentSettings()
        if settings.fault:
            self._bad_settings[path] = BadSettings(path, settings.fault)
        return settings

    def text(self, file: FoundFile) -> Text:
        """Return what the agent takes from a file. One that fusty may not read counts by its size."""
        return self.start.parse(file, self.agent.read) or Text(characters=file.size)

    def describe(self, file: FoundFile, kind: Kind, loaded: Loaded, why: str) -> ContextFile:
        """Return the plain entry for a file, for `add` to be given with any changes."""
        characters = self.text(file).characters
        return ContextFile(
            path=file.path, real_path=file.real_path, kind=kind, loaded=loaded, why=why, characters=characters
        )

    def add(self, entry: ContextFile) -> bool:
        """Add an entry, and say whether it was added: not if the same file loads as soon already."""
        known = self._files.get(entry.real_path)
        if known and _SOONEST_FIRST.index(known.loaded) <= _SOONEST_FIRST.index(entry.loaded):
            return False
        self._files.pop(entry.real_path, None)
        self._files[entry.real_path] = entry
        return True

    def is_loaded(self, file: FoundFile) -> bool:
        """Whether a file loads at the start, as far as is known by now."""
        known = self._files.get(file.real_path)
        return known is not None and known.loaded is Loaded.START

    def load(self, path: Path, why: str, kind: Kind = Kind.INSTRUCTIONS) -> FoundFile | None:
        """Load a file at the start, followed by its imports. Return it, if it is there."""
        file = self.start.find(path)
        if file:
            self._load(file, why, kind, depth=0)
        return file

    def _load(self, file: FoundFile, why: str, kind: Kind, depth: int) -> None:
        entry = self.agent.on_loading(self.describe(file, kind, Loaded.START, why), file, self)
        if self.add(entry) and entry.loaded is Loaded.START:
            self.load_imports(file, depth)

    def load_imports(self, importer: FoundFile, depth: int = 0) -> None:
        """Load what a file imports, each followed by its own imports. `depth` imports led to the file itself."""
        most = self.import_depth
        for found in self.text(importer).imports if most else ():
            path = self.agent.import_path(importer, found.target, self.start)
            file = path and self.start.find(path, named_in=importer)
            if not file:
                continue
            place = f"{self.name_of(importer.path)}:{found.line}"
            if depth < most:
                self._load(file, f"imported by {place}", Kind.IMPORT, depth + 1)
                continue
            cut = Cut(size=most + 1, limit=most, unit="imports deep", first_lost_line=1, why=f"{place} imports it")
            entry = self.describe(file, Kind.IMPORT, Loaded.NEVER, f"{place} imports it, but over {most} imports deep")
            self.add(replace(entry, cut=cut))

    def offer(
        self,
        path: Path,
        why: str,
        kind: Kind = Kind.INSTRUCTIONS,
        *,
        globs: tuple[str, ...] = (),
        globs_folder: Path | None = None,
        flaw: Flaw | None = None,
    ) -> None:
        """Add a file that loads on demand, if it is there."""
        if file := self.start.find(path):
            entry = self.describe(file, kind, Loaded.ON_DEMAND, why)
            self.add(replace(entry, globs=globs, globs_folder=globs_folder, flaw=flaw))

    def skip(
        self,
        path: Path,
        why: str,
        kind: Kind = Kind.INSTRUCTIONS,
        *,
        flaw: Flaw | None = None,
        right_path: Path | None = None,
    ) -> None:
        """Add a file that never loads, if it is there. With a `flaw`, it was meant to."""
        if file := self.start.find(path):
            self.add(replace(self.describe(file, kind, Loaded.NEVER, why), flaw=flaw, right_path=right_path))

    def hide(self, path: Path, by: Path) -> None:
        """Add a file that would load, were it not for another."""
        if file := self.start.find(path):
            entry = self.describe(file, Kind.INSTRUCTIONS, Loaded.NEVER, f"{self.name_of(by)} is read in its place")
            self.add(replace(entry, hidden_by=by))

    def skip_other_spellings(self, folder: Path, *names: str) -> None:
        """Add the files that have one of these names but for its case, where the file system tells them apart."""
        wanted = {name.lower(): name for name in names}
        for name in self.start.names_in(folder):
            right_name = wanted.get(name.lower(), name)
            if name != right_name and not self.start.find(folder / right_name):
                why = f"only the name {right_name} is read"
                self.skip(folder / name, why, flaw=Flaw.MISNAMED, right_path=folder / right_name)

    def skip_misplaced(self, path: Path, right_path: Path) -> None:
        """Add a file that lies where the agent never looks. It was meant to load, unless the right place is taken."""
        why = f"it is only read as {self.name_of(right_path)}"
        if self.start.find(right_path):
            self.skip(path, why)
        else:
            self.skip(path, why, flaw=Flaw.MISPLACED, right_path=right_path)

    def name_of(self, path: Path) -> str:
        """Return a path as a reason gives it: from the top of the project, or else from the home folder."""
        start = self.start
        if path.is_relative_to(start.project):
            return str(path.relative_to(start.project))
        return start.locations.abbreviate(path) if start.locations else str(path)
