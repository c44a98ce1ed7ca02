"""How many real commits to knowledge files raise a loss in `check --ci --since`.

The repositories and their pinned commits are in replay.tsv. FUSTY_CLONES names a folder with a clone of each at
OWNER/NAME, which is only read. FUSTY_REPLAYED names another `fusty` command to measure, such as an earlier release.
"""

import csv
import json
import os
from collections.abc import Iterator
from pathlib import Path

from measure import FUSTY, Figure, Sandbox, Unavailable, sandbox

REPOSITORIES = Path(__file__).with_suffix(".tsv")
COMMITS_OF_EACH = 32
LEAST_COMMITS = 300
MOST_PERCENT = 5
# Listed here, and not asked of fusty, so that every version of it is given the same commits.
KNOWLEDGE_FILES = (
    ":(glob)**/CLAUDE.md",
    ":(glob)**/AGENTS.md",
    ":(glob)**/GEMINI.md",
    ".cursorrules",
    ".cursor/rules",
    ".claude/rules",
    ".github/copilot-instructions.md",
    ":(glob,icase)**/lessons.md",
    ":(glob,icase)**/learnings.md",
    ":(glob,icase)**/decisions.md",
    ".context/CONVENTIONS.md",
    ".context/CONSTITUTION.md",
    ":(glob)**/adr/*.md",
    ":(glob)**/adrs/*.md",
    ":(glob)**/decisions/*.md",
    ":(glob)memory-bank/*.md",
)


def pinned_commits(repositories: Path = REPOSITORIES) -> dict[str, str]:
    """Return each repository's pinned commit, by its name on GitHub."""
    with open(repositories) as table:
        return {row["repository"]: row["commit"] for row in csv.DictReader(table, delimiter="\t")}


def clone_of(name: str, repositories: Path = REPOSITORIES) -> Path:
    """Return where a repository's clone is, or exit and say how to get it."""
    folder = os.environ.get("FUSTY_CLONES")
    if not folder or not Path(folder, name).is_dir():
        raise Unavailable(
            f"This benchmark needs the repositories in {repositories}. Set FUSTY_CLONES to a folder, and clone each:\n"
            f'git clone --bare https://github.com/{name} "$FUSTY_CLONES/{name}"'
        )
    return Path(folder, name).resolve()


def chosen_commits(box: Sandbox, checkout: Path, pinned: str) -> list[str]:
    """Return the latest commits, merges aside, that change or delete a knowledge file. A move counts as deleting."""
    options = ("--no-merges", "--no-renames", "--diff-filter=MD", "--format=%H")
    return box.git(checkout, "log", *options, pinned, "--", *KNOWLEDGE_FILES).split()[:COMMITS_OF_EACH]


def fill_in_large_files(box: Sandbox, checkout: Path, commits: list[str]) -> None:
    """Let an empty file stand for each one that the clone lacks, if it was made without its largest files."""
    parents = [f"{commit}^" for commit in commits]
    objects = box.git(checkout, "rev-list", "--objects", "--no-walk", "--missing=print", *commits, *parents)
    empty = box.git(checkout, "hash-object", "-w", os.devnull).strip()
    for line in objects.splitlines():
        if line.startswith("?"):
            box.git(checkout, "update-ref", f"refs/replace/{line.removeprefix('?')}", empty)


def losses_in(box: Sandbox, checkout: Path, commit: str) -> list[str]:
    """Check a commit out, and return the message of each loss that it raises against its parent."""
    box.git(checkout, "checkout", "--force", "--detach", commit)
    command = os.environ.get("FUSTY_REPLAYED", FUSTY)
    report = json.loads(box.run([command, "check", "--ci", "--since", f"{commit}^", "--format", "json"], checkout))
    return [finding["message"] for finding in report["findings"] if finding["check"] == "knowledge-lost"]


def replay(name: str, pinned: str) -> Iterator[bool]:
    """Yield whether each of a repository's chosen commits raises a loss, and print those that do."""
    with sandbox() as box:
        checkout = box.folder / "checkout"
        box.git(box.folder, "clone", "--shared", "--no-checkout", clone_of(name), checkout)
        commits = chosen_commits(box, checkout, pinned)
        fill_in_large_files(box, checkout, commits)
        for commit in commits:
            messages = losses_in(box, checkout, commit)
            for message in messages:
                print(f"     {name} {commit[:10]}: {message}", flush=True)
            yield bool(messages)


def figures() -> Iterator[Figure]:
    """Yield how many commits were replayed, and the share of them that raised a loss."""
    raised = [is_loss for name, pinned in pinned_commits().items() for is_loss in replay(name, pinned)]
    yield Figure("real commits replayed", len(raised), "", LEAST_COMMITS, at_least=True)
    yield Figure(f"those that raise a loss ({sum(raised)})", 100 * sum(raised) / len(raised), "%", MOST_PERCENT)
