"""Where things are in an ARIA folder."""

BACKLOGS = {kind: f"intake/{kind}-backlog.md" for kind in ("insights", "decisions", "extraction", "rules")}
IDEAS = "intake/ideas"
LEGACY_IDEAS = "intake/ideas-backlog.md"
AUDIT_LOG = "logs/knowledge-audit-log.md"
CONFIG_LOG = "logs/config-audit-log.md"
INDEX = "index.md"
CAPTURES = ("pre-compact-captures", "subagent-captures", "task-boundary-captures", "clippings")  # under intake/
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
# The folders whose notes the index lists.
INDEXED = ("approaches", "decisions", "guides", "references", "projects", "logs/prospect", "logs/retrospect")
