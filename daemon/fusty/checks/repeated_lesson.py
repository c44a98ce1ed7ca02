"""`repeated-lesson`: a correction that an agent keeps saving, and that would do more as an instruction."""

from collections.abc import Iterator
from datetime import date

from fusty.checks.registry import Hit, Sentence, Tag, check
from fusty.evidence.repeated_lessons import TIMES, RepeatedLesson, SavedLesson, repeated_lessons
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level, Tool
from fusty.settings.schema import Settings
from fusty.text.words import shorten

_RULE_WIDTH = 80


@check(
    "repeated-lesson",
    Level.NOTICE,
    remedy="Make it a rule in the project's instructions: `fusty review`.",
    nudge=Sentence(
        "One lesson was saved to memory $value times, and could be a rule in the project's instructions.",
        "$size lessons were each saved to memory three times or more, and could be rules in the instructions.",
    ),
    other_nudges={
        "lesson-across-projects": Sentence(
            "One lesson was saved to memory in $value projects, and could be a user-wide rule.",
            "$size lessons were each saved to memory in three projects or more, and could be user-wide rules.",
        )
    },
    tags=Tag.PER_ENTRY | Tag.AUDIT_REPEATS,
    tools=[Tool.PROMOTE],
)
def repeated_lesson(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[RepeatedLesson]]:
    """Find lessons that were saved three times in a project's memory, or in that of three projects."""
    for lesson in repeated_lessons(snapshot):
        first = lesson.saved[0]
        spans_projects = lesson.projects >= TIMES
        how_often = f"in {lesson.projects} projects" if spans_projects else f"{len(lesson.saved)} times"
        rule = shorten(lesson.rule, _RULE_WIDTH)
        yield Hit(
            path=first.path,
            line=first.line,
            message=f'One lesson was saved {how_often}: "{rule}"',
            value=lesson.projects if spans_projects else len(lesson.saved),
            key=first.key,
            evidence=", ".join(_place_of(saved, snapshot) for saved in lesson.saved),
            remedy="Make it a rule in your user-wide instructions: `fusty review`." if spans_projects else "",
            wording_key="lesson-across-projects" if spans_projects else "",
            brief=f'was saved {how_often}: "{rule}"',
            subject=lesson,
        )


def _place_of(saved: SavedLesson, snapshot: Snapshot) -> str:
    """Return a memory's place in the form that a plan takes."""
    path = saved.path if saved.root == snapshot.root else str(saved.file)
    return f"{path}:{saved.line}" if saved.line > 1 else path
