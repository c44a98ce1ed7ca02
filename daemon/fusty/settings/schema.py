"""Every setting, declared once. `config/default.toml` explains each, and a test keeps the two in step."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

VERSION = 1

Days = Annotated[int, Meta(ge=1, le=36500)]
Seconds = Annotated[float, Meta(gt=0, le=604800)]
Count = Annotated[int, Meta(ge=0, le=10**9)]
Threshold = Annotated[int, Meta(ge=-(10**9), le=10**9)]  # 0 or less switches the rule off
Share = Annotated[float, Meta(ge=0, le=1)]
LevelName = Literal["off", "info", "notice", "warning", "urgent"]
_CLOCK = r"([01]?\d|2[0-3]):[0-5]\d"


class Limits(Struct, frozen=True):
    """The sizes, counts and ages past which a check reports."""

    learnings: Threshold = 30
    decisions: Threshold = 20
    lessons: Threshold = 100
    convention_lines: Threshold = 200
    convention_sections: Threshold = 12
    instruction_lines: Threshold = 200
    file_bytes: Threshold = 65536
    finished_tasks: Threshold = 10
    context_characters: Threshold = 40000
    audit_backlog: Threshold = 20
    audit_days: Threshold = 7
    config_audit_days: Threshold = 14
    idea_days: Threshold = 7
    index_days: Threshold = 7
    knowledge_months: Threshold = 6
    freshness_days: Threshold = 90
    status_days: Threshold = 30
    drift_commits: Threshold = 20
    codemap_days: Threshold = 30
    codemap_busy_days: Threshold = 14
    codemap_busy_files: Threshold = 20
    archive_candidates: Threshold = 20


class Compact(Struct, frozen=True):
    """What `compact` may propose to archive."""

    done_items: bool = True
    replaced_designs: bool = True
    note_importance: Threshold = 3
    unlinked_months: Threshold = 6
    playbook_minimum: Count = 20
    lesson_importance: Annotated[int, Meta(ge=0, le=7)] = 5
    lesson_confidence: Share = 0.5


class TypeFacts(Struct, frozen=True):
    """How entries of one type age and rank."""

    freshness_matters: bool | None = None
    freshness_days: Days | None = None
    search_boost: Annotated[float, Meta(gt=0, le=1000)] = 1.0


class DeclaredRoot(Struct, frozen=True):
    """A root that the person names, beside those that are found."""

    path: Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]
    format: str  # checked against the registry when the file is read
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class IgnoreRule(Struct, frozen=True):
    """Which findings to leave out. Each field that is given must match."""

    check: str = ""
    path: str = ""
    id: str = ""
    reason: str = ""


class Desktop(Struct, frozen=True):
    """When notifications are shown on the desktop."""

    enabled: bool = True
    per_day: Count = 3
    quiet_hours: Annotated[str, Meta(pattern=rf"^$|^{_CLOCK}-{_CLOCK}$")] = ""
    loss_wait_seconds: Seconds = 120


class DaemonSettings(Struct, frozen=True):
    """How soon and how often the daemon looks."""

    debounce_seconds: Seconds = 0.2
    deadline_seconds: Seconds = 2
    tick_seconds: Seconds = 15
    rescan_seconds: Seconds = 300
    missing_root_seconds: Annotated[int, Meta(ge=0, le=604800)] = 600
    git_seconds: Seconds = 20
    forget_days: Days = 60
    max_watches: Annotated[int, Meta(ge=0, le=10**4)] = 44
    poll: bool = False


class Backups(Struct, frozen=True):
    """How much of the past is kept, and for how long."""

    enabled: bool = True
    days: Days = 30
    max_mib: Annotated[int, Meta(ge=1, le=10**6)] = 256
    journal_days: Days = 90


class Settings(Struct, frozen=True):
    """The whole of a settings file, apart from its tables for projects."""

    version: int = VERSION
    discover: bool = True
    watch: bool = True
    agents: tuple[str, ...] = ()  # likewise checked against the registry
    repeat_days: Annotated[tuple[Days, ...], Meta(min_length=1)] = (1, 2, 4, 7, 14)
    growth: Annotated[float, Meta(gt=0, le=100)] = 0.25
    snooze_days: Days = 7
    desktop_only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    limits: Limits = Limits()
    compact: Compact = Compact()
    desktop: Desktop = Desktop()
    daemon: DaemonSettings = DaemonSettings()
    backups: Backups = Backups()
    checks: dict[str, LevelName] = {}
    types: dict[str, TypeFacts] = {}
    roots: tuple[DeclaredRoot, ...] = ()
    ignore: tuple[IgnoreRule, ...] = ()


# A repository is not trusted with delivery, backups or the daemon.
REPOSITORY_KEYS = frozenset({"version", "exclude", "limits", "compact", "checks", "types", "roots", "ignore"})
TABLES: dict[str, type[Struct]] = {
    "limits": Limits,
    "compact": Compact,
    "desktop": Desktop,
    "daemon": DaemonSettings,
    "backups": Backups,
}
LISTS: dict[str, type[Struct]] = {"roots": DeclaredRoot, "ignore": IgnoreRule}
