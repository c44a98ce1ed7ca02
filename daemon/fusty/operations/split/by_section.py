"""Choosing what leaves an instruction file."""

from collections.abc import Sequence

from fusty.formats.editor import Part
from fusty.formats.entry_ref import EntryRef
from fusty.operations.entry_edits import editor_of
from fusty.operations.split.amounts import enough


def by_section(items: Sequence[EntryRef], sizes: dict[str, int], share: float) -> list[Part]:
    """The largest first, so that few move. The introduction goes only if nothing else will do."""
    sections = [item for item in items if item.entry.type != "introduction"]
    whole, own = sum(sizes.values()), sum(sizes[item.id] for item in sections)
    largest = sorted(sections or items, key=lambda item: -sizes[item.id])
    chosen = enough(
        largest,
        sizes,
        min(share * whole / (own or whole), 1),
        by_count=editor_of(items[0]).limits_sections and len(items) > 12,
    )
    chosen.sort(key=lambda item: item.entry.line)
    return [Part(item.entry.title, (item,), editor_of(item).suggested_scope(item)) for item in chosen]
