"""The registered hook command, beside an empty sh script run the same way."""

import shutil
from collections.abc import Iterator

from measure import FUSTY, Figure, sandbox


def figures() -> Iterator[Figure]:
    with sandbox() as box:
        project, *_ = box.watch("ctx/healthy", 200)
        (deep := project.joinpath(*"abcdefghijkl")).mkdir(parents=True)
        (empty := box.folder / "empty.sh").write_text("#!/bin/sh\n")
        empty.chmod(0o755)
        hook = box.hook()
        floor = ("sh", "-c", f"'{empty}' claude prompt 2>/dev/null || true")
        box.run([FUSTY, "daemon", "--once"])
        for name, folder in (("idle hook", project), ("idle hook, 12 deep, 200 projects", deep)):
            idle, baseline = box.race(hook, floor, runs=500, cwd=folder)
            yield Figure(name, idle, "ms", 1.25, baseline, "empty script")

        box.run([FUSTY, "config", "set", "limits.learnings", "1"])
        box.run([FUSTY, "daemon", "--once"])
        (queued,) = box.slot(project).glob("[!.]*")
        saved = shutil.copy2(queued, box.folder)

        def requeue() -> None:
            (box.state / "queue/receipts" / queued.stem).unlink(missing_ok=True)
            shutil.copy2(saved, queued)

        delivering, baseline = box.race(hook, floor, runs=300, cwd=project, before=requeue)
        if "VERBATIM" not in box.run(hook, project):
            raise RuntimeError("the hook did not deliver")
        yield Figure("hook that delivers", delivering, "ms", 5, baseline, "empty script")
