"""How a check is declared, and what is done to every check's findings alike."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from fusty.evidence.snapshot import Snapshot
from fusty.model import Document, Finding, Level, Root, short_id
from fusty.settings.layers import Layered
from fusty.settings.schema import Settings
from fusty.text.globs import matches

Rule = Callable[[Snapshot, Settings, date], Iterable[Finding]]
LOSS = "knowledge-lost"


class Check(Struct, frozen=True):
    name: str
    level: Level | None  # None when the rule gives each finding its own
    formats: tuple[str, ...]  # empty for all
    remedy: str
    rolled: bool  # about single entries, so a nudge gives one line with their count
    sized: bool  # its value is a size, as opposed to an age
    rule: Rule


CHECKS: dict[str, Check] = {}


def check(
    name: str, level: Level | None, *formats: str, remedy: str, rolled: bool = False, sized: bool = True
) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        CHECKS[name] = Check(name, level, formats, remedy, rolled, sized, rule)
        return rule

    return register


def findings_of(snapshot: Snapshot, today: date) -> list[Finding]:
    levels = snapshot.settings.values.checks
    # A root that could not be read has nothing for its format's own checks to look at.
    unread = not snapshot.parsed.counts
    return [
        finding
        for name, declared in CHECKS.items()
        if not declared.formats or (snapshot.root.format in declared.formats and not unread)
        if levels.get(name) != "off"
        for finding in run(name, snapshot, today)
    ]


def run(name: str, snapshot: Snapshot, today: date) -> list[Finding]:
    """One check's findings, less those that are ignored."""
    found = list(CHECKS[name].rule(snapshot, snapshot.settings.values, today))
    if not found:
        return []
    remarked = {document.path: document for document in snapshot.parsed.documents if document.ignores}
    if remarked:
        found = [f for f in found if f.path not in remarked or not _ignored_in(remarked[f.path], name, f)]
    return completed(name, found, snapshot.root, snapshot.settings)


def completed(name: str, found: Iterable[Finding], root: Root, settings: Layered) -> list[Finding]:
    """Give findings their check, id, level and root, and drop those that the settings ignore."""
    declared, root_name, root_path = CHECKS[name], root.name, str(root.path)
    chosen, layer = settings.values.checks.get(name, "off"), settings.layer_of(f"checks.{name}")
    override = None if chosen == "off" else Level[chosen.upper()]
    seen: Counter[tuple[str, str]] = Counter()
    result = []
    for finding in found:
        level = finding.level if declared.level is None else declared.level
        if override is not None:
            # A repository may quieten a check, but never make it louder.
            level = override if layer and layer.trusted else min(level, override)
        identity = (finding.path, finding.key)
        repeat = seen[identity] = seen.get(identity, 0) + 1
        result.append(
            replace(
                finding,
                check=name,
                id=short_id(root_name, name, finding.path, finding.key, str(repeat)),
                level=level,
                root=root_path,
                root_name=root_name,
                remedy=finding.remedy or declared.remedy,
            )
        )
    for rule in settings.values.ignore:
        if rule.check in ("", name) and (rule.check or rule.path or rule.id):
            result = [
                finding
                for finding in result
                if rule.id not in ("", finding.id)
                or (rule.path and not matches(os.path.relpath(root.absolute(finding.path), root.project), rule.path))
            ]
    return result


def _ignored_in(document: Document, name: str, finding: Finding) -> bool:
    """A comment covers its own line and the two below, its entry as a whole, and the file as a whole."""
    for comment in document.ignores:
        if comment.checks and name not in comment.checks:
            continue
        if finding.line is None:
            if comment.whole_file or comment.checks:
                return True
        elif (
            comment.whole_file
            or 0 <= finding.line - comment.line <= 2
            or ((entry := document.entry_at(comment.line)) and entry.line == finding.line)
        ):
            return True
    return False
