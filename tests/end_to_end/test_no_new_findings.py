"""No fix makes a new finding that can nudge, in projects of random shape whose files refer to one another."""

import json
import random

import pytest
from click.testing import CliRunner

from fusty.agents.claude import project_folder_name
from fusty.cli import fusty
from fusty.model import Level
from support import needs, samples
from support.samples import prose
from support.scanned import TODAY, scan
from support.world import write

SEEDS = range(30 if needs.ORIGINAL_ENVIRONMENT.get("FUSTY_LONG") else 2)
CODE = {"src/app/main.py": "", "src/app/old.py": "print('renamed later')\n", "docs/setup.md": "# Setup\n\nRun it.\n"}
RENAMED = {"src/app/old.py": "src/app/new.py"}
ALIKE = [f"Flaky uploads need a retry with backoff {word}." for word in ("quickly", "politely", "forever")]


def line(chance, up, *others):
    """Return a sentence that may name or link to a file of the project, whose top is at `up`."""
    endings = [
        "",
        "",
        " Never skip it.",
        " It is in `src/app/main.py`.",
        f" See [the setup]({up}docs/setup.md).",
        *others,
    ]
    return f"{prose(chance.random())}.{chance.choice(endings)}"


def outdated(chance, up):
    """Return lines that a safe fix mends once the file has been renamed."""
    forms = ["Start at `src/app/old.py`.", f"Read [the start]({up}src/app/old.py).", "Mind the\u200b\u200b\u200b gap."]
    return "".join(f"- {prose(chance.random(), 4)}. {form}\n" for form in chance.sample(forms, 3))


def instructions(chance):
    name = chance.choice(["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", "CLAUDE.local.md"])
    up = "../" * name.count("/")
    count = chance.randint(8, 14)
    others = [" See [the guide][guide].", *(f" See [that part](#part-{n})." for n in chance.sample(range(count), 2))]
    parts = []
    for number in range(count):
        kind = chance.choice(["- ", "- ", "1. ", "\n"])
        body = "".join(f"{kind}{line(chance, up, *others)}\n" for _ in range(400 // count))
        extra = chance.choice(
            ["", "", f"@{up}docs/setup.md\n", "```sh\n# not a heading\nmake\n```\n", "### More\n\nSo.\n"]
        )
        if number:  # only the first part has to stay, or no split would be safe
            body = body.replace(" Never skip it.", "")
            extra = extra.removeprefix("@")
        parts.append(f"## Part {number}\n\n{body}\n{extra}\n")
    parts[chance.randrange(count)] += f"{outdated(chance, up)}\n"
    parts[chance.randrange(count)] += f"[guide]: {up}docs/setup.md\n\n"
    rule = f"# Rule\n\nRead [that part](../../{name}#part-{chance.randrange(count)}) first.\n"
    return {name: "# Guide\n\n" + "".join(parts), ".claude/rules/first.md": rule}


def lessons(chance, up, *others):
    """Return the titles and texts of too many lessons, three of which say the same."""
    topics = [prose(chance.random(), 2) for _ in range(5)]
    titles = [f"{chance.choice(topics)} {prose(chance.random(), 2)}" for _ in range(chance.randint(35, 60))]
    found = [(title, line(chance, up, *others)) for title in titles]
    found += [(f"Retry flaky uploads {text.split()[-1][:-1]}", f"{text} [Setup]({up}docs/setup.md)") for text in ALIKE]
    chance.shuffle(found)
    return found


def log(chance):
    name = chance.choice(["lessons.md", "tasks/lessons.md"])
    form = chance.choice(["## 2026-03-02 {}\n\n{}\n\n", "- **{}**: {}\n"])
    text = "".join(form.format(*lesson) for lesson in lessons(chance, "../" * name.count("/")))
    return {
        name: f"# Lessons\n\n{text}",
        "CLAUDE.md": f"# Guide\n\nRead [the lessons]({name}).\n\n{outdated(chance, '')}",
    }


def ctx(chance):
    form = "## [2026-03-02-{:06}] {}\n\n**Lesson**: {}\n\n---\n\n"
    text = "".join(form.format(n, *lesson) for n, lesson in enumerate(lessons(chance, "../", " [Tasks](TASKS.md)")))
    tasks = "".join(f"- [{'x' if n % 5 else ' '}] {line(chance, '../')}\n" for n in range(20))
    return samples.ctx() | {
        ".context/LEARNINGS.md": f"# Learnings\n\n{text}",
        ".context/TASKS.md": f"# Tasks\n\n## Phase\n\n{tasks}",
        ".context/CONVENTIONS.md": samples.sections(chance.randint(3, 20)) + outdated(chance, "../"),
    }


def memory(chance):
    names = [f"note-{number}" for number in range(chance.randint(12, 16))]
    texts = [*ALIKE, *(f"{prose(name)}. See [that one]({chance.choice(names)}.md)." for name in names[len(ALIKE) :])]
    files = {}
    index = []
    for name, text in zip(names, texts, strict=True):
        title = " ".join(text.split()[:5])
        files[f"~/{name}.md"] = f"---\nname: {title}\ndescription: {title}\ntype: feedback\n---\n\n{text}\n"
        index.append(f"- [{title}]({name}.md) — {prose(name, 3)}\n")
    topics = [prose(chance.random(), 2) for _ in range(6)]
    index += [f"- {chance.choice(topics)} {prose(number, 6)}\n" for number in range(200)]
    chance.shuffle(index)
    return files | {"~/MEMORY.md": "".join(index), "CLAUDE.md": "# Guide\n\nBe brief.\n"}


def notes(chance):
    names = [f"n{number}" for number in range(8)]
    made = [
        samples.note(name, "backlog_item", f"{line(chance, '../')} [[{chance.choice(names)}]]", status=status)
        for name, status in zip(names, ["done", "open"] * 4, strict=True)
    ]
    return {f"kb/{name}": text for name, text in samples.kb(*made).items()}


def run(*arguments):
    result = CliRunner().invoke(
        fusty, [*map(str, arguments), "--today", str(TODAY), "--format", "json"], catch_exceptions=False
    )
    return json.loads(result.stdout)


def consolidate(chance, found):
    groups = run("consolidate", "--dry-run")["groups"]
    return run("consolidate", "--yes", *(f"--group={group['id']}" for group in groups))


def archive(chance, found):
    """Archive one entry at random, which for a memory folder is a memory."""
    items = [
        item
        for snapshot in found.snapshots
        for document in snapshot.parsed.memories() or snapshot.parsed.live_documents()
        for item in snapshot.refs(document)
        if item.entry.type != "introduction"
    ]
    return run("archive", chance.choice(items).id, "--yes")


FIXES = {
    "fix": lambda chance, found: run("fix", "--yes"),
    "split": lambda chance, found: run("split", "--yes"),
    "compact": lambda chance, found: run("compact", "--yes"),
    "consolidate": consolidate,
    "archive": archive,
}
CASES = [
    *((instructions, fix) for fix in ("fix", "split", "archive")),
    *((log, fix) for fix in ("fix", "split", "consolidate", "archive")),
    *((ctx, fix) for fix in ("split", "consolidate", "compact", "archive")),
    *((memory, fix) for fix in ("split", "consolidate", "archive")),
    *((notes, fix) for fix in ("compact", "archive")),
]


def fault(finding):
    """Return what a finding says, whichever file it is in. One that moves with its text gets a new id."""
    return finding.check, finding.message.replace(finding.path, "").replace("../", "")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("layout", "fix"), CASES)
def test_no_fix_makes_a_new_finding_that_can_nudge(world, monkeypatch, layout, fix, seed):
    chance = random.Random(f"{layout.__name__} {fix} {seed}")
    project = world.project(CODE)
    monkeypatch.chdir(project)
    memory_folder = world.home / ".claude/projects" / project_folder_name(project) / "memory"
    write(world.home, {".claude/settings.json": "{}", ".codex/config.toml": ""})
    for name, text in layout(chance).items():
        write(memory_folder if name.startswith("~/") else project, {name.removeprefix("~/"): text})
    world.commit(project)
    world.rename(project, RENAMED)
    before = scan(world, project)

    assert FIXES[fix](chance, before)["applied"]

    nudging = [finding for finding in before.findings if finding.level > Level.INFO]
    known_ids = {finding.id for finding in nudging}
    known_faults = {fault(finding) for finding in nudging}
    new = [
        f"{finding.check} {finding.path}:{finding.line} {finding.message}"
        for finding in scan(world, project).findings
        if finding.level > Level.INFO and finding.id not in known_ids and fault(finding) not in known_faults
    ]
    assert new == []
