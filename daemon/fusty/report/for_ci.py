"""Findings as GitHub workflow commands and as SARIF 2.1.0."""

import json
import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from fusty.evidence.git import repository_of
from fusty.model import Finding, Level
from fusty.report import manual
from fusty.text.words import printable

_GITHUB = {Level.INFO: "notice", Level.NOTICE: "warning", Level.WARNING: "error", Level.URGENT: "error"}
_SARIF = _GITHUB | {Level.INFO: "note"}


def _top(folder: Path) -> Path:
    return repository.top if (repository := repository_of(folder)) else folder


def _file(finding: Finding, top: Path) -> str:
    return os.path.relpath(os.path.join(finding.root, finding.path), top)


def _text(finding: Finding) -> str:
    return " ".join(filter(None, (finding.message, finding.evidence and f"({finding.evidence})", finding.remedy)))


def _data(text: str) -> str:
    """The runner also obeys its older `##[command]` form, anywhere in a line."""
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")).replace("##[", "# #[")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def github(findings: Sequence[Finding], folder: Path) -> str:
    top = _top(folder)
    return "".join(
        f"::{_GITHUB[f.level]} file={_property(_file(f, top))},line={f.line or 1},"
        f"title=fusty {f.check}::{_data(_text(f))}\n"
        for f in findings
    )


def sarif(findings: Sequence[Finding], folder: Path) -> str:
    top, names = _top(folder), sorted({finding.check for finding in findings})
    rules = [
        {"id": name, "shortDescription": {"text": manual.rule(name)}, "help": {"text": manual.sections()[name]}}
        for name in names
    ]
    results = [
        {
            "ruleId": finding.check,
            "ruleIndex": names.index(finding.check),
            "level": _SARIF[finding.level],
            "message": {"text": printable(_text(finding))},
            "partialFingerprints": {"fusty/v1": finding.id},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(os.fsencode(_file(finding, top)))},
                        "region": {"startLine": finding.line or 1},
                    }
                }
            ],
        }
        for finding in findings
    ]
    run = {"tool": {"driver": {"name": "fusty", "version": version("fusty"), "rules": rules}}, "results": results}
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"
