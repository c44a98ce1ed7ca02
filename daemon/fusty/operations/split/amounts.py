"""How much of a file has to move."""

import math
from collections import Counter
from collections.abc import Sequence

from fusty.checks.registry import Tag, has_tag
from fusty.formats.entry_ref import EntryRef
from fusty.model import Finding

# Well under the limit, or the next entry would bring the nudge straight back.
_AIM = 0.7


def excess(finding: Finding, size: int) -> float:
    value, limit = finding.value or 1, finding.limit or 0
    return min((value - _AIM * limit) / (max(size, 1) if has_tag(finding.check, Tag.VALUE_SPANS_FILES) else value), 1)


def enough(items: Sequence[EntryRef], sizes: dict[str, int], share: float, *, by_count: bool = True) -> list[EntryRef]:
    def measures(item: EntryRef) -> Counter[str]:
        return Counter(size=sizes[item.id], lines=item.entry.end - item.entry.line, count=int(by_count))

    whole = sum(map(measures, items), Counter[str]())
    wanted, chosen = Counter({key: math.ceil(value * share) for key, value in whole.items()}), []
    for item in items:
        if wanted:
            chosen.append(item)
            wanted -= measures(item)
    return chosen
