"""ARIA's audit triggers, and the upkeep of its folder."""

from collections.abc import Iterator
from datetime import date, timedelta

from fusty.checks.registry import check
from fusty.evidence.snapshot import Snapshot
from fusty.formats import aria
from fusty.formats.aria import AriaRoot
from fusty.formats.aria.index import TAG_SECTIONS
from fusty.formats.aria.logs import AuditLog
from fusty.model import Finding, Level
from fusty.settings.schema import Settings
from fusty.text.words import plural

_TIERS = ((30, "overdue", Level.URGENT), (15, "recommended", Level.WARNING), (0, "suggested", Level.NOTICE))
_AUDIT = "Run the audit: `fusty review`."


def last_audit(log: AuditLog, today: date) -> date | None:
    """A date in the future would switch the trigger off. One day ahead is only another time zone."""
    return next((min(day, today) for day, _ in log.dates if day <= today + timedelta(1)), None)


def _since(last: date | None) -> str:
    return f"last audit {last}, from {aria.AUDIT_LOG}" if last else f"no audit in {aria.AUDIT_LOG}"


@check("audit-backlog", None, "aria", remedy=_AUDIT)
def audit_backlog(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed, threshold = snapshot.read_as(AriaRoot), settings.limits.audit_backlog
    count, last = len(parsed.live), last_audit(parsed.audits, today)
    for offset, word, level in _TIERS:
        if 0 < threshold <= count - offset:
            own = sum(backlog.third_level for backlog in parsed.backlogs.values())
            yield Finding(
                "intake",
                None,
                f"Knowledge audit {word}: {plural(count, 'entry')} waiting (threshold: {threshold}).",
                count,
                threshold,
                evidence=_since(last) + (f"; {own} of them are ### headings" if own != count else ""),
                setting="limits.audit_backlog",
                wording_key=f"audit-{word}",
                reset_key=str(last),
                level=level,
            )
            return


@check("audit-due", Level.NOTICE, "aria", remedy=_AUDIT, sized=False)
def audit_due(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed, cadence = snapshot.read_as(AriaRoot), settings.limits.audit_days
    if cadence <= 0 or 0 < settings.limits.audit_backlog <= len(parsed.live):
        return
    last, waiting = last_audit(parsed.audits, today), len(parsed.live) + len(parsed.ideas)
    if last and (days := (today - last).days) >= cadence:
        message, value, phrase = f"Knowledge audit due: {days} days since the last one.", days, ""
    elif not last and waiting:
        message, value, phrase = (
            f"Knowledge audit due: never audited, with {waiting} waiting.",
            waiting,
            "never-audited",
        )
    else:
        return
    yield Finding(
        aria.AUDIT_LOG,
        None,
        message,
        value,
        cadence,
        evidence=_since(last),
        setting="limits.audit_days",
        wording_key=phrase,
        reset_key=str(last),
    )


@check("config-audit-due", Level.INFO, "aria", remedy="Run ARIA's own config audit in your agent.", sized=False)
def config_audit_due(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed, cadence = snapshot.read_as(AriaRoot), settings.limits.config_audit_days
    last = last_audit(parsed.config_audits, today)
    if last and 0 < cadence <= (days := (today - last).days):
        message = f"Config audit due: {days} days since the last one."
        yield Finding(
            aria.CONFIG_LOG, None, message, days, cadence, setting="limits.config_audit_days", reset_key=str(last)
        )
    elif not last and cadence > 0 and parsed.audits.last:
        yield Finding(
            aria.CONFIG_LOG, None, "Config audit due: there has never been one.", wording_key="never-config-audited"
        )


@check(
    "stale-ideas", Level.NOTICE, "aria", remedy="Accept, reject or defer it: `fusty review`.", rolled=True, sized=False
)
def stale_ideas(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed, limit = snapshot.read_as(AriaRoot), settings.limits.idea_days
    for idea in (document.entries[0] for document in parsed.ideas):
        if idea.created and 0 < limit < (days := (today - idea.created).days):
            yield Finding(
                idea.path,
                1,
                f'The idea "{idea.title}" has waited {days} days.',
                days,
                limit,
                evidence=f"filed {idea.created}",
                setting="limits.idea_days",
                reset_key=str(last_audit(parsed.audits, today)),
            )


@check("stale-index", Level.INFO, "aria", remedy="Rebuild it: `fusty reindex`.", sized=False)
def stale_index(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed, limit = snapshot.read_as(AriaRoot), settings.limits.index_days
    if not (index := parsed.index):
        if parsed.notes:
            yield Finding(aria.INDEX, None, f"There is no index of the {plural(len(parsed.notes), 'knowledge file')}.")
        return
    # A recent date proves nothing, so the contents are compared too.
    listed = {(row.heading.lower(), path) for row, path, _ in snapshot.index_rows if row.section in TAG_SECTIONS}
    active = (note.entries[0] for note in parsed.notes if note.entries[0].lifecycle == "active")
    missing = sum((tag.lower(), entry.path) not in listed for entry in active for tag in entry.tags)
    dead = sum(not there for *_, there in snapshot.index_rows)
    days = (today - index.rebuilt).days if index.rebuilt else None
    evidence = f"last rebuilt {index.rebuilt or 'at an unknown date'}"
    if missing or dead:
        message = f"The index lacks {plural(missing, 'tag-and-file pair')} and has {plural(dead, 'dead row')}."
        yield Finding(aria.INDEX, None, message, missing + dead, evidence=evidence)
    elif days is not None and 0 < limit < days and parsed.live:
        message = f"The index is {days} days old and entries are waiting."
        yield Finding(aria.INDEX, None, message, days, limit, evidence=evidence, setting="limits.index_days")


@check("pending-captures", Level.INFO, "aria", remedy="Go through them: `fusty review`.")
def pending_captures(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    for kind, sizes in snapshot.read_as(AriaRoot).captures.items():
        if sizes:
            images = sum(path.lower().endswith(aria.IMAGES) for path in sizes)
            message = f"{plural(len(sizes), 'file')} waiting in intake/{kind} ({sum(sizes.values()) / 1024:,.0f} KiB)."
            costly = f"{images} are images, each costly for an agent to read" if images > 5 else ""
            yield Finding(f"intake/{kind}", None, message, len(sizes), evidence=costly)


@check("missing-structure", Level.INFO, "aria", remedy="Run ARIA's /setup, which repairs the folder.", rolled=True)
def missing_structure(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed = snapshot.read_as(AriaRoot)
    yield from (Finding(path, None, f"{path} is missing.") for path in parsed.absent)
    if parsed.legacy_ideas:
        message = "Ideas are still in the old single file, where the audit does not see them."
        yield Finding(aria.LEGACY_IDEAS, None, message, remedy="Give each its own file: `fusty review`.")
