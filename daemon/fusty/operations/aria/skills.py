"""Drift between ARIA's skills and the notes about them, and between their copies of a shared block."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from fusty.agents.claude import ClaudeCode
from fusty.formats.aria.index import AriaIndex
from fusty.model import Entry
from fusty.system.locations import Locations
from fusty.text.source import decode_text

_FOLDERS = ("plugins/marketplaces/*aria*/*/skills", "plugins/cache/*/*aria*/*/skills", "skills")
_BLOCK = re.compile(r"^[ \t]*<!-- shared-block: (\S+) -->[ \t]*\n(.*?)^[ \t]*<!-- /shared-block: \1 -->", re.M | re.S)


def installed(locations: Locations) -> dict[str, Path]:
    folders = [folder for pattern in _FOLDERS for folder in sorted(ClaudeCode().folder(locations).glob(pattern))]
    if plugin := locations.environ.get("CLAUDE_PLUGIN_ROOT"):
        folders.append(Path(plugin, "skills"))
    return {
        path.parent.name: path for folder in folders for path in sorted(folder.glob("*/SKILL.md")) if path.is_file()
    }


def newer_than_notes(
    index: AriaIndex, notes: Sequence[Entry], skills: dict[str, Path]
) -> Iterator[tuple[str, date, Entry]]:
    for row in index.rows:
        name = re.match(r"\|\s*`?/([\w-]+)", row.text)
        if row.section == "Skill Connections" and name and name[1] in skills:
            changed = date.fromtimestamp(skills[name[1]].stat().st_mtime)
            for note in notes:
                if note.path in row.text and note.updated and note.updated < changed:
                    yield name[1], changed, note


def drifted_blocks(skills: dict[str, Path]) -> dict[str, dict[str, str]]:
    """For each block whose copies differ: each skill's copy."""
    blocks: dict[str, dict[str, str]] = {}
    for skill, path in skills.items():
        with contextlib.suppress(OSError):
            for name, text in _BLOCK.findall(decode_text(path.read_bytes())):
                blocks.setdefault(name, {})[skill] = text
    return {name: copies for name, copies in blocks.items() if len({" ".join(t.split()) for t in copies.values()}) > 1}
