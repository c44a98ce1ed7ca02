"""Run fusty, agnix and ctxlint on the same inputs, and print what docs/comparison.md is made from.

    peers.py [planted] [public]

`agnix` and `ctxlint` must be on PATH, in the versions that the page gives.
The planted faults are in peers-planted.toml. The public repositories and their pinned commits are in peers.tsv, and
FUSTY_CLONES names a folder with a clone of each at OWNER/NAME, which is only read. The model-labelled verdicts on a
sample of each tool's findings are in peers-labels.tsv.
"""

import csv
import hashlib
import json
import os
import re
import resource
import shutil
import statistics
import sys
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import FUSTY, Sandbox, sandbox
from replay import clone_of, fill_in_large_files, pinned_commits

PLANTED = Path(__file__).with_name("peers-planted.toml")
REPOSITORIES = Path(__file__).with_suffix(".tsv")
LABELS = Path(__file__).with_name("peers-labels.tsv")
AGENT_FOLDERS = (".claude", ".codex")
SAMPLE_SIZE = 40

Report = dict[str, Any]


@dataclass(frozen=True)
class Finding:
    """What one tool says of one place. Each of the three calls its lowest level `info`."""

    file: str
    line: int
    rule: str
    level: str
    message: str

    def __str__(self) -> str:
        return f"{self.level} {self.rule} {self.file}:{self.line} {self.message}"


def read_fusty(report: Report) -> Iterator[Finding]:
    """Yield the findings in fusty's JSON."""
    for found in report["findings"]:
        file = os.path.normpath(Path(found["root"], found["path"]))
        yield Finding(file, found["line"] or 0, found["check"], found["level"], found["message"])


def read_agnix(report: Report) -> Iterator[Finding]:
    """Yield the findings in agnix's JSON."""
    for found in report["diagnostics"]:
        yield Finding(found["file"], found["line"], found["rule"], found["level"], found["message"])


def read_ctxlint(report: Report) -> Iterator[Finding]:
    """Yield the findings in ctxlint's JSON."""
    for file in report["files"]:
        for found in file["issues"]:
            rule = found.get("ruleId", found["check"])
            yield Finding(file["path"], found["line"], rule, found["severity"], found["message"])


@dataclass(frozen=True)
class Tool:
    """A linter, the arguments that switch its optional checks on, and how to read its answer."""

    program: str
    arguments: tuple[str, ...]
    read: Callable[[Report], Iterator[Finding]]

    @property
    def name(self) -> str:
        """Its program's name."""
        return Path(self.program).name

    def run(self, box: Sandbox, project: Path) -> tuple[list[Finding], float]:
        """Return its findings, and the processor seconds that it and its children took."""
        before = children_seconds()
        output = box.run([self.program, *self.arguments, "--format", "json"], project)
        seconds = children_seconds() - before
        without_scratch_paths = output.replace(f"{project}/", "").replace(str(project), ".")
        return list(self.read(json.loads(without_scratch_paths))), seconds


TOOLS = (
    Tool(FUSTY, ("check",), read_fusty),
    Tool("agnix", (".",), read_agnix),
    Tool("ctxlint", ("--mcp", "--session", "--skills"), read_ctxlint),
)


def children_seconds() -> float:
    """Return the processor time of all the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def furnish(box: Sandbox) -> None:
    """Make the home that of someone who has Claude Code, Codex and the three tools."""
    box.env["PATH"] = os.environ["PATH"]
    for folder in AGENT_FOLDERS:
        (box.home / folder).mkdir()


def findings_after(*scripts: str) -> dict[Tool, list[Finding]]:
    """Make a repository with a commit for each shell script, and return what each tool finds in it."""
    with sandbox() as box:
        furnish(box)
        project = box.folder / "shop"
        memory = box.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project)) / "memory"
        memory.mkdir(parents=True)
        box.git(box.folder, "init", project)
        for script in scripts:
            done = box.run(["sh", "-ec", f"memory={memory}\n{script}\necho done"], project)
            if done != "done\n":
                sys.exit(f"This script in {PLANTED} failed:\n{script}")
            box.git(project, "add", "--all")
            box.git(project, "commit", "--allow-empty", "--message", "Change the shop")
        return {tool: tool.run(box, project)[0] for tool in TOOLS}


def planted() -> None:
    """Print, for each planted change, the findings that each tool did not have before it."""
    cases = tomllib.loads(PLANTED.read_text(encoding="utf-8"))
    at_start = findings_after(cases["start"])
    for kind in ("faults", "sound"):
        for title, script in cases[kind].items():
            print(f"{kind}: {title}", flush=True)
            for tool, findings in findings_after(cases["start"], script).items():
                for finding in findings:
                    if finding not in at_start[tool]:
                        print(f"    {tool.name}: {finding}")


def check_repository(repository: str, pinned: str) -> dict[Tool, tuple[list[Finding], float]]:
    """Return each tool's findings in a fresh checkout of a repository, and its processor seconds."""
    with sandbox() as box:
        furnish(box)
        checkout = box.folder / "checkout"
        box.git(box.folder, "clone", "--shared", "--no-checkout", clone_of(repository, REPOSITORIES), checkout)
        fill_in_large_files(box, checkout, [pinned])
        box.git(checkout, "checkout", "--force", "--detach", pinned)
        return {tool: tool.run(box, checkout) for tool in TOOLS}


def key_of(repository: str, finding: Finding) -> str:
    """Return a short name for a finding. Its numbers are left out, since some count the days until today."""
    wording = re.sub(r"\d+", "", finding.message)
    text = f"{repository} {finding.file} {finding.line} {finding.rule} {wording}"
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def print_verdicts(tool: Tool, found: list[tuple[str, Finding]]) -> None:
    """Print how a sample of the findings was judged, and those that have no verdict. Their keys pick the sample."""
    with open(LABELS, encoding="utf-8") as table:
        labels = {row["key"]: row["verdict"] for row in csv.DictReader(table, delimiter="\t")}
    verdicts: Counter[str] = Counter()
    for repository, finding in sorted(found, key=lambda pair: key_of(*pair))[:SAMPLE_SIZE]:
        key = key_of(repository, finding)
        verdicts[labels.get(key, "no label")] += 1
        if key not in labels:
            print(f"    no label: {key} {tool.name} {repository} {finding}")
    print(f"    sample: {dict(verdicts)}")


def public() -> None:
    """Print how much each tool finds in the public repositories, how long it takes and how often it is right."""
    results = {name: check_repository(name, pinned) for name, pinned in pinned_commits(REPOSITORIES).items()}
    for tool in TOOLS:
        found = [(name, finding) for name, result in results.items() for finding in result[tool][0]]
        above_info = [(name, finding) for name, finding in found if finding.level != "info"]
        seconds = [result[tool][1] for result in results.values()]
        print(f"{tool.name}: {len(above_info)} findings, and {len(found) - len(above_info)} more at info")
        print(f"    by repository: {dict(Counter(name for name, _ in above_info).most_common())}")
        print(f"    by rule: {dict(Counter(finding.rule for _, finding in above_info).most_common())}")
        print(f"    processor seconds: median {statistics.median(seconds):.2f}, most {max(seconds):.2f}")
        print_verdicts(tool, above_info)


def main(names: list[str]) -> None:
    """Print each tool's version, and run the parts that are named, or both."""
    parts = {"planted": planted, "public": public}
    if set(names) - set(parts) or not all(shutil.which(tool.program) for tool in TOOLS):
        sys.exit(__doc__)
    with sandbox() as box:
        furnish(box)
        for tool in TOOLS:
            print(f"{tool.name}: {box.run([tool.program, '--version']).strip()}")
    for name in names or parts:
        parts[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
