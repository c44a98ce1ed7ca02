"""Small pieces of knowledge in each format. No two entries share their wording."""

import random

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def prose(seed, words=14):
    chance = random.Random(str(seed))
    return " ".join("".join(chance.choices(_SYLLABLES, k=3)) for _ in range(words))


def ctx_entry(number, kind="Learning"):
    return (
        f"## [2026-01-{number % 28 + 1:02}-{number:06}] {kind} {number} {prose((kind, number, 'title'), 2)}\n\n"
        f"**Context**: {prose((kind, number))}.\n\n**Lesson**: {prose((kind, -number - 1))}.\n\n---\n\n"
    )


def ctx_file(count, kind="Learning"):
    return f"# {kind}s\n\n" + "".join(ctx_entry(number, kind) for number in range(count))


def ctx(learnings=3, decisions=2, convention_lines=5):
    return {
        ".context/CONSTITUTION.md": "# Constitution\n",
        ".context/TASKS.md": "# Tasks\n",
        ".context/DECISIONS.md": ctx_file(decisions, "Decision"),
        ".context/LEARNINGS.md": ctx_file(learnings),
        ".context/CONVENTIONS.md": "".join(f"- {prose(number, 4)}\n" for number in range(convention_lines)),
    }


def backlog(count, day="2026-09-12"):
    entries = (f"### {day} — demo — note {number}\n- {prose((day, number))}\n\n" for number in range(count))
    return "# Backlog\n\n---\n\n" + "".join(entries)


def audit_log(day):
    return f"# Audit log\n\n## Last Audit\n- **Date:** {day}\n- **Result:** done\n"


def aria(entries=0, audited="(no audits yet)"):
    return {
        "intake/insights-backlog.md": backlog(entries),
        **{f"intake/{kind}-backlog.md": backlog(0) for kind in ("decisions", "extraction", "rules")},
        "intake/ideas/README.md": "# Ideas\n",
        "logs/knowledge-audit-log.md": audit_log(audited),
        "logs/config-audit-log.md": audit_log(audited),
    }


def note(name, kind="note", body=None, **fields):
    lines = [f"{key}: {value}" for key, value in ({"id": name, "title": name, "type": kind} | fields).items()]
    return "---\n" + "\n".join(lines) + f"\n---\n\n{prose(name) if body is None else body}\n"


def lesson(number, **fields):
    values = {"description": f'"Lesson {number} {prose(number, 5)}"', "category": "testing"} | fields
    return "".join(f"{key}: {value}\n" for key, value in values.items())


def playbook(*lessons):
    return "# Learning Playbook\n\n---\n" + "---\n".join(lessons)
