"""How many findings about claims are false, in public repositories that the checks were not refined on.

The repositories and their pinned commits are in claims.tsv, and a verdict on each finding is in claims-labels.tsv.
FUSTY_CLONES names a folder with a clone of each at OWNER/NAME, which is only read.
"""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import FUSTY, Figure, sandbox
from replay import clone_of, fill_in_large_files, pinned_commits

REPOSITORIES = Path(__file__).with_suffix(".tsv")
LABELS = Path(__file__).with_name("claims-labels.tsv")
CHECKS = ("dead-path", "dead-command", "dead-symbol", "wrong-version")
LEAST_REPOSITORIES = 40
LEAST_FINDINGS = 100
MOST_PERCENT = 5
MOST_PERCENT_OF_A_CHECK = 10
# With fewer findings than this, a check's own rate is printed and has no target.
LEAST_FINDINGS_OF_A_CHECK = 20


@dataclass(frozen=True)
class Finding:
    """Where a finding is, and the path, command, symbol or version that it is about."""

    repository: str
    file: str
    line: int
    check: str
    name: str


def verdicts() -> dict[Finding, bool]:
    """Return whether each labelled finding is true."""
    with open(LABELS, encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return {
        Finding(row["repository"], row["file"], int(row["line"]), row["check"], row["name"]): row["verdict"] == "true"
        for row in rows
    }


def first_quoted(message: str) -> str:
    """Return the first text in double quotes, which is what a message about a claim is about."""
    return message.split('"')[1]


def findings_in(repository: str, pinned: str) -> list[Finding]:
    """Check a repository out, and return its findings about claims at `notice` or above."""
    with sandbox() as box:
        checkout = box.folder / "checkout"
        box.git(box.folder, "clone", "--shared", "--no-checkout", clone_of(repository, REPOSITORIES), checkout)
        fill_in_large_files(box, checkout, [pinned])
        box.git(checkout, "checkout", "--force", "--detach", pinned)
        report = json.loads(box.run([FUSTY, "check", "--ci", "--format", "json"], checkout))
    return [
        Finding(repository, found["path"], found["line"], found["check"], first_quoted(found["message"]))
        for found in report["findings"]
        if found["check"] in CHECKS and found["level"] != "info"
    ]


def false_share(name: str, judged: list[bool], target: float) -> Figure:
    """Return the percentage of the verdicts that are false, which is 100 less the precision."""
    false = judged.count(False)
    return Figure(f"{name}: false ({false} of {len(judged)})", 100 * false / max(len(judged), 1), "%", target)


def figures() -> Iterator[Figure]:
    """Yield the size of the sample, how many findings have no label, and the share of the others that are false."""
    labels = verdicts()
    commits = pinned_commits(REPOSITORIES)
    found = [finding for repository, pinned in commits.items() for finding in findings_in(repository, pinned)]
    labelled = [finding for finding in found if finding in labels]
    unlabelled = [finding for finding in found if finding not in labels]
    for finding in unlabelled:
        print(f"     no label: {finding.repository} {finding.file}:{finding.line} {finding.check} {finding.name}")
    yield Figure("repositories checked for claims", len(commits), "", LEAST_REPOSITORIES, at_least=True)
    yield Figure("findings with a label", len(labelled), "", LEAST_FINDINGS, at_least=True)
    yield Figure("findings with no label", len(unlabelled), "", 0)
    yield false_share("all claims", [labels[finding] for finding in labelled], MOST_PERCENT)
    for check in CHECKS:
        judged = [labels[finding] for finding in labelled if finding.check == check]
        figure = false_share(check, judged, MOST_PERCENT_OF_A_CHECK)
        if len(judged) >= LEAST_FINDINGS_OF_A_CHECK:
            yield figure
        else:
            print(f"     {figure.name}; too few for a target")
