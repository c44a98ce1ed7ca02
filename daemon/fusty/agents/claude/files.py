"""Following Claude Code from a file or a folder of rules through all that it imports."""

import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.agents.builder import ContextBuilder
from fusty.agents.claude.reading import ClaudeText, read_text
from fusty.agents.claude.settings import Settings
from fusty.agents.context import ContextFile, Cut, Flaw, Kind, Loaded
from fusty.agents.start import FoundFile

_MOST_BYTES = 4 * 1024 * 1024  # a larger file is skipped whole
_OTHER_MARKDOWN = (".mdc", ".mdx", ".markdown")  # a file with one of these was meant to be read, and is not
_EXCLUDED = "claudeMdExcludes in its settings leaves it out"
_RULE_SUFFIXES = (".md", ".MD", *_OTHER_MARKDOWN)

# The only extensions that it opens, besides none at all.
_TEXT_EXTENSIONS = """
    md txt text rst adoc asciidoc org tex latex json yaml yml toml xml csv env ini cfg conf config properties
    html htm css scss sass less vue svelte astro ejs hbs pug jade js ts tsx jsx mjs cjs mts cts py pyi pyw rb erb rake
    go rs java kt kts scala c cpp cc cxx h hpp hxx cs swift php pl pm lua r dart ex exs erl hrl clj cljs cljc edn
    hs lhs elm ml mli f f90 f95 for sh bash zsh fish ps1 bat cmd sql graphql gql proto
    cmake make makefile gradle sbt lock log diff patch
"""
_TEXT_SUFFIXES = frozenset({"", *(f".{extension}" for extension in _TEXT_EXTENSIONS.split())})


class Origin(Struct, frozen=True, kw_only=True):
    """Where a chain of imports began, which holds for every file in it."""

    loaded: Loaded = Loaded.START
    is_users: bool = False  # user-wide files may import from anywhere
    globs_folder: Path | None = None  # of a rule; in any other chain, `paths` mean nothing


class FileWalk:
    """One pass over instruction files, in which each file is opened once, by the first way that leads to it."""

    def __init__(self, builder: ContextBuilder, settings: Settings) -> None:
        self._builder = builder
        self._start = builder.start
        self._settings = settings
        self._real_folder = Path(os.path.realpath(builder.start.folder))
        self._opened: set[Path] = set()
        self.checksums: dict[Path, int] = {}  # of what each file sends, by real path

    def instructions(self, path: Path, why: str, origin: Origin) -> list[ContextFile]:
        """Return the entries of an instruction file, if it is there, and of its imports."""
        file = self._start.find(path)
        return self._open(file, Kind.INSTRUCTIONS, why, origin, depth=0) if file else []

    def rules(self, folder: Path, why: str, origin: Origin) -> list[ContextFile]:
        """Return the entries of the rules in a folder, and of their imports."""
        entries = []
        for path in self._start.files_below(folder, _RULE_SUFFIXES):
            if file := self._start.find(path):
                entries += self._rule(file, folder, why, origin)
        return entries

    def _rule(self, file: FoundFile, folder: Path, why: str, origin: Origin) -> list[ContextFile]:
        """Return the entries of one rule. One that is reached by a link is judged by its target too."""
        if file.path.suffix != ".md":
            entry = self._never(file, Kind.RULE, "only rules that end in .md are read")
            right_path = file.path.with_suffix(".md")
            has_twin = self._start.find(right_path) is not None
            return [entry if has_twin else replace(entry, flaw=Flaw.MISNAMED, right_path=right_path)]
        if file.real_path != file.path:
            holder = folder.parent.parent
            is_linked = file.real_path != Path(os.path.realpath(holder)) / file.path.relative_to(holder)
            if is_linked and (refusal := self._refusal_of_target(file, origin)):
                return [self._never(file, Kind.RULE, refusal)]
        return self._open(file, Kind.RULE, why, origin, depth=0)

    def _refusal_of_target(self, rule: FoundFile, origin: Origin) -> str | None:
        """Return why the target of a linked rule is not opened, if it is not."""
        if not rule.real_path.is_relative_to(self._real_folder) and not self._may_leave(origin):
            return "it is a link out of the folder of the start, and external imports are not approved"
        return self._refusal_of_name(rule.real_path)

    def _may_leave(self, origin: Origin) -> bool:
        return origin.is_users or self._settings.allows_external_files

    def _refusal_of_name(self, path: Path) -> str | None:
        """Return why a file with this path is not opened, if it is not."""
        if self._settings.excludes(path):
            return _EXCLUDED
        if path.suffix.lower() not in _TEXT_SUFFIXES:
            return f"it opens no files that end in {path.suffix}"
        return None

    def _open(self, file: FoundFile, kind: Kind, why: str, origin: Origin, depth: int) -> list[ContextFile]:
        """Return the entry of a file followed by those of its imports, or none if it was opened before."""
        if file.real_path in self._opened:
            return []
        if self._settings.excludes(file.path):
            return [self._never(file, kind, _EXCLUDED)]
        self._opened.add(file.real_path)
        if file.size > _MOST_BYTES:
            cut = Cut(size=file.size, limit=_MOST_BYTES, unit="bytes", first_lost_line=1)
            return [replace(self._never(file, kind, "it is over 4 MiB"), cut=cut)]
        text = self._start.parse(file, read_text) or ClaudeText(characters=file.size)
        if not text.characters:
            return [self._never(file, kind, "it is empty, but for any header and comments")]
        if text.checksum is not None:
            self.checksums[file.real_path] = text.checksum
        entry = self._builder.describe(file, kind, origin.loaded, why)
        entries = [_scoped(entry, text, origin.globs_folder) if origin.globs_folder else entry]
        for found in text.imports:
            path = self._builder.agent.import_path(file, found.target, self._start)
            if imported := path and self._start.find(path, named_in=file):
                place = f"{self._builder.name_of(file.path)}:{found.line}"
                entries += self._import(imported, place, origin, depth + 1)
        return entries

    def _import(self, file: FoundFile, place: str, origin: Origin, depth: int) -> list[ContextFile]:
        """Return the entries of a file that is imported at a place, `depth` imports from where its chain began."""
        if file.real_path in self._opened:
            return []
        if refusal := self._refusal_of_name(file.path):
            is_meant = file.path.suffix in _OTHER_MARKDOWN and refusal != _EXCLUDED
            entry = self._never(file, Kind.IMPORT, f"{place} imports it, but {refusal}")
            return [replace(entry, flaw=Flaw.MISNAMED if is_meant else None)]
        is_inside = file.path.is_relative_to(self._start.folder) and file.real_path.is_relative_to(self._real_folder)
        if not is_inside and not self._may_leave(origin):
            why = f"{place} imports it from outside the folder of the start, and external imports are not approved"
            return [self._never(file, Kind.IMPORT, why)]
        most = self._builder.agent.import_depth
        if depth > most:
            cut = Cut(size=depth, limit=most, unit="imports deep", first_lost_line=1, why=f"{place} imports it")
            entry = self._never(file, Kind.IMPORT, f"{place} imports it, but over {most} imports deep")
            return [replace(entry, cut=cut)]
        return self._open(file, Kind.IMPORT, f"imported by {place}", origin, depth)

    def _never(self, file: FoundFile, kind: Kind, why: str) -> ContextFile:
        return self._builder.describe(file, kind, Loaded.NEVER, why)


def _scoped(entry: ContextFile, text: ClaudeText, folder: Path) -> ContextFile:
    """Return the entry of a rule, or of a rule's import, as its own `paths` make it. They do not pass to imports."""
    if not text.scope:
        return entry
    globs = tuple(glob for glob in text.scope if not glob.startswith("./"))
    if not globs:
        why = "its paths start with ./, and such a glob matches no file"
        return replace(entry, loaded=Loaded.NEVER, why=why, flaw=Flaw.INVALID_HEADER)
    why = f"for {', '.join(text.paths)}"
    return replace(entry, loaded=Loaded.ON_DEMAND, why=why, globs=globs, globs_folder=folder)
