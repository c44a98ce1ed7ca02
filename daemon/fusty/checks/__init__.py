"""Pure functions from (snapshot, settings, today) to findings. Importing a module registers its checks."""

from fusty.checks import agents, audits, freshness, integrity, lifecycle, size
from fusty.checks.registry import CHECKS, LOSS, completed, findings_of, run

__all__ = [
    "CHECKS",
    "LOSS",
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
