"""Pure functions from (snapshot, settings, today) to findings. Importing a module registers its checks."""

from fusty.checks import agents, audits, freshness, integrity, lifecycle, size
from fusty.checks.registry import CHECKS, LOSS, completed, findings_of, run
from fusty.checks.size import SIZE_CHECKS

__all__ = [
    "CHECKS",
    "LOSS",
    "SIZE_CHECKS",
    "agents",
    "audits",
    "completed",
    "findings_of",
    "freshness",
    "integrity",
    "lifecycle",
    "run",
    "size",
]
