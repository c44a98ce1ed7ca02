"""What an entry owes to its file's template, such as `**Context**:` and `Status: Accepted`, and not to its subject."""

import re
from collections import Counter
from collections.abc import Sequence

from fusty.text.patterns import lazy

_NAME = r"[^\W\d_][^\n*:`|]{0,30}?"
_LABEL = lazy(
    rf"\*\*(?P<bold>{_NAME})(?:[:：]\*\*|\*\* ?[:：])"
    rf"|^[ \t>*+_-]{{0,8}}(?P<plain>{_NAME})[:：][*_]*(?=\s|$)"
    rf"|^(?:#{{1,6}} |\*\*)(?P<heading>{_NAME})[:* ]{{0,4}}$",
    re.MULTILINE,
)
_FEWEST_USES_OF_A_LABEL = 3
_STATUS = lazy(r"^[ \t>*+_#-]{0,8}status[*_]{0,2}(?: ?:|\n)\W{0,8}\w+", re.IGNORECASE | re.MULTILINE)


def without_labels(bodies: Sequence[str]) -> list[str]:
    """Return the texts without their statuses, and without the labels that several of them use."""
    bodies = [_STATUS.sub("", body) for body in bodies]
    uses = Counter(name for body in bodies for name in set(map(_name_of, _LABEL.finditer(body))))
    fewest = min(_FEWEST_USES_OF_A_LABEL, len(bodies))

    def unless_shared(label: re.Match[str]) -> str:
        return " " if uses[_name_of(label)] >= fewest else label[0]

    return [_LABEL.sub(unless_shared, body) for body in bodies]


def _name_of(label: re.Match[str]) -> str:
    return (label["bold"] or label["plain"] or label["heading"]).strip().lower()
