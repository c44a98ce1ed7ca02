"""Projects and notes in made-up words, for the benchmarks that need no corpus. The same seed gives the same text."""

import random
from pathlib import Path

from measure import Sandbox

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = [first + second for first in SYLLABLES for second in SYLLABLES]
LOG = "tasks/lessons.md"
LESSONS = 60  # over the limit for a log that an agent is told to read, so that every project has a nudge


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.sample(WORDS, count))


def guide(chance: random.Random, sections: int) -> str:
    """Return an instruction file with eight bullets in each section."""
    lines = ["# Guide"]
    for _ in range(sections):
        lines += ["", f"## Part {words(chance, 2)}", ""]
        lines += [f"- {words(chance, 12)}" for _ in range(8)]
    return "\n".join(lines) + "\n"


def log(chance: random.Random) -> str:
    """Return a log of dated lessons."""
    lines = ["# Lessons"]
    for number in range(LESSONS):
        lines += ["", f"## 2026-03-{number % 28 + 1:02} Lesson {words(chance, 3)}", ""]
        lines += [f"{words(chance, 12)}." for _ in range(2)]
    return "\n".join(lines) + "\n"


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return folder


def watched_projects(box: Sandbox, count: int) -> list[Path]:
    """Return projects that are in the settings, each with a CLAUDE.md, a rule and a log of lessons."""
    projects = []
    for number in range(count):
        chance = random.Random(number)
        instructions = f"{guide(chance, 6)}\nRead {LOG} first.\n"
        files = {"CLAUDE.md": instructions, ".claude/rules/style.md": guide(chance, 2), LOG: log(chance)}
        projects.append(write(box.folder / f"app{number}", files))
    return box.add(projects)


def vault(folder: Path, notes: int) -> Path:
    """Return an Obsidian vault of notes with 400 words each."""
    chance = random.Random(notes)
    files = {".obsidian/app.json": "{}\n"}
    for number in range(notes):
        body = "\n\n".join(words(chance, 40) for _ in range(10))
        files[f"notes/{number}.md"] = f"# {words(chance, 3)}\n\n{body}\n"
    return write(folder, files)
