"""Choosing what leaves a log or a memory index."""

from collections.abc import Iterator, Sequence

from fusty.evidence.similarity import SimilarityIndex, text_of
from fusty.formats.editor import Part
from fusty.formats.entry_ref import EntryRef
from fusty.model import Shape
from fusty.operations.split.amounts import enough

_CUT = 0.04
_MOST_IN_A_PART = 20
_MOST_BYTES = 40_000


def by_topic(items: Sequence[EntryRef], lines: list[str], sizes: dict[str, int], share: float) -> list[Part]:
    """Return parts that hold about this share of a log's or an index's entries."""
    dated = all(item.entry.created for item in items)
    by_age = sorted(items, key=lambda item: (item.entry.created, -item.entry.line)) if dated else items
    chosen = enough([item for item in by_age if item.entry.type != "introduction"], sizes, share)
    chosen.sort(key=lambda item: item.entry.line)
    if any(item.entry.shape is Shape.BULLET and item.entry.parent for item in chosen):
        return _by_category(_with_their_categories(chosen, items))
    return list(_clustered(chosen, lines, sizes))


def _with_their_categories(chosen: list[EntryRef], items: Sequence[EntryRef]) -> list[EntryRef]:
    """Return the chosen entries with the rest of their categories, unless that would leave no category behind."""
    ids = {item.id for item in chosen}
    categories = {item.entry.parent for item in chosen} - {""}
    if all(item.entry.parent in categories for item in items if item.entry.parent):
        return chosen
    return [item for item in items if item.id in ids or item.entry.parent in categories]


def _by_category(items: Sequence[EntryRef]) -> list[Part]:
    """Return a part for each heading that these bullets stand under, and one for each section among them."""
    members: dict[str, list[EntryRef]] = {}
    for item in items:
        name = item.entry.title if item.entry.shape is Shape.SECTION else item.entry.parent
        members.setdefault(name or "Other", []).append(item)
    return [Part(name, tuple(found)) for name, found in members.items()]


def _clustered(items: list[EntryRef], lines: list[str], sizes: dict[str, int]) -> Iterator[Part]:
    space = SimilarityIndex([text_of(item.entry, lines) for item in items])
    groups = [members for members, _ in space.clusters(_CUT, _MOST_IN_A_PART) if len(members) > 2]
    placed, others = {at for members in groups for at in members}, list[int]()
    for at in (at for at in range(len(items)) if at not in placed):
        scored = [(max(space.similarity(at, member) for member in members), members) for members in groups]
        score, nearest = max(scored, key=lambda pair: pair[0], default=(0, others))
        (nearest if score >= _CUT else others).append(at)
    for members in filter(None, (*groups, others)):
        batches: list[list[int]] = [[]]
        for at in sorted(members):
            if batches[-1] and sum(sizes[items[member].id] for member in (*batches[-1], at)) > _MOST_BYTES:
                batches.append([])
            batches[-1].append(at)
        for batch in batches:
            yield Part("Other" if members is others else space.topic(batch), tuple(items[at] for at in batch))
