"""`decayed-lesson` and `lesson-needs-review`: a playbook's lessons that are both old and unproven."""

from collections.abc import Iterator
from datetime import date

from fusty.checks.registry import Hit, Sentence, Tag, check
from fusty.evidence.snapshot import Snapshot
from fusty.formats.editor import SpentEntry
from fusty.formats.playbook import PlaybookRoot
from fusty.formats.playbook.parsing import Lesson
from fusty.model import Level, SpentRule, Tool
from fusty.settings.schema import Settings
from fusty.text.words import shorten

_TITLE_WIDTH = 80


@check(
    "decayed-lesson",
    Level.NOTICE,
    remedy="Archive or renew it: `fusty compact`.",
    nudge=Sentence("A lesson has decayed.", "$size lessons have decayed."),
    tags=Tag.PER_ENTRY | Tag.VALUE_IS_AGE | Tag.FINDS_SPENT,
    tools=[Tool.COMPACT, Tool.VERIFY],
)
def decayed_lesson(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[SpentEntry]]:
    """Find lessons that are past their shelf life, unproven and unimportant."""
    for lesson in _expired_lessons(snapshot, settings, today):
        if not _is_important(lesson, settings):
            yield _hit(snapshot, lesson, today, ending=", unimportant and unproven.")


@check(
    "lesson-needs-review",
    Level.INFO,
    remedy="Gather evidence, then renew it: `fusty review`.",
    nudge=Sentence("An important lesson is past its shelf life.", "$size important lessons are past their shelf life."),
    tags=Tag.PER_ENTRY | Tag.VALUE_IS_AGE,
    tools=[Tool.VERIFY, Tool.ARCHIVE],
)
def lesson_needs_review(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[SpentEntry]]:
    """Find lessons that are past their shelf life and unproven, but too important to archive unseen."""
    for lesson in _expired_lessons(snapshot, settings, today):
        if _is_important(lesson, settings):
            yield _hit(snapshot, lesson, today, ending=" and unproven, but too important to archive.")


def _expired_lessons(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Lesson]:
    """Return the lessons that are past their shelf life and have low confidence. Neither alone is enough."""
    playbook = snapshot.parsed
    if not isinstance(playbook, PlaybookRoot) or len(playbook.lessons) < settings.compact.playbook_minimum:
        return
    for lesson in playbook.lessons:
        is_unproven = not lesson.doubtful and lesson.confidence < settings.compact.lesson_confidence
        if is_unproven and _age_in_days(lesson, today) > lesson.decay_days:
            yield lesson


def _age_in_days(lesson: Lesson, today: date) -> int:
    """Return the days since a lesson was renewed or written. One with no date never ages."""
    since = lesson.verified or lesson.created
    return (today - since).days if since else 0


def _is_important(lesson: Lesson, settings: Settings) -> bool:
    return (lesson.importance or 0) >= settings.compact.lesson_importance


def _hit(snapshot: Snapshot, lesson: Lesson, today: date, *, ending: str) -> Hit[SpentEntry]:
    since = f"renewed {lesson.verified}" if lesson.verified else f"created {lesson.created}"
    scores = f"importance {lesson.importance:g}, confidence {lesson.confidence:g}"
    evidence = f"{since}, shelf life {lesson.decay_days} days, {scores}"
    document = next(document for document in snapshot.parsed.documents if document.path == lesson.path)
    return Hit(
        path=lesson.path,
        line=lesson.line,
        message=f'"{shorten(lesson.title, _TITLE_WIDTH)}" is past its shelf life{ending}',
        value=_age_in_days(lesson, today),
        limit=lesson.decay_days,
        key=lesson.key,
        evidence=evidence,
        subject=SpentEntry(snapshot.ref(document, lesson), reason=evidence, rule=SpentRule.DECAYED),
    )
