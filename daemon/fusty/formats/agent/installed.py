"""Telling the skills that an installer put there from those that the person wrote."""

import json
import os
from posixpath import basename, dirname

from fusty.formats.agent import layout, procedures
from fusty.model import Document
from fusty.reading.reader import Reader
from fusty.text.patterns import lazy

_PROJECT_LOCK = "skills-lock.json"
_USER_LOCK = ".skill-lock.json"  # beside the skills that all agents share
# One of these in a skill's folder shows that it is a plug-in, or that an installer keeps track of it.
_MARK = lazy(r"\.(?:\w+-plugin|openskills\.json|clawhub)$")
_PLUGIN_FOLDERS = ("plugins", "extensions")  # in an agent's own folder


def installed_folders(reader: Reader, documents: list[Document]) -> tuple[str, ...]:
    """Return the folders of those skills among a root's files that were installed, each with a slash at its end."""
    homes = procedures.skill_folders(reader.root)
    folders = {folder for document in documents if (folder := _folder_of_skill(document.path, homes))}
    if not folders:
        return ()
    problems_before = len(reader.problems)
    locked = {package: _locked_names(reader, package) for package in set(map(layout.package_of, folders))}
    found = [
        f"{folder}/"
        for folder in sorted(folders)
        if basename(folder) in locked[layout.package_of(folder)]
        or _is_marked(reader, folder)
        or _links_to_a_plugin(reader, folder)
    ]
    del reader.problems[problems_before:]
    return tuple(found)


def _folder_of_skill(path: str, homes: list[str]) -> str:
    """Return the folder that holds a file and stands right in a folder of skills, or "" if there is none."""
    folder = dirname(path)
    while folder and not f"/{dirname(folder)}".endswith(tuple(f"/{home}" for home in homes)):
        folder = dirname(folder)
    return folder


def _locked_names(reader: Reader, package: str) -> frozenset[str]:
    """Return the names of the skills that the lock file of a project or its package, or of the person, lists."""
    locations = reader.surroundings.locations
    if layout.is_projects_own(reader.root):
        locks = [os.path.join(package, _PROJECT_LOCK)]
    elif locations:
        state_home = locations.state.parent
        locks = [str(layout.shared_root(locations).path / _USER_LOCK), str(state_home / "skills" / _USER_LOCK)]
    else:
        locks = []
    return frozenset(name for lock in locks for name in reader.parse(lock, _names_in_lock) or ())


def _names_in_lock(path: str, text: str) -> list[str]:
    """Return a lock file's names, each as its skill's folder is called. One that does not parse lists nothing."""
    try:
        return ["-".join(name.lower().split()) for name in json.loads(text)["skills"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def _is_marked(reader: Reader, folder: str) -> bool:
    return any(map(_MARK.match, reader.names(folder)))


def _links_to_a_plugin(reader: Reader, folder: str) -> bool:
    if reader.root.boundary:
        return False
    real = os.path.realpath(reader.absolute(folder))
    return any(real.startswith(os.path.realpath(reader.absolute(name)) + "/") for name in _PLUGIN_FOLDERS)
