"""Where things are in an ARIA folder, and what its parts are called."""

from enum import StrEnum
from typing import Literal, get_args

BacklogKind = Literal["insights", "decisions", "extraction", "rules"]
# Each is a folder under intake/.
CaptureKind = Literal["pre-compact-captures", "subagent-captures", "task-boundary-captures", "clippings"]

BACKLOGS: dict[BacklogKind, str] = {kind: f"intake/{kind}-backlog.md" for kind in get_args(BacklogKind)}
BACKLOG_KINDS = {path: kind for kind, path in BACKLOGS.items()}
CAPTURES: tuple[CaptureKind, ...] = get_args(CaptureKind)
IDEAS = "intake/ideas"
LEGACY_IDEAS = "intake/ideas-backlog.md"
AUDIT_LOG = "logs/knowledge-audit-log.md"
CONFIG_LOG = "logs/config-audit-log.md"
INDEX = "index.md"
USER_RULES = "rules/user-rules.md"
SOURCES = "references/sources"  # clippings that were kept
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
# The folders whose notes the index lists.
INDEXED = ("approaches", "decisions", "guides", "references", "projects", "logs/prospect", "logs/retrospect")

# Names in the archive.
CLEARED_PREFIX = "backlog-cleared-"  # then the backlog's kind and the time
MANIFEST = "MANIFEST.md"
LEDGER = "REMOVED.md"


class Pointer(StrEnum):
    """The front matter key by which an archived file says what became of it."""

    DISMISSAL_REASON = "dismissal-reason"
    RECLASSIFIED_TO = "reclassified-to"
    BUNDLED_INTO = "bundled-into"
    DEMOTED_TO = "demoted-to"  # only a summary of it went there
    MOVED_TO = "moved-to"
    SUPERSEDED_BY = "superseded-by"


def is_in_indexed_folder(path: str) -> bool:
    """Whether a path is in a folder whose notes the index lists."""
    return any(path.startswith(f"{folder}/") for folder in INDEXED)


def is_in_note_folder(path: str) -> bool:
    """Whether a path is in a folder of notes or of rules."""
    return is_in_indexed_folder(path) or path.startswith("rules/")


def cleared_from(name: str) -> str:
    """Return the kind of backlog that the name of a file of cleared entries gives. It may be any word."""
    return name.split("-")[2]
