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


def aria_settings(folder, extra=""):
    return {".claude/aria-knowledge.local.md": f"---\nknowledge_folder: {folder}\n{extra}---\n"}


def idea(title, day="2026-12-01", project="demo", body=None):
    text = f"**Proposal:** {prose(title)}\n\n**Motivation:** {prose((title, 1))}" if body is None else body
    name = f"intake/ideas/{day}-{project}-{title.replace(' ', '-')}.md"
    return {name: f"---\ndate: {day}\nproject: {project}\ntype: feature\ntitle: {title}\n---\n\n{text}\n"}


def aria_note(title, tags="", day="2026-12-01", body=None):
    return f"---\nLast updated: {day}\ntags: [{tags}]\n---\n\n# {title}\n\n{prose(title) if body is None else body}\n"


def kb(*notes, settings="name: kb\n", **files):
    """A Pyrite knowledge base. Each note is filed under its id."""
    return {"kb.yaml": settings, **{f"{text.split()[2]}.md": text for text in notes}, **files}


def sections(count, lines=10, title="Guide"):
    parts = (f"## Part {n}\n\n" + "".join(f"- {prose((n, i), 8)}\n" for i in range(lines)) for n in range(count))
    return f"# {title}\n\n" + "\n".join(parts)


def overlapping(count=12):
    """Learnings of which three are about one thing."""
    alike = (
        f"## [2026-02-0{n}-120000] Retry flaky uploads {word}\n\n"
        f"**Context**: Seen in `job_{n}.py` after 4{n} tries.\n\n"
        f"**Lesson**: Flaky uploads need a retry with backoff {word}.\n\n---\n\n"
        for n, word in enumerate(("quickly", "politely", "forever"), 1)
    )
    return ctx_file(count - 3) + "".join(alike)


SUBJECTS = ("webhooks", "migrations", "fonts", "invoices", "uploads", "passwords", "backups", "timezones")


def on_a_subject(number):
    """A line about one of a few subjects, which take turns. Lines on one subject share two more words."""
    subject = SUBJECTS[number % len(SUBJECTS)]
    return f"{subject.capitalize()} {prose((number, 'own'), 2)}, {prose(subject, 2)}"


def themed_log(count):
    """Dated learnings that a split can sort by subject."""
    entries = (
        f"## [2026-01-{n % 28 + 1:02}-{n:06}] {on_a_subject(n).partition(',')[0]}\n\n"
        f"**Context**: {on_a_subject(n)}, {prose(n, 8)}.\n\n**Lesson**: {prose(-n - 1)}.\n\n"
        for n in range(count)
    )
    return "# Learnings\n\n" + "".join(entries)


# A made-up credential, in pieces so that no scanner takes this file for a leak.
TOKEN_VALUE = "r8Wq2nVx7KdL" + "m4Ts9BhY6cJe" + "u3Gz5PfN1aXo"
TOKEN = "ghp_" + TOKEN_VALUE
