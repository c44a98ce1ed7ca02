"""Findings as GitHub workflow commands and as SARIF 2.1.0."""

import json
import os
import textwrap
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from fusty.evidence.git import repository_of
from fusty.model import Finding, Level
from fusty.report import manual
from fusty.scan import Scan
from fusty.text.words import printable

_GITHUB_LEVELS = {Level.INFO: "notice", Level.NOTICE: "warning", Level.WARNING: "error", Level.URGENT: "error"}
_SARIF_LEVELS = {Level.INFO: "note", Level.NOTICE: "warning", Level.WARNING: "error", Level.URGENT: "error"}
_LONGEST_DESCRIPTION = 1000  # characters; GitHub takes no more than 1,024
_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def github(findings: Sequence[Finding], folder: Path) -> str:
    """Return a workflow command for each finding, which GitHub shows as a note on its line."""
    top = _top_of_repository(folder)
    return "".join(f"{_github_command(finding, top)}\n" for finding in findings)


def _github_command(finding: Finding, top: Path) -> str:
    file = _escape_property(_path_from(top, finding))
    properties = f"file={file},line={finding.line or 1},title=fusty {finding.check}"
    return f"::{_GITHUB_LEVELS[finding.level]} {properties}::{_escape_message(_full_message(finding))}"


def _escape_message(text: str) -> str:
    """Return text that cannot end its workflow command or begin another."""
    one_line = text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    # The runner also obeys its older `##[command]` form, anywhere in a line.
    return printable(one_line).replace("##[", "# #[")


def _escape_property(text: str) -> str:
    """Return text that also cannot end the property that it is the value of."""
    return _escape_message(text).replace(":", "%3A").replace(",", "%2C")


def sarif(scans: Sequence[Scan], folder: Path) -> str:
    """Return a SARIF log of the findings, with the manual's section on each check that they come from."""
    findings = [finding for scan in scans for finding in _in_repository(scan)]
    top = _top_of_repository(folder)
    checks = sorted({finding.check for finding in findings})
    driver = {"name": "fusty", "version": version("fusty"), "rules": [_sarif_rule(check) for check in checks]}
    results = [_sarif_result(finding, top, rule_index=checks.index(finding.check)) for finding in findings]
    run = {"tool": {"driver": driver}, "results": results}
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _in_repository(scan: Scan) -> list[Finding]:
    """Return a scan's findings, less those in a global root or an agent's memory, which code scanning cannot place."""
    if scan.scope.root:
        return []
    top = _top_of_repository(scan.scope.path)
    return [finding for finding in scan.findings if not _path_from(top, finding).startswith("../")]


def _sarif_rule(check: str) -> dict[str, object]:
    description = {"text": textwrap.shorten(manual.rule(check), _LONGEST_DESCRIPTION, placeholder="…")}
    return {
        "id": check,
        "shortDescription": description,
        "fullDescription": description,
        "help": {"text": manual.section(check)},
    }


def _sarif_result(finding: Finding, top: Path, *, rule_index: int) -> dict[str, object]:
    uri = quote(os.fsencode(_path_from(top, finding)))
    location = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line or 1}}
    return {
        "ruleId": finding.check,
        "ruleIndex": rule_index,
        "level": _SARIF_LEVELS[finding.level],
        "message": {"text": printable(_full_message(finding))},
        # GitHub reads only the second, to know an alert again after its line has moved.
        "partialFingerprints": {"fusty/v1": finding.id, "primaryLocationLineHash": f"{finding.id}:1"},
        "locations": [{"physicalLocation": location}],
    }


def _top_of_repository(folder: Path) -> Path:
    """Return the folder that CI takes paths to start from, which outside git is the folder itself."""
    repository = repository_of(folder)
    return repository.top if repository else folder


def _path_from(top: Path, finding: Finding) -> str:
    return os.path.relpath(os.path.join(finding.root, finding.path), top)


def _full_message(finding: Finding) -> str:
    """Return the message with its evidence and remedy, which have no place of their own in either form."""
    evidence = f"({finding.evidence})" if finding.evidence else ""
    return " ".join(part for part in (finding.message, evidence, finding.remedy) if part)
