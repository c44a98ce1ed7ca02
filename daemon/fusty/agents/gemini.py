"""Gemini CLI: GEMINI.md with its imports."""

import re
from collections.abc import Mapping
from itertools import chain, count
from pathlib import Path

import msgspec

from fusty.agents import hook_rules, skill_rules
from fusty.agents.base import Agent, Memory
from fusty.system.locations import Locations


class _Registry(msgspec.Struct):
    """Its `projects.json`: the short name that it gave to each folder in which it was started."""

    projects: dict[str, str] = {}


class Gemini(Agent):
    """Google's Gemini CLI."""

    name = "gemini"
    title = "Gemini"
    default_folder = ".gemini"

    instruction_names = ("GEMINI.md",)
    user_files = ("GEMINI.md",)
    import_depth = 4

    memory = Memory(root_variant="gemini-memory")
    skills = skill_rules.GEMINI
    hook = hook_rules.GEMINI

    def memory_folder(self, locations: Locations, main_checkout: Path) -> Path:
        own_folder = self.folder(locations)
        return own_folder / "tmp" / _short_name(main_checkout, own_folder) / "memory"

    def hooks_are_off(self, settings: Mapping[str, object]) -> bool:
        switches = settings.get("hooksConfig")
        return isinstance(switches, dict) and switches.get("enabled") is False


def _short_name(project: Path, own_folder: Path) -> str:
    """Return the name under which Gemini keeps a project's state, or would at its next start there."""
    given = _given_names(own_folder / "projects.json")
    if name := given.get(str(project)):
        return name
    stem = re.sub("[^a-z0-9]+", "-", project.name.lower()).strip("-") or "project"
    names = chain([stem], (f"{stem}-{number}" for number in count(1)))
    unlisted = (name for name in names if name not in given.values())
    return next(name for name in unlisted if _owner_of(own_folder / "tmp" / name) in ("", str(project)))


def _given_names(registry: Path) -> dict[str, str]:
    """Return the short names in its registry. Like Gemini, take a damaged one as empty."""
    try:
        names = msgspec.json.decode(registry.read_bytes(), type=_Registry).projects
    except (OSError, ValueError):
        return {}
    return names if all(re.fullmatch("[a-z0-9-]+", name) for name in names.values()) else {}


def _owner_of(state_folder: Path) -> str:
    """Return the project that a folder of its state is marked with, if any."""
    try:
        return (state_folder / ".project_root").read_text(errors="replace").strip()
    except OSError:
        return ""
