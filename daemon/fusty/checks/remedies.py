"""Remedies whose command takes the finding's file. A check writes PATH, as in `fusty split PATH`."""

import shlex
from collections.abc import Sequence

from fusty.checks.registry import CHECKS
from fusty.model import Finding, Root
from fusty.text.patterns import lazy

_COMMAND_WITH_PATH = lazy(r"(`fusty \w+) PATH\b")


def as_argument(root: Root, path: str) -> str:
    """Return one of a root's files as it is typed in the project's folder."""
    file = root.absolute(path)
    is_in_project = root.boundary is not None and file.is_relative_to(root.project)
    name = str(file.relative_to(root.project) if is_in_project else file)
    return shlex.quote(f"./{name}" if name.startswith("-") else name)


def with_path(remedy: str, root: Root, path: str) -> str:
    """Return a remedy with one of a root's files in the place of PATH."""
    return _COMMAND_WITH_PATH.sub(lambda command: f"{command[1]} {as_argument(root, path)}", remedy)


def remedies_of(findings: Sequence[Finding], *, most: int) -> list[str]:
    """Return each remedy of some findings once. Of more than `most`, those that differ only in their file are one."""
    remedies = dict.fromkeys(finding.remedy for finding in findings)
    if len(remedies) > most:
        remedies = dict.fromkeys(map(_for_any_file, findings))
    return list(remedies)


def _for_any_file(finding: Finding) -> str:
    """Return a finding's remedy as its check wrote it, if that has a PATH."""
    general = CHECKS[finding.check].remedy if finding.check in CHECKS else ""
    command = _COMMAND_WITH_PATH.search(general)
    return general if command and finding.remedy.startswith(general[: command.end(1)]) else finding.remedy
