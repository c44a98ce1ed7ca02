"""`audit-backlog`, `audit-due`, `config-audit-due` and `stale-ideas`: when an ARIA folder needs an audit."""

from datetime import date

from msgspec import Struct

from fusty.checks.registry import Hit, Hits, Sentence, Tag, Topic, check
from fusty.evidence.snapshot import Snapshot
from fusty.formats.aria import layout
from fusty.formats.aria.root import AriaRoot
from fusty.model import Level, Tool
from fusty.settings.schema import Settings
from fusty.text.words import plural

_RUN_THE_AUDIT = "Run the audit: `fusty review`."


class _Tier(Struct, frozen=True):
    """How pressing an audit is once the backlog is this far over its threshold."""

    over_threshold: int
    word: str
    level: Level


_TIERS = (
    _Tier(30, "overdue", Level.URGENT),
    _Tier(15, "recommended", Level.WARNING),
    _Tier(0, "suggested", Level.NOTICE),
)


def _last_audit_evidence(last: date | None) -> str:
    return f"last audit {last}, from {layout.AUDIT_LOG}" if last else f"no audit in {layout.AUDIT_LOG}"


@check(
    "audit-backlog",
    Level.NOTICE,
    remedy=_RUN_THE_AUDIT,
    other_nudges={
        "audit-suggested": Sentence("Knowledge audit suggested: $value entries are ready for review."),
        "audit-recommended": Sentence(
            "Knowledge audit recommended: $value entries, near the most that one pass can take."
        ),
        "audit-overdue": Sentence("Knowledge audit overdue: $value entries, which may take more than one pass."),
    },
    topic=Topic.AUDIT,
    tools=[Tool.AUDIT],
)
def audit_backlog(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find backlogs that have reached the threshold for an audit."""
    folder = snapshot.parsed
    threshold = settings.limits.audit_backlog
    if not isinstance(folder, AriaRoot) or not 0 < threshold <= len(folder.waiting):
        return
    count = len(folder.waiting)
    tier = next(tier for tier in _TIERS if count >= threshold + tier.over_threshold)
    last = folder.audits.last_by(today)
    evidence = _last_audit_evidence(last)
    counted_by_aria = sum(backlog.third_level for backlog in folder.backlogs.values())
    if counted_by_aria != count:
        evidence += f"; {counted_by_aria} of them are ### headings"
    yield Hit(
        path="intake",
        message=f"Knowledge audit {tier.word}: {plural(count, 'entry')} waiting (threshold: {threshold}).",
        value=count,
        limit=threshold,
        evidence=evidence,
        setting="limits.audit_backlog",
        level=tier.level,
        wording_key=f"audit-{tier.word}",
        reset_key=str(last),
    )


@check(
    "audit-due",
    Level.NOTICE,
    remedy=_RUN_THE_AUDIT,
    nudge=Sentence("Knowledge audit due: $value days since the last one."),
    other_nudges={"never-audited": Sentence("Knowledge audit due: there has never been one, with $value waiting.")},
    topic=Topic.AUDIT,
    tags=Tag.VALUE_IS_AGE,
    tools=[Tool.AUDIT],
)
def audit_due(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find folders whose last audit is too long ago, unless their backlog already calls for one."""
    folder = snapshot.parsed
    cadence = settings.limits.audit_days
    if not isinstance(folder, AriaRoot) or cadence <= 0 or 0 < settings.limits.audit_backlog <= len(folder.waiting):
        return
    last = folder.audits.last_by(today)
    if last:
        value = (today - last).days
        is_due = value >= cadence
        message = f"Knowledge audit due: {value} days since the last one."
    else:
        value = len(folder.waiting) + len(folder.ideas)
        is_due = value > 0
        message = f"Knowledge audit due: never audited, with {value} waiting."
    if is_due:
        yield Hit(
            path=layout.AUDIT_LOG,
            message=message,
            value=value,
            limit=cadence,
            evidence=_last_audit_evidence(last),
            setting="limits.audit_days",
            wording_key="" if last else "never-audited",
            reset_key=str(last),
        )


@check(
    "config-audit-due",
    Level.INFO,
    remedy="Run ARIA's own config audit in your agent.",
    nudge=Sentence("Config audit due: $value days since the last one."),
    other_nudges={"never-config-audited": Sentence("Config audit due: there has never been one.")},
    tags=Tag.VALUE_IS_AGE,
)
def config_audit_due(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find folders whose last audit of the agent's configuration is too long ago."""
    folder = snapshot.parsed
    cadence = settings.limits.config_audit_days
    if not isinstance(folder, AriaRoot) or cadence <= 0:
        return
    last = folder.config_audits.last_by(today)
    if last is None:
        if folder.audits.last:
            message = "Config audit due: there has never been one."
            yield Hit(path=layout.CONFIG_LOG, message=message, wording_key="never-config-audited")
        return
    days = (today - last).days
    if days >= cadence:
        yield Hit(
            path=layout.CONFIG_LOG,
            message=f"Config audit due: {days} days since the last one.",
            value=days,
            limit=cadence,
            setting="limits.config_audit_days",
            reset_key=str(last),
        )


@check(
    "stale-ideas",
    Level.NOTICE,
    remedy="Accept, reject or defer it: `fusty review`.",
    nudge=Sentence("An idea has waited over $limit days.", "$size ideas have waited over $limit days."),
    topic=Topic.AUDIT,
    tags=Tag.PER_ENTRY | Tag.VALUE_IS_AGE,
    tools=[Tool.AUDIT],
)
def stale_ideas(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find ideas that have waited too long for a decision."""
    folder = snapshot.parsed
    limit = settings.limits.idea_days
    if not isinstance(folder, AriaRoot):
        return
    for document in folder.ideas:
        idea = document.entries[0]
        days = (today - idea.created).days if idea.created else 0
        if 0 < limit < days:
            yield Hit(
                path=idea.path,
                line=1,
                message=f'The idea "{idea.title}" has waited {days} days.',
                value=days,
                limit=limit,
                evidence=f"filed {idea.created}",
                setting="limits.idea_days",
                reset_key=str(folder.audits.last_by(today)),
            )
