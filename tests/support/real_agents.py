"""Running a real agent against the mock model, and comparing what it sent with what `fusty context` says."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from support import needs

WHOLE = "whole"
NOT_SENT = "not sent"
_HARNESS = needs.REPOSITORY / "tests/rigs/harness.py"


def seeds(usual, long):
    """Return the seeds of an agent's random layouts: more of them with FUSTY_LONG."""
    return range(long if needs.ORIGINAL_ENVIRONMENT.get("FUSTY_LONG") else usual)


def run_agent(world, agent, folder, *options):
    """Give an agent one prompt in a folder, and return the harness's report: its requests, output and exit code."""
    needs.programs(agent, "ip", "node")
    needs.root()
    programs = os.path.dirname(shutil.which(agent, path=needs.ORIGINAL_ENVIRONMENT["PATH"]))
    command = [sys.executable, "-B", _HARNESS, agent, world.home, folder, "--trust", "--bin", programs]
    done = subprocess.run([*command, "--timeout", "240", *options], env=world.env, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def sent_text(report):
    """Return all that reached the model, as JSON."""
    assert report["requests"], report["stderr"]
    return json.dumps(report["requests"], ensure_ascii=False)


@dataclass
class Layout:
    """Some files, by their path from the project, or from the home folder if it starts with `~/`.

    Each of `files` gets a marker at its start, or in the place of a NUL, and one at its end. In a file that may be
    cut, every line should start with a `long_lines` marker. `$PROJECT` in `settings` stands for the project's folder.
    """

    files: dict
    settings: dict = field(default_factory=dict)  # these get no markers
    links: dict = field(default_factory=dict)  # from each link to its target
    start: str = "."
    git: bool = True


def long_lines(count, width=110):
    """Return lines that `compare` numbers, so that it can tell where a cut fell."""
    return "".join(f"\1 {'x' * (width - 16)}\n" for _ in range(count))


def _marked(number, text):
    head, _, body = text.rpartition("\0")
    lines = f"{head}FIRST{number}X\n\n{body}\nLAST{number}X\n".split("\n")
    return "\n".join(line.replace("\1", f"F{number}L{at:05}X") for at, line in enumerate(lines, 1))


def build(world, layout):
    """Write a layout, and return a function from its paths to the real ones."""
    project = world.home / "src/app"

    def place(path):
        full = world.home / path[2:] if path.startswith("~/") else project / path
        full.parent.mkdir(parents=True, exist_ok=True)
        return full

    place(layout.start).mkdir(parents=True, exist_ok=True)
    for number, (path, text) in enumerate(layout.files.items()):
        place(path).write_text(_marked(number, text))
    for path, text in layout.settings.items():
        place(path).write_text(text.replace("$PROJECT", str(project)))
    for path, target in layout.links.items():
        place(path).symlink_to(os.path.relpath(place(target), place(path).parent))
    if layout.git:
        world.commit(project, {".keep": ""})
    return place


def modelled(world, agent, layout, place):
    """Return what `context` says of each file: WHOLE, NOT_SENT, or the line of its cut."""
    (view,) = world.json("context", agent, cwd=place(layout.start))["agents"]
    at_start = [file for file in view["files"] if file["loaded"] == "start"]
    sent = {Path(file["path"]).resolve(): file["cut_at_line"] or WHOLE for file in at_start}
    return {path: sent.get(place(path).resolve(), NOT_SENT) for path in layout.files}


def _observed(number, text, sent):
    """Return WHOLE, NOT_SENT, or the first line of a file that did not arrive whole."""
    if f"FIRST{number}X" not in sent:
        return NOT_SENT
    if f"LAST{number}X" in sent:
        return WHOLE
    lines = text.split("\n")
    arrived = {int(line) for line in re.findall(rf"F{number}L(\d+)X", sent)}
    numbered = [at for at, line in enumerate(lines, 1) if f"F{number}L" in line]
    whole = {at for at in arrived if json.dumps(lines[at - 1], ensure_ascii=False)[1:-1] in sent}
    return next((at for at in numbered if at not in whole), len(lines) - 1)


def _agree(said, seen, text):
    """Whether two verdicts on a file agree. A cut at a blank line is seen only at the next line with a marker."""
    if isinstance(said, int) and isinstance(seen, int) and said < seen:
        return not any(text.split("\n")[said - 1 : seen - 1])
    return said == seen


def compare(world, agent, layout):
    """Demand that `context` names exactly the files that the real agent sends, and the line of each cut."""
    place = build(world, layout)
    model = modelled(world, agent, layout, place)
    texts = {path: place(path).read_text() for path in layout.files}
    sent = sent_text(run_agent(world, agent, place(layout.start)))
    real = {path: _observed(number, text, sent) for number, (path, text) in enumerate(texts.items())}
    differing = [path for path in real if not _agree(model[path], real[path], texts[path])]
    wrong = {path: f"said {model[path]}, was {real[path]}" for path in differing}
    assert not wrong, f"{wrong} in {place('.')}"
    return real
