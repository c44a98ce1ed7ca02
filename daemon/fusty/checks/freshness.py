"""Knowledge that may no longer be true."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from fusty.checks.registry import check
from fusty.evidence.snapshot import Snapshot
from fusty.formats.codemap import CodeMap
from fusty.formats.playbook import Lesson, PlaybookRoot
from fusty.model import Finding, Level
from fusty.settings.schema import Settings
from fusty.text.dates import months_before
from fusty.text.words import plural, shorten

_VERIFY = "Check that it still holds, then `fusty verify PATH`."
_DATED = ("pyrite", "markdown", "aria")


@check("unverified", Level.NOTICE, *_DATED, remedy=_VERIFY, rolled=True, sized=False)
def unverified(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    months = settings.limits.knowledge_months
    for path, document in snapshot.current.items():
        entry, age = document.entries[0] if document.entries else None, snapshot.ages[path]
        if not entry or entry.doubtful or not age.day:
            continue
        if (facts := settings.types.get(entry.type)) and facts.freshness_days:
            window, setting = facts.freshness_days, f"types.{entry.type}.freshness_days"
        elif snapshot.root.format == "aria":
            window, setting = (today - months_before(today, max(months, 0))).days, "limits.knowledge_months"
        else:
            window, setting = settings.limits.freshness_days, "limits.freshness_days"
        if 0 < window < (days := (today - age.day).days):
            kind = entry.type.replace("_", " ") or "entry"
            message = f'The {kind} "{entry.title}" has not been verified for {days} days.'
            yield Finding(path, 1, message, days, window, evidence=f"{age.day}, from {age.source}", setting=setting)


@check("age-unknown", Level.INFO, *_DATED, remedy="Fetch the history (`git fetch --unshallow`), or use `fusty verify`.")
def age_unknown(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    if unknown := [snapshot.ages[path] for path in snapshot.current if not snapshot.ages[path].day]:
        message = f"The age of {plural(len(unknown), 'entry')} cannot be known."
        yield Finding(".", None, message, len(unknown), evidence=unknown[0].source)


@check("code-drift", Level.INFO, "pyrite", "markdown", "agent", remedy="Compare it with the code.", rolled=True)
def code_drift(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    limit = settings.limits.drift_commits
    for path, commits in snapshot.drift.items():
        if 0 < limit <= commits:
            message = f"{commits} commits have touched the paths it names since it last changed."
            yield Finding(path, 1, message, commits, limit, setting="limits.drift_commits")


@check("stale-status", Level.INFO, "agent", "markdown", remedy="See whether it still holds.", rolled=True, sized=False)
def stale_status(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    limit = settings.limits.status_days
    for document in snapshot.parsed.documents:
        if not document.status_lines or not (age := snapshot.ages.get(document.path)) or not age.day:
            continue
        days = (today - age.day).days
        for line in document.status_lines:
            if 0 < limit < days and (entry := document.entry_at(line)) and entry.lifecycle == "active":
                message = f"This called something pending or in progress at least {days} days ago."
                evidence = f"{age.day}, from {age.source}"
                yield Finding(document.path, line, message, days, limit, entry.key, evidence, "limits.status_days")


def _expired(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[tuple[Lesson, Finding]]:
    """Lessons past their shelf life with low confidence. Neither alone is enough."""
    lessons = snapshot.read_as(PlaybookRoot).lessons
    for lesson in lessons if len(lessons) >= settings.compact.playbook_minimum else ():
        since = lesson.verified or lesson.created
        if lesson.doubtful or not since or lesson.confidence >= settings.compact.lesson_confidence:
            continue
        if (days := (today - since).days) > lesson.decay_days:
            evidence = (
                f"{'renewed' if lesson.verified else 'created'} {since}, shelf life {lesson.decay_days} days, "
                f"importance {lesson.importance:g}, confidence {lesson.confidence:g}"
            )
            message = f'"{shorten(lesson.title, 80)}" is past its shelf life'
            yield (lesson, Finding(lesson.path, lesson.line, message, days, lesson.decay_days, lesson.key, evidence))


@check(
    "decayed-lesson", Level.NOTICE, "playbook", remedy="Archive or renew it: `fusty compact`.", rolled=True, sized=False
)
def decayed_lesson(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    for lesson, finding in _expired(snapshot, settings, today):
        if (lesson.importance or 0) < settings.compact.lesson_importance:
            yield replace(finding, message=f"{finding.message}, unimportant and unproven.")


@check(
    "lesson-needs-review",
    Level.INFO,
    "playbook",
    remedy="Gather evidence, then renew it: `fusty review`.",
    rolled=True,
    sized=False,
)
def lesson_needs_review(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    for lesson, finding in _expired(snapshot, settings, today):
        if (lesson.importance or 0) >= settings.compact.lesson_importance:
            yield replace(finding, message=f"{finding.message} and unproven, but too important to archive.")


@check("codemap-stale", None, "codemap", remedy="Have your agent update the map and its date.", sized=False)
def codemap_stale(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    limits = settings.limits
    for path, changed in snapshot.drift.items():
        age = snapshot.ages[path]
        days = (today - age.day).days if age.day else 0
        if changed and 0 < limits.codemap_days < days:
            verdict, level, setting = "stale", Level.NOTICE, "codemap_days"
        elif 0 < limits.codemap_busy_days < days and changed > limits.codemap_busy_files:
            verdict, level, setting = "possibly stale", Level.INFO, "codemap_busy_days"
        else:
            continue
        message = f"{path} is {verdict}: {days} days old, with {plural(changed, 'file')} changed since."
        evidence = f"{age.day}, from {age.source}"
        yield Finding(
            path, None, message, days, getattr(limits, setting), "", evidence, f"limits.{setting}", level=level
        )


@check("codemap-coverage", Level.INFO, "codemap", remedy="Have your agent add that section.", rolled=True)
def codemap_coverage(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    for document in snapshot.parsed.documents:
        for stack, concern in document.gaps if isinstance(document, CodeMap) else ():
            message = f'This map of a {stack} project has nothing on the "{concern}".'
            yield Finding(document.path, None, message, key=f"{stack} {concern}")
