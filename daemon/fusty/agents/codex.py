"""Codex: one AGENTS.md from each folder on the way down to where it works, under a single limit in bytes."""

import os
import re
from collections.abc import Iterator
from posixpath import basename, dirname

from msgspec import Struct

from fusty.agents.base import Agent, Hook
from fusty.agents.loading import NEAR_LIMIT, Cut, InstructionFile, InstructionFiles
from fusty.model import Root
from fusty.reading.reader import Reader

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
    user_files = _BY_PREFERENCE

    hook = Hook(
        settings_file="hooks.json",
        shim_name="codex",
        prompt_event="UserPromptSubmit",
        project_settings_files=(".codex/hooks.json",),
        after_install="Codex runs a hook only once you trust it: open /hooks there.",
        if_never_fired="Open /hooks in Codex and trust it.",
    )

    def starting_files(self, files: InstructionFiles) -> list[InstructionFile]:
        preferred = _file_in(files, "")
        return [preferred] if preferred else []

    def characters_loaded(self, file: InstructionFile, files: InstructionFiles) -> int:
        if not files.is_project:
            return file.characters
        return min(file.characters, self._limit(files.reader).size)

    def cuts(self, files: InstructionFiles) -> Iterator[Cut]:
        folders = sorted({dirname(path) for path in files.paths if basename(path) in _BY_PREFERENCE})
        if not folders or not files.is_project:
            return
        limit = self._limit(files.reader)
        by_folder = {folder: file for folder in folders if (file := _file_in(files, folder))}
        for folder in by_folder:
            chain = [file for outer, file in by_folder.items() if not outer or f"{folder}/".startswith(f"{outer}/")]
            if cut := self._cut_of_last(chain, limit, files.reader):
                yield cut

    def _cut_of_last(self, chain: list[InstructionFile], limit: _Limit, reader: Reader) -> Cut | None:
        """Measure the last of a chain of files. None if the ones above it are the trouble, and are reported."""
        last = chain[-1]
        above = sum(file.size for file in chain[:-1])
        is_over = above + last.size > limit.size
        if above > limit.size or (not is_over and above >= NEAR_LIMIT * limit.size):
            return None
        first_lost = 0
        if is_over:
            fitting = (reader.read(last.path) or b"")[: limit.size - above]
            first_lost = fitting.count(b"\n") + 1
        names = " + ".join(file.path for file in chain)
        return Cut(
            agent=self.name,
            path=last.path,
            size=above + last.size,
            limit=limit.size,
            unit="bytes",
            first_lost_line=first_lost,
            why=f"{names}; {limit.source}",
        )

    def _limit(self, reader: Reader) -> _Limit:
        """Return the limit in force: the project's own setting, then the person's, then the default."""
        if limit := _configured_limit(reader, ".codex/config.toml"):
            return limit
        if locations := reader.surroundings.locations:
            folder = self.folder(locations)
            personal = Reader(Root(folder, "", folder, None), reader.cache, reader.surroundings)
            return _configured_limit(personal, "config.toml") or _DEFAULT_LIMIT
        return _DEFAULT_LIMIT


def _file_in(files: InstructionFiles, folder: str) -> InstructionFile | None:
    """Return the one file that Codex takes from a folder."""
    found = files.existing(*(os.path.join(folder, name) for name in _BY_PREFERENCE))
    return found[0] if found else None


def _configured_limit(reader: Reader, path: str) -> _Limit | None:
    if reader.inside(path) and (size := reader.parse(path, _parse_limit)):
        return _Limit(size, f"project_doc_max_bytes in {reader.absolute(path)}")
    return None


def _parse_limit(path: str, text: str) -> int:
    match = re.search(r"^[ \t]*project_doc_max_bytes[ \t]*=[ \t]*(\d[\d_]{0,15})", text, re.MULTILINE)
    return int(match[1].replace("_", "")) if match else 0
