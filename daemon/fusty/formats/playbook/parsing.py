"""Parsing a playbook, in which each block of fields that has a description is a lesson."""

from fusty.formats.playbook.blocks import Block, BlockReader
from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.ignores import ignores_in_text
from fusty.formats.shared.sections import Parents, UniqueKeys
from fusty.model import Document, Entry, Problem, Shape, lifecycle_from

# A missing score sits exactly on its threshold, and so protects the lesson.
DEFAULT_IMPORTANCE = 5
_DEFAULT_CONFIDENCE = 0.5
DEFAULT_DECAY_DAYS = 180
_DEFAULT_CATEGORY = "general"


class Lesson(Entry, frozen=True, kw_only=True, gc=False):
    """One lesson, with devt's scores and what an edit must know of its layout."""

    category: str = _DEFAULT_CATEGORY
    confidence: float = _DEFAULT_CONFIDENCE
    decay_days: int = DEFAULT_DECAY_DAYS
    created_line: int = 0  # of `created_at`; 0 if it has none
    renewed_line: int = 0  # likewise, of `renewed_at`
    keeps_first_date: bool = False  # it has `first_created_at`
    indent: str = ""


class Playbook(Document, frozen=True, kw_only=True, gc=False):
    """A playbook or its archive."""

    lessons: tuple[Lesson, ...] = ()  # its entries, under their own type


def parse_playbook(path: str, text: str) -> Playbook:
    """Parse the playbook itself."""
    return _parse(path, text, is_archive=False)


def parse_archive(path: str, text: str) -> Playbook:
    """Parse the file of archived lessons, whose faults no longer matter."""
    return _parse(path, text, is_archive=True)


def _parse(path: str, text: str, *, is_archive: bool) -> Playbook:
    found = BlockReader(text)
    parents = Parents(found.headings)
    keys = UniqueKeys()
    lessons = []
    problems: list[Problem] = []
    for block in found.blocks:
        description = block.fields.text("description")
        if not description:
            continue
        typed = FieldReader(path, block.fields)
        parent = parents.title_above(block.first)
        lessons.append(_lesson(block, typed, key=keys.key_for(description), parent=parent, is_archive=is_archive))
        problems += typed.problems
    return Playbook(
        path=path,
        role="entries",
        entries=tuple(lessons),
        lessons=tuple(lessons),
        problems=() if is_archive else tuple(problems),
        ignores=ignores_in_text(text),
        is_archive=is_archive,
    )


def _lesson(block: Block, typed: FieldReader, *, key: str, parent: str, is_archive: bool) -> Lesson:
    """Return a block's lesson, leaving in `typed` the problems with its scores and dates."""
    fields = block.fields
    confidence = typed.number("confidence", low=0, high=1)
    importance = typed.number("importance", low=0, high=10)
    created = typed.day("created_at")
    renewed = typed.day("renewed_at")
    decay_days = typed.number("decay_days", low=0)
    replaced_by = fields.text("superseded_by")
    return Lesson(
        path=typed.path,
        line=block.first,
        end=block.last,
        title=fields.text("description"),
        type="lesson",
        shape=Shape.SECTION,
        key=key,
        parent=parent,
        tags=fields.list_of("tags"),
        lifecycle=lifecycle_from(superseded=bool(replaced_by), archived=is_archive or block.archived),
        superseded_by=replaced_by,
        created=created,
        verified=renewed,
        importance=DEFAULT_IMPORTANCE if importance is None else importance,
        confidence=_DEFAULT_CONFIDENCE if confidence is None else confidence,
        decay_days=int(decay_days or DEFAULT_DECAY_DAYS),
        category=fields.text("category").lower() or _DEFAULT_CATEGORY,
        created_line=fields.lines.get("created_at", 0),
        keeps_first_date="first_created_at" in fields.values,
        renewed_line=fields.lines.get("renewed_at", 0),
        indent=block.indent,
        doubtful=bool(typed.problems),
    )
