"""Random edits in every format, mixed with rounds, restores and accepts: nothing that the daemon read is ever lost."""

import random

import pytest

from fusty.formats import FORMATS
from fusty.text.source import decode_text
from support import needs, samples
from support.guarded import Guarded
from support.samples import prose

SEEDS = range(20 if needs.ORIGINAL_ENVIRONMENT.get("FUSTY_LONG") else 2)
STEPS = 14


class Listed:
    """One file of entries. Each is a number, and the seed of its text or None once it has been gutted."""

    def __init__(self, path, head, heading, body, around=(), in_memory=False):
        self.path = path
        self.head = head
        self.heading = heading
        self.body = body
        self.around = dict(around)
        self.in_memory = in_memory

    def files(self, entries):
        blocks = (self.heading(number) + ("" if seed is None else self.body(seed)) for number, seed in entries)
        return {self.path: self.head + "".join(blocks)}


class Filed(Listed):
    """A file for each entry."""

    def files(self, entries):
        names = (
            self.path.format(f"{number:04}-{at}" if repeats(entries, at) else f"{number:04}")
            for at, (number, _) in enumerate(entries)
        )
        return {
            name: self.heading(number) + ("" if seed is None else self.body(seed))
            for name, (number, seed) in zip(names, entries, strict=True)
        }


def repeats(entries, at):
    return entries[at][0] in [number for number, _ in entries[:at]]


def paragraph(seed):
    return f"{prose((seed, 1))}.\n{prose((seed, 2))}.\n\n"


def section(number):
    return f"## Lesson {number}\n\n"


def nothing(_):
    return ""


LAYOUTS = {
    "ctx": Listed(
        ".context/LEARNINGS.md",
        "# Learnings\n\n",
        lambda number: f"## [2026-01-05-{number:06}] Lesson {number}\n\n",
        lambda seed: f"**Context**: {prose(seed)}.\n\n**Lesson**: {prose((seed, 1))}.\n\n---\n\n",
        samples.ctx(0),
    ),
    "log": Listed("LEARNINGS.md", "# Learnings\n\n", section, paragraph),
    "log of underlined headings": Listed("lessons.md", "Lessons\n=====\n\n", "Lesson {}\n-----\n\n".format, paragraph),
    "log of bullets": Listed("lessons.md", "# Lessons\n\n", nothing, lambda seed: f"- {prose(seed)}\n"),
    "log of rows": Listed(
        "DECISIONS.md",
        "| id | choice |\n|---|---|\n",
        nothing,
        lambda seed: f"| {prose(seed, 1)} | {prose((seed, 1))} |\n",
    ),
    "playbook": Listed(
        ".devt/learning-playbook.md",
        "# Playbook\n\n",
        nothing,
        lambda seed: f"---\ndescription: {prose(seed)}\ncategory: testing\n",
    ),
    "agent": Listed("CLAUDE.md", "# Guide\n\n", section, paragraph),
    "agent's memory index": Listed("MEMORY.md", "", nothing, lambda seed: f"- {prose(seed)}\n", in_memory=True),
    "markdown": Filed("docs/adr/{}-choice.md", "", "# Choice {}\n\n".format, paragraph),
    "markdown memories": Filed("m{}.md", "", "---\nname: m{}\n---\n".format, paragraph, in_memory=True),
    "pyrite": Filed("kb/n{}.md", "", "---\nid: n{}\ntype: note\n---\n".format, paragraph, {"kb/kb.yaml": "name: kb\n"}),
    "aria": Filed("guides/g{}.md", "", "---\ntags: [a]\n---\n# Guide {}\n\n".format, paragraph, samples.aria()),
    "codemap": Listed("CODEMAP.md", "# Map\n\n", section, paragraph),
}


def edited(entries, chance):
    """Return the entries after one random edit."""
    some = set(chance.sample(range(len(entries)), chance.randint(0, len(entries))))
    kept = [entry for at, entry in enumerate(entries) if at not in some]
    new = [(100 + chance.randrange(900), chance.random()) for _ in range(chance.randint(1, 4))]
    edits = {
        "delete": kept,
        "renumber": [(at, seed) for at, (_, seed) in enumerate(kept)],
        "gut": [(number, None if at in some else seed) for at, (number, seed) in enumerate(entries)],
        "reorder": chance.sample(entries, len(entries)),
        "repeat a heading": [(0 if at in some else number, seed) for at, (number, seed) in enumerate(entries)],
        "overwrite": new,
        "add": entries + new,
    }
    return edits[chance.choice(sorted(edits))]


class Play:
    def __init__(self, world, layout, entries):
        self.layout = layout
        self.site = Guarded(world, layout.around)
        self.folder = self.site.memory if layout.in_memory else self.site.project
        self.names = set()
        self.write(entries)
        self.site.watch()

    def write(self, entries):
        files = self.layout.files(entries)
        self.site.put(dict.fromkeys(self.on_disk().keys() - files.keys()) | files, self.folder)
        self.names |= files.keys()

    def on_disk(self):
        return {name: (self.folder / name).read_bytes() for name in self.names if (self.folder / name).exists()}


def lines_in(contents):
    return {line.strip() for data in contents for line in decode_text(data or b"").split("\n")} - {""}


def test_every_format_has_a_layout():
    assert {name.replace("'", " ").split()[0] for name in LAYOUTS} == set(FORMATS)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_version_that_was_read_can_be_had_back_and_restoring_removes_nothing(world, name, seed):
    chance = random.Random(f"{name} {seed}")
    entries = [(number, number) for number in range(12)]
    play = Play(world, LAYOUTS[name], entries)
    read = set(play.on_disk().values())
    for _ in range(STEPS):
        entries = edited(entries, chance) or [(0, chance.random())]
        play.write(entries)
        if chance.random() < 0.2:
            continue  # the next edit comes before the daemon looks
        alarms = play.site.wait(chance.choice([0, 0, 0.01, 1])).alarms()
        before = play.on_disk()
        read.update(before.values())
        answer = chance.choice(["restore", "restore", "accept", "neither"])
        if alarms and answer == "restore":
            assert play.site.restore().alarms() == []
            assert lines_in(play.on_disk().values()) >= lines_in(before.values())
            read.update(play.on_disk().values())
        elif alarms and answer == "accept":
            play.site.accept(alarms[0])
            assert alarms[0].id not in [alarm.id for alarm in play.site.alarms()]
    assert read <= {data for _, data in play.site.versions()}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", sorted(LAYOUTS.keys() - {"codemap"}))  # a code map is made by a tool, and not guarded
def test_restoring_a_wipe_with_nothing_written_since_gives_the_old_bytes(world, name, seed):
    chance = random.Random(f"{name} {seed}")
    layout = LAYOUTS[name]
    entries = [(chance.choice([0, number, number]), number) for number in range(12)]
    if isinstance(layout, Filed):
        entries = [(number, number) for number in range(12)]
    play = Play(world, layout, entries)
    whole = play.on_disk()
    for _ in range(4):
        doomed = chance.sample(entries, chance.randint(8, 12))
        left = entries
        # In one to three steps, each of which deletes some entries and guts the others.
        cuts = sorted(chance.sample(range(1, len(doomed)), chance.randint(0, 2)))
        for start, stop in zip([0, *cuts], [*cuts, len(doomed)], strict=True):
            hit = doomed[start:stop]
            left = [(n, None if (n, s) in hit else s) for n, s in left if (n, s) not in hit or chance.random() < 0.5]
            play.write(left)
            alarms = play.site.alarms()
        assert alarms
        play.site.restore()
        assert play.on_disk() == whole
        assert play.site.wait(chance.choice([0, 1])).alarms() == []
