"""The differences between two texts in difflib's forms, however long the texts are."""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

from fusty.text.alignment import align

# difflib's differences are the easier to read, but it takes quadratic time over a long text with many edits.
MOST_FOR_DIFFLIB = 4000


def matcher(old: Sequence[str], new: Sequence[str], *, autojunk: bool = True) -> SequenceMatcher[str]:
    """Return what lists the differences between two runs of lines or words."""
    if max(len(old), len(new)) <= MOST_FOR_DIFFLIB:
        return SequenceMatcher(None, old, new, autojunk)
    return _AlignedMatcher(old, new)


class _AlignedMatcher(SequenceMatcher[str]):
    """difflib's ways of listing differences, over the matches that `align` finds."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._blocks: list[Match] = []
        for old_index, new_index in align(old, new).items():
            last = self._blocks[-1] if self._blocks else None
            if last and (last.a + last.size, last.b + last.size) == (old_index, new_index):
                self._blocks[-1] = Match(last.a, last.b, last.size + 1)
            else:
                self._blocks.append(Match(old_index, new_index, 1))
        self._blocks.append(Match(len(old), len(new), 0))

    def get_matching_blocks(self) -> list[Match]:
        """Return the runs of matching lines, and an empty one at the end."""
        return self._blocks


def unified_hunks(old: Sequence[str], new: Sequence[str], context: int) -> Iterator[str]:
    """Yield the lines of a unified diff, without its header."""
    for group in matcher(old, new).get_grouped_opcodes(context):
        _, old_start, _, new_start, _ = group[0]
        _, _, old_end, _, new_end = group[-1]
        yield f"@@ -{_hunk_range(old_start, old_end)} +{_hunk_range(new_start, new_end)} @@"
        for kind, old_start, old_end, new_start, new_end in group:
            if kind == "equal":
                yield from (f" {line}" for line in old[old_start:old_end])
            else:
                yield from (f"-{line}" for line in old[old_start:old_end])
                yield from (f"+{line}" for line in new[new_start:new_end])


def _hunk_range(start: int, end: int) -> str:
    """Return lines as a hunk's header gives them. An empty range is named by the line above it."""
    length = end - start
    if length == 1:
        return str(end)
    return f"{start + 1 if length else start},{length}"
