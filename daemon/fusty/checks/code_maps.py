"""`codemap-stale` and `codemap-coverage`: maps of a code base that have fallen behind it, or leave things out."""

from datetime import date

from fusty.checks.registry import Hit, Hits, Sentence, Tag, check
from fusty.evidence.snapshot import Snapshot
from fusty.formats.codemap import CodeMap
from fusty.formats.parsed_root import Limit
from fusty.model import Level
from fusty.settings.schema import Settings
from fusty.text.words import plural


@check(
    "codemap-stale",
    Level.NOTICE,
    remedy="Have your agent update the map and its date.",
    nudge=Sentence("$file is $value days old, and the code has changed since."),
    tags=Tag.VALUE_IS_AGE | Tag.MOVES_WITH_HISTORY | Tag.AUDIT_MAPS,
)
def codemap_stale(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find maps that are old while some code has changed, or fairly old while much has."""
    limits = settings.limits
    for code_map in _maps(snapshot):
        age = snapshot.age_of(code_map)
        if not age.day:
            continue
        days = (today - age.day).days
        changed = snapshot.files_changed_since(code_map, age.day)
        if changed and 0 < limits.codemap_days < days:
            verdict, level = "stale", Level.NOTICE
            limit = Limit(limits.codemap_days, "limits.codemap_days")
        elif changed > limits.codemap_busy_files and 0 < limits.codemap_busy_days < days:
            verdict, level = "possibly stale", Level.INFO
            limit = Limit(limits.codemap_busy_days, "limits.codemap_busy_days")
        else:
            continue
        yield Hit(
            path=code_map.path,
            message=f"{code_map.path} is {verdict}: {days} days old, with {plural(changed, 'file')} changed since.",
            value=days,
            limit=limit.value,
            evidence=age.evidence,
            setting=limit.setting,
            level=level,
        )


@check(
    "codemap-coverage",
    Level.INFO,
    remedy="Have your agent add that section.",
    nudge=Sentence(
        "A code map leaves out a concern of its stack.", "Code maps leave out $size concerns of their stacks."
    ),
    tags=Tag.PER_ENTRY | Tag.AUDIT_MAPS,
)
def codemap_coverage(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find the concerns of its stack that a map never mentions."""
    for code_map in _maps(snapshot):
        for stack, concern in code_map.gaps:
            message = f'This map of a {stack} project has nothing on the "{concern}".'
            yield Hit(path=code_map.path, message=message, key=f"{stack} {concern}")


def _maps(snapshot: Snapshot) -> list[CodeMap]:
    return [document for document in snapshot.parsed.documents if isinstance(document, CodeMap)]
