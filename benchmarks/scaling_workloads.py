"""The kinds of knowledge that grow, each with the commands whose work grows with it."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from scaling_site import Site, require, say

# Grouping is skipped past a limit, which would flatter the larger size of a workload that crosses it.
_NO_GROUPING = 'checks.overlapping-entries = "off"\n'


@dataclass(frozen=True)
class Workload:
    """Fills a site with `size` of something, and measures commands in it."""

    name: str
    usual_size: int
    run: Callable[[Site, int], None]


WORKLOADS: list[Workload] = []


def workload(usual_size: int) -> Callable[[Callable[[Site, int], None]], None]:
    """Register a workload under its function's name."""
    return lambda run: WORKLOADS.append(Workload(run.__name__, usual_size, run))


def lesson(number: int) -> str:
    """Return an entry of a log. Each five in a row share a subject."""
    title = f"{say(number // 5, words=2)} {say(number, 'title', words=2)}"
    return (
        f"## 2026-03-{number % 28 + 1:02} {title}\n\n{say(number // 5, words=6)} {say(number)}.\n{say(-number, 1)}.\n\n"
    )


def log_of(numbers: Iterable[int]) -> str:
    """Return a log of lessons."""
    return "# Learnings\n\n" + "".join(map(lesson, numbers))


def guide_of(numbers: Iterable[int]) -> str:
    """Return an instruction file with these sections."""
    sections = (
        f"## Part {say(number, words=2)}\n\n- {say(number, 1)}\n- {say(number, 2)}\n- {say(number, 3)}\n\n"
        for number in numbers
    )
    return "# Guide\n\n" + "".join(sections)


def found(result: Any, check: str) -> list[Any]:
    """Return one check's findings in a command's JSON."""
    return [finding for finding in result["findings"] if finding["check"] == check]


def watch(site: Site) -> None:
    """Have the daemon watch the project, and measure its first round."""
    site.run("add", str(site.project))
    site.measure("first round", "daemon", "--once")


def lose_and_restore(site: Site, path: str, remains: str) -> None:
    """Measure the round that notices that most of a file has gone, and then putting it back among newer text."""
    before = site.get(path)
    site.put(path, f"{remains}Written since.\n")
    site.measure("round after a loss", "daemon", "--once")
    site.measure("restore --lost", "restore", "--lost", "--yes")
    require(set(before.split("\n")) <= set(site.get(path).split("\n")), f"{path} was not restored")


def archive_and_restore(site: Site, path: str, places: list[str], start: str) -> None:
    """Measure archiving the entries of a file at these places, and restoring them. Each one's line has this start."""
    count = site.get(path).count(f"\n{start}")
    files = set(site.project.rglob("*.md"))
    site.measure("archive", "archive", "--yes", *places)
    require(site.get(path).count(f"\n{start}") == count - len(places), "the entries were not archived")
    (archive,) = set(site.project.rglob("*.md")) - files
    numbered = enumerate(site.get(archive).split("\n"), 1)
    site.measure("restore", "restore", "--yes", *(f"{archive}:{n}" for n, line in numbered if line.startswith(start)))
    require(site.get(path).count(f"\n{start}") == count, "the archived entries were not restored")


@workload(200)
def entries_read(site: Site, size: int) -> None:
    site.put("CLAUDE.md", "Read LEARNINGS.md\n")
    site.put("LEARNINGS.md", log_of(range(size)))
    require(site.measure_json("check", "check")["roots"], "the log was not found")
    watch(site)
    site.measure("status", "status")
    site.measure("why", "why")
    site.measure("search", "search", say(0, words=1))
    site.measure("show", "show", "LEARNINGS.md:3")
    site.measure("report", "report", "--output", "-")
    site.measure("audit", "audit")
    site.measure_dialogue("review", "review")


@workload(200)
def entries_moved(site: Site, size: int) -> None:
    site.put("CLAUDE.md", "Read LEARNINGS.md\n")
    log = log_of(range(size)) + "See [the top](#learnings).\n"
    site.put("LEARNINGS.md", log)
    site.measure("split", "split", "--yes")
    require(len(site.get("LEARNINGS.md")) < len(log), "nothing was split off")
    site.measure("undo", "undo", "--yes")
    require(site.get("LEARNINGS.md") == log, "the split was not undone")
    groups = site.measure_json("consolidate --dry-run", "consolidate", "--dry-run")["groups"]
    site.measure("consolidate", "consolidate", "--yes", *(f"--group={group['id']}" for group in groups))
    require(site.get("LEARNINGS.md") != log, "nothing was merged")


@workload(500)
def entries_archived(site: Site, size: int) -> None:
    site.put(".fusty.toml", _NO_GROUPING)
    site.put("LEARNINGS.md", log_of(range(size)))
    places = [f"LEARNINGS.md:{3 + 5 * number}" for number in range(0, size, 2)]
    archive_and_restore(site, "LEARNINGS.md", places, "## ")
    titles = [lesson(number).split("\n")[0].split(" ", 2)[2] for number in range(0, size, 2)]
    edits = [{"action": "edit", "path": "LEARNINGS.md", "old": say(number), "new": "x"} for number in range(1, 40, 2)]
    site.measure_plan("apply", [*edits, *({"action": "archive", "id": title} for title in titles)])
    require(site.get("LEARNINGS.md").count("## ") == size // 2, "the plan was not applied")


@workload(300)
def bullets(site: Site, size: int) -> None:
    lines = [
        f"\n## {say(number, words=2)}\n\n" * (number % 10 == 0)
        + f"- 2026-03-01: {say(number // 5, words=4)} {say(number)}\n"
        for number in range(size)
    ]
    site.put(".fusty.toml", _NO_GROUPING)
    site.put("CLAUDE.md", "Read LEARNINGS.md\n")
    site.put("LEARNINGS.md", "# Learnings\n" + "".join(lines))
    site.measure("split", "split", "--dry-run")
    numbered = enumerate(site.get("LEARNINGS.md").split("\n"), 1)
    places = [f"LEARNINGS.md:{number}" for number, line in numbered if line.startswith("- ")]
    archive_and_restore(site, "LEARNINGS.md", places[::2], "- 2026")


@workload(400)
def entries_changed(site: Site, size: int) -> None:
    site.put(".fusty.toml", _NO_GROUPING)
    site.put("LEARNINGS.md", log_of(range(size)))
    site.commit()
    watch(site)
    site.put("LEARNINGS.md", log_of(range(size)).replace(".\n\n", " and more.\n\n"))
    site.measure("round after edits", "daemon", "--once")
    site.measure("log -p", "log", "-p")
    site.measure_dialogue("review --changes", "review", "--changes")
    site.put("LEARNINGS.md", log_of(range(3)))
    require(found(site.measure_json("check --since", "check", "--since", "HEAD"), "knowledge-lost"), "no loss")
    site.put("LEARNINGS.md", log_of(range(size)))
    site.run("daemon", "--once")
    lose_and_restore(site, "LEARNINGS.md", log_of(range(0, size, 3)))


@workload(300)
def sections(site: Site, size: int) -> None:
    site.put("CLAUDE.md", guide_of(range(size)))
    watch(site)
    site.measure("context", "context")
    lose_and_restore(site, "CLAUDE.md", guide_of(range(0, size, 3)))
    site.measure("split", "split", "--dry-run")


@workload(100)
def reference_sections(site: Site, size: int) -> None:
    def section(number: int) -> str:
        files = "".join(f"- `src/p{number}/{name}.py` is {say(number, name, words=16)}.\n" for name in "abcdefghij")
        return f"## {say(number, words=2)} architecture\n\n{files}\n"

    site.put("CLAUDE.md", "# Guide\n\n" + "".join(map(section, range(size))))
    site.measure("split", "split", "--yes")
    require(site.get("CLAUDE.md").count("Read [") > size // 2, "most sections did not move")


@workload(300)
def copies(site: Site, size: int) -> None:
    guide = guide_of(range(size))
    site.put("CLAUDE.md", guide)
    site.put("AGENTS.md", guide)
    site.put(".claude/rules/again.md", guide_of(range(0, size, 2)))
    site.commit()
    site.put("AGENTS.md", guide_of(number + size * (number % 20 == 0) for number in range(size)))
    site.commit()
    result = site.measure_json("check", "check")
    require(found(result, "duplicate-instruction"), "no duplicates")
    (diverged,) = found(result, "diverged-copies")
    fix = diverged["fixes"][0]["name"]
    site.measure_plan("apply", [{"action": "fix", "id": diverged["id"], "name": fix}])


@workload(300)
def firm_rules(site: Site, size: int) -> None:
    def rules(verb: str) -> str:
        return "".join(
            f"- {verb} use {say(number % 40, words=2)} for {say(number, words=3)}.\n" for number in range(size)
        )

    site.put("CLAUDE.md", f"# Guide\n\n{rules('Always')}")
    site.put(site.memory / "MEMORY.md", rules("Always"))
    watch(site)
    site.put(site.memory / "MEMORY.md", rules("Never"))
    site.measure("round after reversals", "daemon", "--once")
    site.measure("audit", "audit")


@workload(300)
def tasks_and_decisions(site: Site, size: int) -> None:
    site.put(".fusty.toml", _NO_GROUPING)
    site.put(".context/CONSTITUTION.md", "# Constitution\n")
    site.put(".context/TASKS.md", "# Tasks\n\n" + "".join(f"- [x] {say(number)}\n" for number in range(size)))
    decisions = (f"## [2026-01-01-{number:06}] {say(number, words=4)}\n\n{say(number)}\n\n" for number in range(size))
    index = "<!-- INDEX:START -->\n| Date | Decision |\n|---|---|\n| 2020-01-01 | Gone |\n<!-- INDEX:END -->\n"
    site.put(".context/DECISIONS.md", f"# Decisions\n\n{index}\n" + "".join(decisions))
    site.measure("reindex", "reindex", "--yes")
    require(site.get(".context/DECISIONS.md").count("\n|") > size, "no index was made")
    numbered = enumerate(site.get(".context/DECISIONS.md").split("\n"), 1)
    places = [f".context/DECISIONS.md:{number}" for number, line in numbered if line.startswith("## ")]
    archive_and_restore(site, ".context/DECISIONS.md", places[::2], "## [")
    site.measure("compact", "compact", "--yes")
    require("[x]" not in site.get(".context/TASKS.md"), "the finished tasks are still there")


@workload(200)
def playbook(site: Site, size: int) -> None:
    decayed = "category: testing\nimportance: 2\nconfidence: 0.2\ncreated_at: 2020-01-01\ndecay_days: 30\n"
    lessons = (f'description: "{say(number)}"\n{decayed}' for number in range(size))
    path = ".devt/learning-playbook.md"
    site.put(path, "# Learning Playbook\n\n---\n" + "---\n".join(lessons))
    require(found(site.measure_json("check", "check"), "decayed-lesson"), "no lesson has decayed")
    site.measure("compact", "compact", "--yes")
    require(site.get(path).count("description") < size // 2, "the lessons were not archived")


@workload(100)
def aria_folder(site: Site, size: int) -> None:
    items = (f"### 2026-09-12 — demo — {say(number, words=4)}\n\n{say(number, 1)}\n\n" for number in range(size))
    site.put("intake/insights-backlog.md", "# Backlog\n\n---\n\n" + "".join(items))
    for kind in ("decisions", "extraction", "rules"):
        site.put(f"intake/{kind}-backlog.md", "# Backlog\n\n---\n")
    for kind in ("knowledge", "config"):
        site.put(f"logs/{kind}-audit-log.md", "# Audit log\n\n## Last Audit\n- **Date:** 2026-01-01\n")
    for number in range(size):
        fields = f"Last updated: 2026-01-01\ntags: [{say(number // 5, words=1)}, {say(number % 7, words=1)}]"
        site.put(f"guides/g{number}.md", f"---\n{fields}\n---\n\n# {say(number, words=3)}\n\n{say(number, words=60)}\n")
    site.measure("check", "check")
    site.measure("reindex", "reindex", "--yes")
    require(f"g{size - 1}.md" in site.get("index.md"), "no index was made")
    site.measure("audit", "audit")
    site.measure("archive", "archive", "--yes", *(f"guides/g{number}.md" for number in range(0, size, 2)))
    require(not (site.project / "guides/g0.md").exists(), "nothing was archived")


@workload(150)
def memories(site: Site, size: int) -> None:
    def remember(number: int) -> str:
        rule = f"Always {say(number // 3, words=5)}."
        fields = f"name: m{number}\ndescription: {rule}\ntype: feedback"
        site.put(site.memory / f"m{number}.md", f"---\n{fields}\n---\n{rule} {say(number, words=30)}.\n")
        return f"- [m{number}](m{number}.md) — {rule}\n"

    index = [remember(number) for number in range(size)]
    site.put("CLAUDE.md", guide_of(range(3)))
    site.put(site.memory / "MEMORY.md", "".join(index[::2]))
    tomorrow = "--today=2099-01-01"  # a memory has a day to get into the index
    require(found(site.measure_json("check", "check", tomorrow), "repeated-lesson"), "no repeated lessons")
    site.put(site.memory / "MEMORY.md", "".join(index))
    watch(site)
    site.measure("audit", "audit")
    files = [str(site.memory / f"m{number}.md") for number in range(size)]
    site.measure("verify", "verify", "--yes", *files)
    groups = site.measure_json("consolidate --dry-run", "consolidate", "--dry-run")["groups"]
    site.measure("consolidate", "consolidate", "--dry-run", *(f"--group={group['id']}" for group in groups[:20]))
    site.measure("archive", "archive", "--yes", *files[::2])
    require(not (site.memory / "m0.md").exists(), "nothing was archived")
    site.measure("restore", "restore", "--yes", *(f"m{number}" for number in range(0, size, 2)))
    require((site.memory / "m0.md").exists(), "nothing was restored")


@workload(150)
def rules_and_skills(site: Site, size: int) -> None:
    for number in range(size):
        site.put(f"src/part{number}/main.py", f"value = {number}\n")
        site.put(f".claude/rules/r{number}.md", f"---\npaths: [src/part{number}/*.py]\n---\n{guide_of([number])}")
        fields = f"name: s{number}\ndescription: {say(number)}"
        site.put(f".claude/skills/s{number}/SKILL.md", f"---\n{fields}\n---\n{guide_of([-number])}")
    site.commit()
    site.measure("check", "check")
    require(f"r{size - 1}.md" in site.measure("context", "context", "--format", "json"), "the rules were not found")
    watch(site)


@workload(200)
def notes(site: Site, size: int) -> None:
    site.put(".obsidian/app.json", "{}")
    for number in range(size):
        links = f"[[n{(number + 1) % size}]] [[gone{number}]] [[{number % 2}/index]]"
        site.put(f"{number % 2}/n{number}.md", f"# {say(number, words=2)}\n\n{say(number, words=60)}\n\n{links}\n")
    site.commit()
    site.measure("check", "check")
    watch(site)
    site.measure("search", "search", say(0, words=1))
    site.measure("report", "report", "--output", "-")
    site.measure("audit", "audit")
    site.measure("archive", "archive", "--dry-run", *(f"0/n{number}.md" for number in range(0, size, 2)))
    shutil.rmtree(site.project / "0")
    site.measure("check --since", "check", "--since", "HEAD")
    site.measure("round after a loss", "daemon", "--once")
    site.measure("log", "log")
    site.measure("restore --lost", "restore", "--lost", "--yes")
    require((site.project / "0/n0.md").exists(), "the notes were not restored")


@workload(600)
def dead_links(site: Site, size: int) -> None:
    index = "".join(f"- [n{number}](n{number}.md) {say(number, words=5)}\n" for number in range(size))
    site.put(".claude/agent-memory/a/MEMORY.md", index)
    require(len(found(site.measure_json("check", "check"), "broken-link")) == size, "not every link was reported")
    watch(site)
    site.measure("why", "why", "broken-link")
    site.measure("report", "report", "--output", "-")
    site.measure("snooze", "snooze", "broken-link")
    site.measure("accept", "accept", "broken-link")
    site.measure("status", "status")


@workload(150)
def claims(site: Site, size: int) -> None:
    def write_code(name: str) -> None:
        scripts = ", ".join(f'"{name}{number}": "run {number}"' for number in range(size))
        site.put("package.json", f'{{"scripts": {{{scripts}}}}}\n')
        site.put("lib.py", "".join(f"def {name}_thing_{number}(): pass\n" for number in range(size)))

    write_code("old")
    lines = []
    for number in range(size):
        site.put(f"src/p{number}/old.py", f"# {say(number, words=30)}\n")
        lines.append(f"- Edit `src/p{number}/old.py`.\n- Then test `p{number}/old.py`.\n")
        lines.append(f"- Call `old_thing_{number}()` and run `npm run old{number}`.\n")
    site.put("CLAUDE.md", "# Guide\n\n" + "".join(lines))
    site.commit()
    site.measure("check, all true", "check")
    write_code("new")
    for number in range(size):
        (site.project / f"src/p{number}/old.py").rename(site.project / f"src/p{number}/new.py")
    site.commit()
    require(len(found(site.measure_json("check, all dead", "check"), "dead-path")) >= size, "not every path is dead")
    site.measure("check --since", "check", "--since", "HEAD~")
    watch(site)
    site.measure("fix", "fix", "--yes")
    require("`src/p0/new.py`" in site.get("CLAUDE.md"), "the paths were not mended")


@workload(30)
def commits(site: Site, size: int) -> None:
    for number in range(size):
        site.put("CLAUDE.md", guide_of(range(number, number + 20)))
        site.commit()
    site.measure("check", "check")
    require(len(site.measure_json("log --ci", "log", "--ci")["changes"]) >= size, "changes are missing")


@workload(50)
def versions(site: Site, size: int) -> None:
    site.put("CLAUDE.md", guide_of(range(20)))
    site.run("add", str(site.project))
    site.record_versions("CLAUDE.md", (guide_of(range(number, number + 20)) for number in range(size)))
    site.put("CLAUDE.md", guide_of(range(size, size + 20)))
    site.measure("round", "daemon", "--once")
    require(len(site.measure_json("log -p", "log", "-p")["changes"]) >= size, "changes are missing")
    site.measure("report", "report", "--output", "-")
    site.measure("audit", "audit")
    site.measure("restore --lost --list", "restore", "--lost", "--list")
    site.measure("restore --at", "restore", "CLAUDE.md", "--at", "1h", "--yes")
    site.measure("purge --dry-run", "purge", "--text", say(size // 2, 1), "--dry-run")
