"""How many findings about claims are false, and how many stale lines are found, in public repositories.

Precision is measured where the checks were not refined: the repositories and their pinned commits are in claims.tsv,
and a verdict on each finding is in claims-labels.tsv. Recall is measured on the lines in claims-lines.tsv, on which the
checks were refined.
FUSTY_CLONES names a folder with a clone of each repository at OWNER/NAME, which is only read.
"""

import csv
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from measure import FUSTY, Figure, sandbox
from replay import clone_of, fill_in_large_files, pinned_commits

REPOSITORIES = Path(__file__).with_suffix(".tsv")
LABELS = Path(__file__).with_name("claims-labels.tsv")
LINES = Path(__file__).with_name("claims-lines.tsv")
CHECKS = ("dead-path", "dead-command", "dead-symbol", "wrong-version")
# A path that is written as a link is reported by this check, so it counts for recall.
LINK_CHECK = "broken-link"
KINDS = ("path", "command", "symbol", "version")
LEAST_REPOSITORIES = 40
LEAST_FINDINGS = 100
MOST_PERCENT = 5
MOST_PERCENT_OF_A_CHECK = 10
# With fewer findings than this, a check's own rate is printed and has no target.
LEAST_FINDINGS_OF_A_CHECK = 20
LEAST_PERCENT_OF_STALE_LINES = 70
MOST_PERCENT_OF_SOUND_LINES = 4


@dataclass(frozen=True)
class Finding:
    """Where a finding is, and the path, command, symbol or version that it is about."""

    repository: str
    file: str
    line: int
    check: str
    name: str
    message: str = field(default="", compare=False)


@dataclass(frozen=True)
class Line:
    """A labelled line of a knowledge file, the kind of claim that it makes, and what it names."""

    repository: str
    commit: str
    file: str
    number: int
    kind: str
    name: str
    is_stale: bool

    def is_reported_by(self, finding: Finding) -> bool:
        """Whether the finding is about this line. A name that a file repeats may be reported at another line."""
        if finding.file != self.file:
            return False
        has_number = finding.line == self.number
        has_name = self.name in finding.message
        if self.is_stale:
            return has_number or has_name
        return has_number and has_name


def rows_of(table: Path) -> list[dict[str, str]]:
    """Return a table's rows, each by the names in its first line."""
    with open(table, encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def verdicts(table: Path) -> dict[Finding, bool]:
    """Return whether each labelled finding is true."""
    return {
        Finding(row["repository"], row["file"], int(row["line"]), row["check"], row["name"]): row["verdict"] == "true"
        for row in rows_of(table)
    }


def labelled_lines() -> list[Line]:
    """Return the lines that are known to be stale or sound."""
    return [
        Line(
            repository=row["repository"],
            commit=row["commit"],
            file=row["file"],
            number=int(row["line"]),
            kind=row["kind"],
            name=row["name"],
            is_stale=row["verdict"] == "stale",
        )
        for row in rows_of(LINES)
    ]


def first_quoted(message: str) -> str:
    """Return the first text in double quotes, which is what a message about a claim is about."""
    return message.partition('"')[2].partition('"')[0]


def findings_in(repository: str, pinned: str, table: Path, checks: tuple[str, ...], *options: str) -> list[Finding]:
    """Check out a repository that the table lists, and return the findings of those checks at `notice` or above."""
    with sandbox() as box:
        checkout = box.folder / "checkout"
        box.git(box.folder, "clone", "--shared", "--no-checkout", clone_of(repository, table), checkout)
        fill_in_large_files(box, checkout, [pinned])
        box.git(checkout, "checkout", "--force", "--detach", pinned)
        report = json.loads(box.run([FUSTY, "check", "--ci", "--format", "json", *options], checkout))
    return [
        Finding(
            repository=repository,
            file=os.path.relpath(Path(found["root"], found["path"]), checkout),
            line=found["line"] or 0,
            check=found["check"],
            name=first_quoted(found["message"]),
            message=found["message"],
        )
        for found in report["findings"]
        if found["check"] in checks and found["level"] != "info"
    ]


def false_share(name: str, judged: list[bool], target: float) -> Figure:
    """Return the percentage of the verdicts that are false, which is 100 less the precision."""
    false = judged.count(False)
    return Figure(f"{name}: false ({false} of {len(judged)})", 100 * false / max(len(judged), 1), "%", target)


def with_labels(found: list[Finding], labels: dict[Finding, bool]) -> list[Finding]:
    """Return the findings that have a label, and print the others."""
    for finding in found:
        if finding not in labels:
            print(f"     no label: {finding.repository} {finding.file}:{finding.line} {finding.check} {finding.name}")
    return [finding for finding in found if finding in labels]


def precision() -> Iterator[Figure]:
    """Yield the size of the sample, how many findings have no label, and the share of the others that are false."""
    commits = pinned_commits(REPOSITORIES)
    found: list[Finding] = []
    for repository, pinned in commits.items():
        found += findings_in(repository, pinned, REPOSITORIES, CHECKS)
    labels = verdicts(LABELS)
    labelled = with_labels(found, labels)
    yield Figure("repositories checked for claims", len(commits), "", LEAST_REPOSITORIES, at_least=True)
    yield Figure("findings with a label", len(labelled), "", LEAST_FINDINGS, at_least=True)
    yield Figure("findings with no label", len(found) - len(labelled), "", 0)
    yield false_share("all claims", [labels[finding] for finding in labelled], MOST_PERCENT)
    for check in CHECKS:
        judged = [labels[finding] for finding in labelled if finding.check == check]
        figure = false_share(check, judged, MOST_PERCENT_OF_A_CHECK)
        if len(judged) >= LEAST_FINDINGS_OF_A_CHECK:
            yield figure
        else:
            print(f"     {figure.name}; too few for a target")


def reported_among(lines: list[Line]) -> set[Line]:
    """Return the lines that are reported, checking each commit once."""
    places = {(line.repository, line.commit) for line in lines}
    found = {place: findings_in(*place, LINES, (*CHECKS, LINK_CHECK)) for place in sorted(places)}
    return {line for line in lines if any(map(line.is_reported_by, found[line.repository, line.commit]))}


def reported_share(name: str, lines: list[Line], reported: set[Line], target: float, *, at_least: bool) -> Figure:
    """Return the percentage of the lines that are reported."""
    count = sum(line in reported for line in lines)
    return Figure(
        f"{name}: reported ({count} of {len(lines)})", 100 * count / len(lines), "%", target, at_least=at_least
    )


def recall() -> Iterator[Figure]:
    """Yield the shares of the stale lines and of the sound ones that are reported, and print the first by kind."""
    lines = labelled_lines()
    reported = reported_among(lines)
    stale = [line for line in lines if line.is_stale]
    sound = [line for line in lines if not line.is_stale]
    yield reported_share("stale lines", stale, reported, LEAST_PERCENT_OF_STALE_LINES, at_least=True)
    for kind in KINDS:
        of_kind = [line in reported for line in stale if line.kind == kind]
        print(f"     stale {kind}s: reported ({sum(of_kind)} of {len(of_kind)})")
    yield reported_share("sound lines", sound, reported, MOST_PERCENT_OF_SOUND_LINES, at_least=False)


def figures() -> Iterator[Figure]:
    """Yield the figures for precision, and then those for recall."""
    yield from precision()
    yield from recall()
