"""ARIA's ideas: which belong together, and where each can really go."""

import os
import string
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from fusty.formats.aria.backlogs import Idea
from fusty.formats.aria.config import AriaConfig
from fusty.system.locations import Locations

_STOP_WORDS = frozenset(["and", "the", "for", "with", "from", "but", "not", "did", "has", "had", "will", "can"])
ALWAYS = ("tracker", "adr", "rule")


def significant(title: str) -> set[str]:
    tokens = (token.strip(string.punctuation) for token in title.lower().replace("-", " ").split())
    return {token for token in tokens if len(token) >= 3 and token not in _STOP_WORDS}


def bundles(ideas: Sequence[Idea]) -> list[list[Idea]]:
    """Each is a lead, the oldest, with the ideas that share its project and two words. They do not chain."""
    left = sorted(ideas, key=lambda idea: (idea.entries[0].created or date.max, idea.path))
    words = {idea.path: significant(idea.entries[0].title) for idea in ideas}
    found = []
    while left:
        lead, *rest = left
        members = [i for i in rest if i.project == lead.project and len(words[i.path] & words[lead.path]) >= 2]
        left = [idea for idea in rest if all(idea is not member for member in members)]
        if members:
            found.append([lead, *members])
    return found


def project_folder(
    tag: str, config: AriaConfig | None, knowledge: Path, locations: Locations, cwd: Path
) -> Path | None:
    if config and (named := config.projects.get(tag)):
        explicit = config.fields.text("pm_projects_root")
        bases = [*([locations.expand(explicit)] if explicit else []), knowledge.parent, locations.home / "Projects"]
        if found := next(filter(os.path.isdir, (base / locations.expand(named) for base in bases)), None):
            return Path(os.path.normpath(found))
    marked = (
        folder
        for folder in (cwd, *cwd.parents)
        if not locations.home.is_relative_to(folder)
        and any(os.path.lexists(folder / mark) for mark in (".git", "CLAUDE.md"))
    )
    return next(marked, None)


def files_in(project: Path | None, tag: str, config: AriaConfig | None) -> dict[str, Path]:
    """The destinations that are files in the idea's project."""
    if project is None:
        return {}
    found = {}
    for name in ("roadmap", "todo"):
        candidates = (project / folder / f"{name.upper()}.md" for folder in ("", "docs"))
        if path := next(filter(os.path.isfile, candidates), None):
            found[name] = path
    shared = config is not None and tag in config.pairs("projects_shared_knowledge")
    return found | {"backlog": project / ("_project-knowledge" if shared else "") / "IDEAS-BACKLOG.md"}
