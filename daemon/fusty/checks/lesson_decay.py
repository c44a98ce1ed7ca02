"""`decayed-lesson` and `lesson-needs-review`: lessons that are both old and unproven, by their own fields."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import asdict, replace

from fusty.checks.registry import Hit, Sentence, Tag, check
from fusty.evidence.memories import memory_documents
from fusty.evidence.snapshot import Snapshot
from fusty.formats.editor import SpentEntry
from fusty.formats.log.reading import LogRoot
from fusty.formats.playbook import PlaybookRoot
from fusty.formats.playbook.parsing import DEFAULT_DECAY_DAYS, DEFAULT_IMPORTANCE, Lesson
from fusty.model import Entry, Level, SpentRule, Tool
from fusty.settings.schema import Settings
from fusty.text.scores import Scores, score_fields, scores_between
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
    for lesson in _lessons(snapshot, settings):
        is_unproven = not lesson.doubtful and lesson.confidence < settings.compact.lesson_confidence
        if is_unproven and _age_in_days(lesson, today) > lesson.decay_days:
            yield lesson


def _lessons(snapshot: Snapshot, settings: Settings) -> Iterator[Lesson]:
    """Return a playbook's lessons if it has enough of them, or the memories and log entries that give a confidence."""
    parsed = snapshot.parsed
    if isinstance(parsed, PlaybookRoot):
        yield from parsed.lessons if len(parsed.lessons) >= settings.compact.playbook_minimum else ()
        return
    for document in parsed.live_documents() if isinstance(parsed, LogRoot) else memory_documents(parsed):
        fields = snapshot.reader.parse(document.path, score_fields)
        for entry in document.entries if fields else ():
            scores = scores_between(fields or (), entry.line, entry.end)
            if scores and scores.confidence is not None and entry.lifecycle == "active":
                yield _as_lesson(entry, scores, confidence=scores.confidence)


def _as_lesson(entry: Entry, scores: Scores, *, confidence: float) -> Lesson:
    """Return an entry with its scores. Those that it lacks protect it, as they do in a playbook."""
    renewals = [day for day in (scores.renewed, entry.verified, entry.updated) if day]
    return replace(
        Lesson(**asdict(entry)),
        created=scores.created or entry.created,
        verified=max(renewals, default=None),
        importance=DEFAULT_IMPORTANCE if scores.importance is None else scores.importance,
        confidence=confidence,
        decay_days=int(scores.decay_days or DEFAULT_DECAY_DAYS),
    )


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
