"""Drift between ARIA's skills and the notes about them, and between their copies of a shared block."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct

from fusty.agents.claude import ClaudeCode
from fusty.formats.aria.index import AriaIndex
from fusty.model import Entry
from fusty.system.locations import Locations
from fusty.text.diffs import unified_hunks
from fusty.text.source import decode_text

_SKILL_FOLDERS = ("plugins/marketplaces/*aria*/*/skills", "plugins/cache/*/*aria*/*/skills", "skills")
_SKILL_IN_FIRST_CELL = re.compile(r"\|\s*`?/([\w-]+)")
_SHARED_BLOCK = re.compile(
    r"^[ \t]*<!-- shared-block: (\S+) -->[ \t]*\n(.*?)^[ \t]*<!-- /shared-block: \1 -->", re.MULTILINE | re.DOTALL
)
_MOST_DIFF_LINES = 12


class OutdatedNote(Struct, frozen=True):
    """A note about a skill that has changed since the note was updated."""

    note: Entry
    skill: str
    skill_changed: date


class SharedBlock(Struct, frozen=True):
    """A block of text that should be the same in every skill that has it."""

    name: str
    copies: dict[str, str]  # by skill

    @property
    def has_drifted(self) -> bool:
        """Whether its copies differ by more than their spacing."""
        return len({" ".join(copy.split()) for copy in self.copies.values()}) > 1

    def difference(self) -> str:
        """Return the start of the diff between the first two copies that differ."""
        one, other, *_ = dict.fromkeys(self.copies.values())
        lines = list(unified_hunks(one.split("\n"), other.split("\n"), context=0))
        return "\n".join(lines[:_MOST_DIFF_LINES])


def installed_skills(locations: Locations) -> dict[str, Path]:
    """Return the file of each skill that ARIA's plugin or the person has installed, by the skill's name."""
    agent_folder = ClaudeCode().folder(locations)
    folders = [folder for pattern in _SKILL_FOLDERS for folder in sorted(agent_folder.glob(pattern))]
    if plugin := locations.environ.get("CLAUDE_PLUGIN_ROOT"):
        folders.append(Path(plugin, "skills"))
    files = [file for folder in folders for file in sorted(folder.glob("*/SKILL.md"))]
    return {file.parent.name: file for file in files if file.is_file()}


def outdated_notes(index: AriaIndex, notes: Sequence[Entry], skills: dict[str, Path]) -> Iterator[OutdatedNote]:
    """Return the notes that the index connects to a skill, and that are older than that skill's file."""
    for row in index.rows:
        match = _SKILL_IN_FIRST_CELL.match(row.text)
        if row.section != "Skill Connections" or not match or match[1] not in skills:
            continue
        skill = match[1]
        changed = date.fromtimestamp(skills[skill].stat().st_mtime)
        for note in notes:
            if note.path in row.text and note.updated and note.updated < changed:
                yield OutdatedNote(note, skill, changed)


def drifted_blocks(skills: dict[str, Path]) -> list[SharedBlock]:
    """Return the shared blocks whose copies differ."""
    copies: dict[str, dict[str, str]] = {}
    for skill, file in skills.items():
        with contextlib.suppress(OSError):
            for name, text in _SHARED_BLOCK.findall(decode_text(file.read_bytes())):
                copies.setdefault(name, {})[skill] = text
    blocks = [SharedBlock(name, by_skill) for name, by_skill in copies.items()]
    return [block for block in blocks if block.has_drifted]
