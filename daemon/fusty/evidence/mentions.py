"""Which files are named by the repository's other files, such as a workflow that passes one to an agent."""

import os
from collections.abc import Collection

from fusty.evidence.git import GitError
from fusty.evidence.snapshot import Snapshot


def named_elsewhere(snapshot: Snapshot, paths: Collection[str]) -> set[str]:
    """Return those of a root's paths that another tracked file names with their folder. If git fails, that is all."""
    endings = {path: "/".join(path.split("/")[-2:]) for path in paths if "/" in path}
    history = snapshot.ages.history if endings else None
    if history is None:
        return set()
    histories = snapshot.ages.histories

    def search() -> list[str]:
        options = ("-I", "--fixed-strings", "--only-matching", "-z", "--no-line-number", "--no-column", "--no-color")
        output = histories.git.run(history.repository, "grep", *options, "-f", "-", lines=endings.values())
        matches = {line.partition("\0")[::2] for line in os.fsdecode(output).split("\n")}
        named = {ending for file, ending in matches if not file.endswith(ending)}
        return [path for path, ending in endings.items() if ending in named]

    try:
        found = histories.remembered(history, f"named {sorted(endings)}", list[str], search)
    except GitError:
        return set(endings)
    histories.save_answers(history)
    return set(found)
