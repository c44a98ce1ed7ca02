"""How many bytes pass through an agent that follows the tidy skill to the letter.

The count takes in the skill, each command as typed, all that it prints, and the plan. It leaves out what the agent says
to the person. The instruction file is from a clone in FUSTY_CLONES, at its commit in claims.tsv.
"""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from claims import REPOSITORIES
from measure import FUSTY, Figure, Sandbox, sandbox
from replay import clone_of, pinned_commits

SKILL = Path(__file__).parent.parent / "nudges/skills/fusty-tidy/SKILL.md"
REPOSITORY = "23blocks-OS/ai-maestro"  # its CLAUDE.md has 41 KB
CASE = "ctx/overgrown"
MOST_KILOBYTES_FOR_A_SPLIT = 25
MOST_TIMES_THE_MERGED_TEXT = 2


class Agent:
    """Takes the skill's steps in a project, and counts the bytes that it reads and writes."""

    def __init__(self, box: Sandbox, project: Path) -> None:
        self._box = box
        self._project = project
        self._skill = SKILL.read_text(encoding="utf-8")
        self.passed = len(self._skill.encode())

    def run(self, command: str, groups: tuple[str, ...] = ()) -> str:
        """Run a command as the skill words it, and return its result."""
        if f"`@FUSTY@ {command}`" not in self._skill:
            raise RuntimeError(f"the skill no longer says `{command}`")
        typed = command.replace("--group GROUP", " ".join(f"--group {group}" for group in groups))
        arguments = [str(self._plan) if word == "PLAN" else word for word in typed.split()]
        done = subprocess.run(
            [FUSTY, *arguments], cwd=self._project, env=self._box.env, input=b"", capture_output=True, check=True
        )
        self.passed += len(" ".join(["fusty", *arguments])) + len(done.stdout) + len(done.stderr)
        return done.stdout.decode()

    def apply(self, items: list[dict[str, Any]]) -> None:
        """Write a plan, try it and carry it out."""
        self.passed += self._plan.write_bytes(json.dumps({"items": items}, ensure_ascii=False).encode())
        self.run("apply PLAN --dry-run --brief")
        self.run("apply PLAN --yes --brief")
        self.require_a_change()

    def require_a_change(self) -> None:
        """Stop if the journal is empty, since the bytes would then prove nothing."""
        if not json.loads(self._box.run([FUSTY, "undo", "--list", "--format", "json"], self._project))["changes"]:
            raise RuntimeError("nothing was changed")

    @property
    def _plan(self) -> Path:
        return self._box.folder / "plan.json"


def splitting() -> Figure:
    """Split a real file as proposed, but through a plan, in which the agent says when to read each side file."""
    with sandbox() as box:
        project = box.folder / "app"
        project.mkdir()
        commit = pinned_commits(REPOSITORIES)[REPOSITORY]
        text = box.git(clone_of(REPOSITORY, REPOSITORIES), "show", f"{commit}:CLAUDE.md")
        (project / "CLAUDE.md").write_text(text, encoding="utf-8")
        agent = Agent(box, project)
        agent.run("why")
        groups = json.loads(agent.run("split --dry-run --format json"))["groups"]
        agent.apply([split_item(group) for group in groups])
        name = f"split of {len(text.encode()) / 1000:.0f} KB: bytes beyond the file"
        return Figure(name, agent.passed / 1000, "KB", MOST_KILOBYTES_FOR_A_SPLIT)


def split_item(group: dict[str, Any]) -> dict[str, Any]:
    """Return the plan's item for a proposed group."""
    when = group["when"] or f"you work on {group['title']}"
    return {
        "action": "split",
        "entries": group["lines"],
        "title": group["title"],
        "when": when,
        "paths": group["paths"],
    }


def consolidating(*, rewrites: bool) -> Figure:
    """Merge every proposed group. If it `rewrites`, the agent writes out each text itself, as long as the draft."""
    with sandbox() as box:
        project = box.copy(CASE, "app")
        # The agent never sees this; it tells how much text is merged, and stands in for the agent's own words.
        whole = json.loads(box.run([FUSTY, "consolidate", "--dry-run", "--format", "json"], project))["groups"]
        merged = sum(len(entry["text"].encode()) for group in whole for entry in group["entries"])
        agent = Agent(box, project)
        agent.run("why")
        listed = json.loads(agent.run("consolidate --dry-run --brief --format json"))["groups"]
        ids = tuple(group["id"] for group in listed)
        agent.run("consolidate --dry-run --brief --group GROUP", ids)
        if rewrites:
            agent.apply([{"action": "consolidate", "group": group["id"], "text": group["draft"]} for group in whole])
        else:
            agent.run("consolidate --yes --brief --format json --group GROUP", ids)
            agent.require_a_change()
        name = f"merging {len(ids)} groups, {'each rewritten' if rewrites else 'as drafted'}"
        return Figure(name, agent.passed / 1000, "KB", MOST_TIMES_THE_MERGED_TEXT, merged / 1000, "the merged text")


def figures() -> Iterator[Figure]:
    """Yield the bytes of a split, and of a consolidation with and without rewriting."""
    yield splitting()
    yield consolidating(rewrites=False)
    yield consolidating(rewrites=True)
