"""The checks. Each declares its level, wording, tags and fixes beside its rule, and asks a snapshot for evidence.

`registry.py` has what a check is made of, and `runner.py` what is done to every check's hits alike.
"""

from importlib import import_module

# Importing a module registers its checks. Findings are listed in this order.
_MODULES = (
    "loading_limits",
    "stranded_memory",
    "repeated_lesson",
    "expired",
    "unindexed_memory",
    "duplicate_instruction",
    "shadowed_instructions",
    "diverged_copies",
    "never_loaded",
    "aria_audits",
    "aria_upkeep",
    "freshness",
    "lesson_decay",
    "code_maps",
    "hidden_entries",
    "broken_link",
    "dead_claims",
    "duplicate_id",
    "damage",
    "knowledge_lost",
    "rule_changed",
    "review_due",
    "lifecycle",
    "size",
    "overlapping_entries",
)
for _module in _MODULES:
    import_module(f"{__name__}.{_module}")
