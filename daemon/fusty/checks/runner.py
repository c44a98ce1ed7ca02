"""Running the checks, and turning their hits into findings: ids, levels, ignores and fixes are the same for all."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from msgspec import Struct

from fusty.checks.registry import CHECKS, Check, Hit, Tag
from fusty.checks.remedies import with_path
from fusty.evidence.snapshot import Snapshot
from fusty.formats import format_of
from fusty.model import Document, Finding, Ignore, Level, OfferedFix, Root, short_id
from fusty.settings.layers import Layer, Layered
from fusty.settings.schema import IgnoreRule
from fusty.settings.validation import unknown
from fusty.text.credentials import masked
from fusty.text.globs import matches

_LINES_BELOW_A_COMMENT = 2
_MANAGED_REMEDY = "Do not edit it: an installer or an agent writes this file. Have that update or remove it."


class HeldFinding(Struct, frozen=True):
    """A finding with the subject that its rule held, which is what a fix works on."""

    finding: Finding
    subject: Any


class CheckResults(Struct):
    """What the checks made of some roots."""

    findings: list[Finding] = []
    failures: dict[str, str] = {}  # for each check that went wrong, what to tell the person


def run_checks(snapshots: Iterable[Snapshot], today: date) -> CheckResults:
    """Run every check that is switched on. One that goes wrong costs only its own findings in that root."""
    results = CheckResults()
    for snapshot in snapshots:
        for check in _checks_for(snapshot):
            try:
                results.findings += [held.finding for held in run_check(check, snapshot, today)]
            except Exception as error:
                results.failures.setdefault(check.name, _failure_message(check, error))
    return results


def _checks_for(snapshot: Snapshot) -> Iterator[Check]:
    levels = snapshot.settings.values.checks
    is_left_behind = snapshot.left_behind is not None
    for check in CHECKS.values():
        if levels.get(check.name) != "off" and (Tag.LEFT_BEHIND in check.tags) == is_left_behind:
            yield check


def _failure_message(check: Check, error: Exception) -> str:
    return (
        f"the check `{check.name}` failed, so its findings are missing ({type(error).__name__}: {error}). "
        f"This is a fault in fusty. `fusty config set checks.{check.name} off` switches the check off."
    )


def run_check(check: Check, snapshot: Snapshot, today: date) -> list[HeldFinding]:
    """Run one check, whatever its level in the settings, and leave out what comments and settings ignore."""
    hits = list(check.rule(snapshot, snapshot.settings.values, today))
    if not hits:
        return []
    commented = {document.path: document for document in snapshot.parsed.documents if document.ignores}
    heeded = [hit for hit in hits if hit.path not in commented or not _is_ignored_in(commented[hit.path], check, hit)]
    held = complete(check, heeded, snapshot.root, snapshot.settings, snapshot)
    return _without_ignored_keys(held, hits) if Tag.IGNORED_AS_ONE in check.tags else held


def _without_ignored_keys(held: list[HeldFinding], hits: list[Hit[Any]]) -> list[HeldFinding]:
    """Keep the findings of each key in a file only if its first hit was not ignored."""
    keys = {id(hit.subject): (hit.path, hit.key) for hit in hits}
    first_subjects = {(hit.path, hit.key): hit.subject for hit in reversed(hits)}
    reported = {id(item.subject) for item in held}
    return [item for item in held if id(first_subjects[keys[id(item.subject)]]) in reported]


def complete(
    check: Check, hits: Iterable[Hit[Any]], root: Root, settings: Layered, snapshot: Snapshot | None = None
) -> list[HeldFinding]:
    """Give hits their id, level, root and fixes, and drop those that the settings ignore."""
    root_name = root.name
    root_path = str(root.path)
    levels = _levels_in_force(check, settings)
    rules = [rule for rule in settings.values.ignore if rule.check in ("", check.name)]
    repeats: Counter[tuple[str, str]] = Counter()
    # A key may hold a credential in a form that masking would miss, such as in lower case.
    leaking = _paths_with_credentials(snapshot) if snapshot else set()
    result = []
    for hit in hits:
        if (hit.wording_key or check.name) not in check.wording:
            raise LookupError(f"it has no wording for `{hit.wording_key or check.name}`")
        repeats[hit.path, hit.key] += 1
        if hit.is_placeholder:
            continue
        is_managed = snapshot is not None and snapshot.parsed.is_managed(hit.path)
        remedy = with_path(masked(hit.remedy) if hit.remedy else check.remedy, root, hit.path)
        finding = Finding(
            path=hit.path,
            line=hit.line,
            message=masked(hit.message),
            value=hit.value,
            limit=hit.limit,
            key=short_id(hit.key) if hit.path in leaking else masked(hit.key),
            evidence=masked(hit.evidence),
            setting=hit.setting,
            remedy=_MANAGED_REMEDY if is_managed else remedy,
            wording_key=hit.wording_key,
            wait_seconds=hit.wait_seconds,
            reset_key=hit.reset_key,
            agent=hit.agent,
            unit=hit.unit,
            brief="" if hit.path in leaking else masked(hit.brief),
            noun=format_of(root).noun_for(root, hit.path),
            broken_at=hit.broken_at,
            level=Level.INFO if is_managed else levels[check.level if hit.level is None else hit.level],
            check=check.name,
            id=short_id(root_name, check.name, hit.path, hit.key, str(repeats[hit.path, hit.key])),
            root=root_path,
            root_name=root_name,
            fixes=_fixes_that_apply(check, hit, snapshot) if snapshot and check.fixes and not is_managed else (),
            tools=hit.tools,
        )
        if not rules or not any(_rule_covers(rule, finding, root) for rule in rules):
            result.append(HeldFinding(finding, hit.subject))
    return result


def _paths_with_credentials(snapshot: Snapshot) -> set[str]:
    return {document.path for document in snapshot.parsed.documents if document.damage and document.damage.leaks}


def _levels_in_force(check: Check, settings: Layered) -> dict[Level, Level]:
    """Return what each level that a check may give becomes under these settings."""
    chosen = settings.values.checks.get(check.name)
    if chosen is None or chosen == "off":
        return {level: level for level in Level}
    wanted = Level[chosen.upper()]
    layer = settings.layer_of(f"checks.{check.name}")
    if layer and layer.trusted:
        return dict.fromkeys(Level, wanted)
    # A repository may quieten a check, but never make it louder.
    return {level: min(level, wanted) for level in Level}


def _fixes_that_apply(check: Check, hit: Hit[Any], snapshot: Snapshot) -> tuple[OfferedFix, ...]:
    if hit.subject is None:
        return ()
    fixes = (fix for fix in check.fixes if fix.applies(snapshot, hit.subject))
    return tuple(OfferedFix(fix.name, fix.label, safe=fix.safe and not hit.may_be_meant) for fix in fixes)


def _rule_covers(rule: IgnoreRule, finding: Finding, root: Root) -> bool:
    """Whether an `[[ignore]]` rule for this check, or for any, covers a finding. An empty rule covers nothing."""
    if not (rule.check or rule.path or rule.id) or rule.id not in ("", finding.id):
        return False
    return not rule.path or matches(os.path.relpath(root.absolute(finding.path), root.project), rule.path)


def _is_ignored_in(document: Document, check: Check, hit: Hit[Any]) -> bool:
    comments = (comment for comment in document.ignores if not comment.checks or check.name in comment.checks)
    return any(_comment_covers(comment, document, hit.line) for comment in comments)


def _comment_covers(comment: Ignore, document: Document, line: int | None) -> bool:
    """Whether a comment covers a hit: one on or just below its line, or about its entry or its file as a whole."""
    if comment.whole_file:
        return True
    if line is None:
        return bool(comment.checks)  # a bare comment is too easily meant for its own line alone
    if 0 <= line - comment.line <= _LINES_BELOW_A_COMMENT:
        return True
    around = (document.entry_at(comment.line), document.former_entry_at(comment.line))
    return any(entry is not None and entry.line == line for entry in around)


def unknown_checks(layer: Layer) -> list[str]:
    """Return a warning for each check that a settings file names and that does not exist."""
    values = layer.values
    named = [*values.get("checks", ()), *values.get("desktop_only", ())]
    named += [rule["check"] for rule in values.get("ignore", ()) if rule.get("check")]
    return [f"{layer.source}: {unknown('check', name, CHECKS)}" for name in named if name not in CHECKS]
