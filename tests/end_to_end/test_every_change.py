"""For every change in every format: nothing is lost, nothing else moves, and undo gives back every byte."""

import json
import random

import pytest
from click.testing import CliRunner

from fusty.agents.claude import project_folder_name
from fusty.cli import fusty
from fusty.text.source import decode_text
from support import needs, samples
from support.world import tree, write

OLD = {"importance": 2, "confidence": 0.1, "created_at": "2025-01-01"}
LOG = "# Lessons\n\n" + samples.overlapping(35).partition("\n\n")[2].replace("---\n\n", "")
BULLETS = "# Lessons\n\n" + "".join(f"- {samples.prose(n)}\n  {samples.prose(-n - 1)}\n" for n in range(33))
BULLETS += "".join(f"- Retry flaky uploads with backoff {word}\n" for word in ("one", "two", "three"))
TASKS = "# Tasks\n\n## Phase\n\n" + "".join(
    f"- [{'x' if n % 3 else ' '}] {samples.prose(n)}\n  {samples.prose(-n)}\n" for n in range(1, 9)
)
CTX = samples.ctx() | {".context/LEARNINGS.md": samples.overlapping(40), ".context/TASKS.md": TASKS}
PLAYBOOK = {
    ".devt/learning-playbook.md": samples.playbook(
        *(samples.lesson(n, evidence=samples.prose(-n), **(OLD if n % 4 == 0 else {})) for n in range(25))
    )
}
KB = samples.kb(*(samples.note(f"n{n}", "backlog_item", status="done", extra="[a,  b] # kept") for n in range(4)))
INDEX = "".join(f"- {samples.on_a_subject(n)}\n" for n in range(205))
ARIA = (
    samples.aria(6, "2026-09-01")
    | samples.idea("warm cache job")
    | samples.idea("warm cache metrics")
    | samples.idea("other")
)
ARIA |= {
    "guides/a.md": samples.aria_note("A", "x"),
    "guides/b.md": samples.aria_note("B", "x"),
    **{f"projects/{name}/patterns/sync.md": samples.aria_note(f"Sync {name}") for name in "pq"},
    "intake/clippings/c.md": f"{samples.prose('clip')}\n",
    "intake/ideas-backlog.md": samples.backlog(2, "2026-01-01"),
    "TODO.md": "# Todo\n",
    "CLAUDE.md": "Be brief.\n",
}
AUDIT = [
    {"action": "promote", "entries": ["note 0"], "to": "note", "related": [{"path": "guides/a.md", "why": "alike"}]},
    {"action": "promote", "entries": ["note 1"], "to": "memory", "text": "Shorter."},
    {"action": "merge", "entries": ["note 2"], "into": "guides/b.md"},
    {"action": "reject", "id": "note 3", "reason": "known"},
    {"action": "reclassify", "id": "note 4", "to": "ideas"},
    {"action": "promote", "entries": ["note 5"], "to": "rule"},
    {
        "action": "bundle",
        "entries": ["warm cache job", "warm cache metrics"],
        "title": "Warm",
        "to": "adr",
        "text": "Both.",
    },
    {"action": "route", "id": "other", "to": "todo"},
    {"action": "graduate", "path": "intake/clippings/c.md", "tags": ["x"]},
    {"action": "tags", "rename": {"x": "y"}},
    {"action": "migrate-ideas"},
]
# Files, then commands in which ANY stands for an entry picked at random and GROUP for a proposed group.
CASES = {
    "ctx consolidate": (CTX, "consolidate --group GROUP"),
    "ctx split": (CTX, "split"),
    "ctx split conventions": (CTX | {".context/CONVENTIONS.md": samples.sections(20)}, "split .context/CONVENTIONS.md"),
    "ctx compact": (CTX, "compact"),
    "ctx archive": (CTX, "archive ANY", "restore SAME"),
    "log consolidate": ({"lessons.md": LOG}, "consolidate --group GROUP"),
    "log split": ({"lessons.md": LOG}, "split lessons.md"),
    "log archive": ({"lessons.md": LOG}, "archive ANY", "restore SAME"),
    "bullets consolidate": ({"lessons.md": BULLETS}, "consolidate --group GROUP"),
    "bullets split": ({"lessons.md": BULLETS}, "split lessons.md"),
    "bullets archive": ({"lessons.md": BULLETS}, "archive ANY", "restore SAME"),
    "playbook compact": (PLAYBOOK, "compact"),
    "playbook archive": (PLAYBOOK, "verify ANY", "archive ANY", "restore SAME"),
    "pyrite": (KB, "verify ANY", "archive ANY", "restore SAME", "compact"),
    "markdown": (
        {f"docs/adr/000{n}-a.md": f"# T{n}\n\n{samples.prose(n)}\n" for n in range(3)},
        "archive ANY",
        "restore SAME",
        "verify ANY",
    ),
    "serena": (
        {f".serena/memories/{n}.md": f"# T{n}\n\n{samples.prose(n)}\n" for n in range(3)},
        "archive ANY",
        "restore SAME",
    ),
    "agent split": ({"CLAUDE.md": samples.sections(25)}, "split CLAUDE.md"),
    "agent archive": ({"CLAUDE.md": samples.sections(5)}, "archive ANY", "restore SAME"),
    "memory split": ({"~/MEMORY.md": INDEX}, "split"),
    "memory archive": (
        {"~/MEMORY.md": "- [a](a.md) — one\n", "~/a.md": f"{samples.prose(1)}\n"},
        "archive a.md",
        "restore SAME",
    ),
    "aria archive": (ARIA, "archive ANY", "restore SAME", "reindex"),
    "aria apply": (ARIA, "apply PLAN"),
}


def run(*arguments):
    result = CliRunner().invoke(fusty, [*map(str, arguments), "--format", "json"], catch_exceptions=False)
    return json.loads(result.stdout)


def saved(text, chance):
    text = text.replace("\n", chance.choice(["\n", "\r\n"]))
    return (text.rstrip() if chance.random() < 0.3 else text).encode(
        chance.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])
    )


def lines_of(files):
    return {line.strip() for data in files.values() for line in decode_text(data or b"").split("\n")}


def is_subsequence(short, long):
    rest = iter(long)
    return all(item in rest for item in short)


def check_change(before, after):
    # Only dates, tags and lifecycle fields, and headings that describe an archive, may be rewritten.
    rewritable = ("tags:", "lifecycle:", "Last updated:", "dismissal-reason:", "archived-from:", "- **Result", "---")
    assert [line for line in lines_of(before) - lines_of(after) if line and not line.startswith(rewritable)] == []
    for path in before.keys() & after.keys():
        if before[path] and before[path] != after[path]:
            mark = next(mark for mark in (b"\xef\xbb\xbf", b"\xff\xfe", b"") if before[path].startswith(mark))
            old, new = (
                data[len(mark) :].decode("utf-16-le" if mark == b"\xff\xfe" else "utf-8")
                for data in (before[path], after[path])
            )
            assert after[path].startswith(mark)
            assert "\r\n" not in old or "\n" not in new.replace("\r\n", "")
            kept = [line for line in old.splitlines(True)[:-1] if line.strip("-\r\n") and line in new.splitlines(True)]
            assert is_subsequence(kept, new.splitlines(True)) or len(set(kept)) < len(kept)


@pytest.mark.parametrize("seed", range(25 if needs.ORIGINAL_ENVIRONMENT.get("FUSTY_LONG") else 4))
@pytest.mark.parametrize("case", CASES)
def test_every_change_keeps_every_entry_and_can_be_undone_to_the_byte(world, monkeypatch, case, seed):
    chance, (files, *commands) = random.Random(f"{case}{seed}"), CASES[case]
    monkeypatch.chdir(project := world.project())
    memory = world.home / ".claude/projects" / project_folder_name(project) / "memory"
    memory.mkdir(parents=True)
    for name, text in files.items():
        write(memory if name[0] == "~" else project, {name.removeprefix("~/"): saved(text, chance)})
    write(world.folder, {"plan.json": json.dumps({"items": chance.sample(AUDIT, chance.randint(4, len(AUDIT)))})})

    def state():
        return tree(project) | {f"~{path}": data for path, data in tree(world.home / ".claude").items()}

    states, title = [state()], ""
    for command in commands:
        names = {"PLAN": world.folder / "plan.json"}
        if "GROUP" in command:
            names["GROUP"] = run("consolidate", "--dry-run")["groups"][0]["id"]
        elif "ANY" in command:
            found = [r for r in run("search", "b*", "-n", "99")["results"] if r["type"] != "introduction"]
            names["ANY"] = chance.choice(found)["id"]
        elif "SAME" in command:
            found = run("search", title.removesuffix(".md") if len(title) > 1 else "b*", "--include-archived")[
                "results"
            ]
            names["SAME"] = next(r["id"] for r in found if r["lifecycle"] == "archived" and r["title"] == title)
        result = run(*(names.get(word, word) for word in command.split()), "--yes")
        assert result["applied"]
        title = result.get("entries", [{}])[0].get("title", "")
        states.append(state())
        check_change(*states[-2:])
    for expected in reversed(states[:-1]):
        run("undo", "--yes")
        assert state() == expected
