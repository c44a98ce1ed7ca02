"""Which instruction files and rules Claude Code looks for, folder by folder, and when AGENTS.md stands in."""

from pathlib import Path

from msgspec.structs import replace

from fusty.agents.base import SHARED_INSTRUCTIONS
from fusty.agents.builder import ContextBuilder
from fusty.agents.claude.files import FileWalk, Origin
from fusty.agents.claude.settings import Mode, Settings
from fusty.agents.context import ContextFile, Flaw, Kind, Loaded

MAIN_FILE = "CLAUDE.md"
LOCAL_FILE = "CLAUDE.local.md"
RULES = ".claude/rules"

_TEAM_FILES = (MAIN_FILE, f".claude/{MAIN_FILE}")
_OWN_FILES = (*_TEAM_FILES, LOCAL_FILE)
_SHARED_FILES = (SHARED_INSTRUCTIONS, f".claude/{SHARED_INSTRUCTIONS}")
_WHEN_NESTED = "when it reads a file in that folder"


class Instructions:
    """Adds instruction files and rules to the context of one start."""

    def __init__(self, builder: ContextBuilder, settings: Settings) -> None:
        self._builder = builder
        self._start = builder.start
        self._settings = settings
        self._own_walk = FileWalk(builder, settings)
        self._shared_walk = FileWalk(builder, settings)  # AGENTS.md is read apart, by a built-in plug-in
        self._user_file: Path | None = None
        self._sent_paths: set[Path] = set()  # of its own files and their imports, as it finds them
        self._sent_texts: dict[int, Path] = {}  # the project's own files, by the checksum of what they send

    def add_users(self, own_folder: Path) -> None:
        """Add the person's user-wide instructions and rules."""
        self._user_file = own_folder / MAIN_FILE
        origin = Origin(is_users=True)
        entries = self._own_walk.instructions(self._user_file, "user-wide instructions", origin)
        rule_origin = replace(origin, globs_folder=self._start.folder)
        entries += self._own_walk.rules(own_folder / "rules", "a user-wide rule for every path", rule_origin)
        self._sent_paths.update(entry.path for entry in entries if entry.loaded is Loaded.START)
        self._add(entries)
        self._builder.skip_other_spellings(own_folder, MAIN_FILE)

    def add_projects(self) -> None:
        """Add the files of the start's folder and of those above it, and then of those below."""
        folders = self._start.all_folders()
        own = {folder: self._own_entries(folder, Loaded.START) for folder in folders}
        for entries in own.values():
            self._note_sent(entries, Loaded.START)
        hider = self._nearest_own_file(folders)
        for folder, entries in own.items():
            self._add(entries)
            if not self._is_checked_out_again(folder):
                self._add(self._shared_entries(folder, Loaded.START, hider))
        for folder in self._nested_folders():
            self._add_nested(folder, hider)
        self._add_misnamed(reads_shared=self._reads_shared(hider))

    def _add(self, entries: list[ContextFile]) -> None:
        is_off = self._settings.mode is Mode.MANAGED
        for entry in entries:
            if is_off and entry.loaded is Loaded.START:
                why = "its settings let only managed instructions load"
                self._builder.add(replace(entry, loaded=Loaded.NEVER, why=why))
            else:
                self._builder.add(entry)

    def _own_entries(self, folder: Path, loaded: Loaded) -> list[ContextFile]:
        """Return the entries of one folder's own files, in the order in which they load."""
        walk = self._own_walk
        origin = Origin(loaded=loaded)
        is_nested = loaded is Loaded.ON_DEMAND
        why = _WHEN_NESTED if is_nested else "project instructions"
        entries = []
        if self._is_checked_out_again(folder):
            for name in _TEAM_FILES:
                self._builder.skip(folder / name, "the worktree has its own copy")
        else:
            for name in _TEAM_FILES:
                entries += walk.instructions(folder / name, why, origin)
            why_rule = _WHEN_NESTED if is_nested else "a rule for every path"
            entries += walk.rules(folder / RULES, why_rule, replace(origin, globs_folder=folder))
        why_local = _WHEN_NESTED if is_nested else "personal instructions for the project"
        return entries + walk.instructions(folder / LOCAL_FILE, why_local, origin)

    def _is_checked_out_again(self, folder: Path) -> bool:
        """Whether a folder belongs to the main checkout, around the worktree in which the agent is started."""
        top = self._start.git_top
        main = self._start.main_checkout
        if top is None or top == main:
            return False
        return top.is_relative_to(main) and folder.is_relative_to(main) and not folder.is_relative_to(top)

    def _note_sent(self, entries: list[ContextFile], loaded: Loaded) -> None:
        for entry in entries:
            if entry.loaded is loaded:
                self._sent_paths.add(entry.path)
                if checksum := self._own_walk.checksums.get(entry.real_path):
                    self._sent_texts.setdefault(checksum, entry.path)

    def _nearest_own_file(self, folders: list[Path]) -> Path | None:
        """Return the nearest of the project's own instruction files that is sent. An empty or excluded one is not."""
        paths = (folder / name for folder in reversed(folders) for name in _OWN_FILES)
        return next((path for path in paths if path in self._sent_paths and path != self._user_file), None)

    def _reads_shared(self, hider: Path | None) -> bool:
        mode = self._settings.mode
        return mode is Mode.BOTH or (mode is Mode.EITHER and hider is None)

    def _shared_entries(self, folder: Path, loaded: Loaded, hider: Path | None) -> list[ContextFile]:
        """Return the entries of a folder's AGENTS.md files. `hider` is an own file that would be read instead."""
        why = _WHEN_NESTED if loaded is Loaded.ON_DEMAND else "project instructions"
        entries = []
        for path in (folder / name for name in _SHARED_FILES):
            if self._reads_shared(hider):
                entries += self._shared_walk.instructions(path, why, Origin(loaded=loaded))
            elif hider and self._settings.mode is Mode.EITHER:
                self._builder.hide(path, by=hider)
            else:
                self._builder.skip(path, f"its settings switch {SHARED_INSTRUCTIONS} off")
        return [self._unless_repeated(entry) for entry in entries]

    def _unless_repeated(self, entry: ContextFile) -> ContextFile:
        """Return the entry of AGENTS.md or of its import, left out if one of the project's own files says the same."""
        twin = self._sent_texts.get(self._shared_walk.checksums.get(entry.real_path, 0))
        if twin is None or entry.loaded is not Loaded.START:
            return entry
        return replace(entry, loaded=Loaded.NEVER, why=f"{self._builder.name_of(twin)} has the same text")

    def _nested_folders(self) -> list[Path]:
        """Return the folders below the start that hold instructions or rules, each after those above it."""
        paths = self._start.nested(MAIN_FILE, LOCAL_FILE, SHARED_INSTRUCTIONS)
        with_rules = {folder for folder, _ in self._start.nested_rules(RULES)}
        folders = {path.parent.parent if path.parent.name == ".claude" else path.parent for path in paths}
        return sorted((folders | with_rules) - {self._start.folder})

    def _add_nested(self, folder: Path, hider_above: Path | None) -> None:
        """Add the files of a folder below the start. Its own files hide its AGENTS.md, but not those further down."""
        entries = self._own_entries(folder, Loaded.ON_DEMAND)
        self._add(entries)
        self._note_sent(entries, Loaded.ON_DEMAND)
        hider = self._nearest_own_file([folder])
        if hider or hider_above is None or self._settings.mode is not Mode.EITHER:
            self._add(self._shared_entries(folder, Loaded.ON_DEMAND, hider))
            return
        why = f"with {self._builder.name_of(hider_above)} there, it reads no {SHARED_INSTRUCTIONS} in any folder"
        for name in _SHARED_FILES:
            self._builder.skip(folder / name, why)

    def _add_misnamed(self, *, reads_shared: bool) -> None:
        """Add the files in the start's folder that were meant to load, and have the wrong name or place."""
        builder = self._builder
        folder = self._start.folder
        builder.skip_other_spellings(folder, MAIN_FILE, LOCAL_FILE, *([SHARED_INSTRUCTIONS] if reads_shared else []))
        builder.skip_other_spellings(folder / ".claude", MAIN_FILE)
        right_path = folder / LOCAL_FILE
        builder.skip(
            folder / ".claude" / LOCAL_FILE,
            f"{LOCAL_FILE} is read only beside .claude, not in it",
            Kind.INSTRUCTIONS,
            flaw=Flaw.MISPLACED,
            right_path=None if self._start.find(right_path) else right_path,
        )
