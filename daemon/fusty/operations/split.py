"""Moving entries or sections, unchanged, to side files that the agent reads only when it needs them."""

import math
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.checks.registry import Tag, has_tag
from fusty.checks.runner import run_checks
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.evidence.similarity import SimilarityIndex, text_of
from fusty.evidence.snapshot import Snapshot
from fusty.formats import FORMATS
from fusty.formats.editor import EntryError, Part
from fusty.formats.entry_ref import EntryRef
from fusty.model import Finding, Level, Shape
from fusty.operations.entry_edits import editor_of
from fusty.text.markdown import last_filled, outline
from fusty.text.source import Source, decode_text
from fusty.text.words import plural, shorten, slug

# Well under the limit, or the next entry would bring the nudge straight back.
_AIM = 0.7
_CUT = 0.04
_MOST_IN_A_PART = 20
_MOST_BYTES = 40_000
_POINTERS = ("themes", "topics")


def movable(item: EntryRef) -> bool:
    """Whether an entry may go to a side file."""
    entry = item.entry
    if item.document.is_archive or entry.is_file or entry.hidden or entry.title.lower() in _POINTERS:
        return False
    return editor_of(item).can_split(item)


def reasons(snapshot: Snapshot, findings: Sequence[Finding], today: date) -> list[Finding]:
    """Return a root's findings that a split would help with, under the limits that it will have once it is split."""
    own = [f for f in findings if f.root_name == snapshot.root.name and has_tag(f.check, Tag.FILE_SIZE)]
    once_split = snapshot.format.editor().once_split(snapshot.parsed)
    if not own or once_split is snapshot.parsed:
        return own
    results = run_checks([snapshot.variation(once_split, snapshot.settings)], today)
    return [finding for finding in results.findings if has_tag(finding.check, Tag.FILE_SIZE)]


def proposals(items: Sequence[EntryRef], findings: Sequence[Finding]) -> list[Part]:
    """Parts that bring one file, whose entries these are, well under every limit that it has passed."""
    if not (items := [item for item in items if movable(item)]):
        return []
    first = items[0]
    lines = first.file_lines()
    sizes = {item.id: sum(len(line) + 1 for line in lines[item.entry.line - 1 : item.entry.end]) for item in items}
    share = max((_excess(finding, first.document.size) for finding in findings), default=0.5)
    last = items[-1].entry
    has_heading = last.type != "introduction" or lines[last.line - 1].startswith("#")
    headed = has_heading and all(item.entry.shape is Shape.SECTION for item in items)
    if headed and first.entry.type in ("instruction", "introduction", "convention"):
        return _sections(items, sizes, share)
    dated = all(item.entry.created for item in items)
    by_age = sorted(items, key=lambda item: (item.entry.created, -item.entry.line)) if dated else items
    chosen = _enough([item for item in by_age if item.entry.type != "introduction"], sizes, share)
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


def _excess(finding: Finding, size: int) -> float:
    value, limit = finding.value or 1, finding.limit or 0
    return min((value - _AIM * limit) / (max(size, 1) if has_tag(finding.check, Tag.VALUE_SPANS_FILES) else value), 1)


def _enough(items: Sequence[EntryRef], sizes: dict[str, int], share: float, *, by_count: bool = True) -> list[EntryRef]:
    def measures(item: EntryRef) -> Counter[str]:
        return Counter(size=sizes[item.id], lines=item.entry.end - item.entry.line, count=int(by_count))

    whole = sum(map(measures, items), Counter[str]())
    wanted, chosen = Counter({key: math.ceil(value * share) for key, value in whole.items()}), []
    for item in items:
        if wanted:
            chosen.append(item)
            wanted -= measures(item)
    return chosen


def _sections(items: Sequence[EntryRef], sizes: dict[str, int], share: float) -> list[Part]:
    """The largest first, so that few move. The introduction goes only if nothing else will do."""
    sections = [item for item in items if item.entry.type != "introduction"]
    whole, own = sum(sizes.values()), sum(sizes[item.id] for item in sections)
    largest = sorted(sections or items, key=lambda item: -sizes[item.id])
    chosen = _enough(
        largest,
        sizes,
        min(share * whole / (own or whole), 1),
        by_count=editor_of(items[0]).limits_sections and len(items) > 12,
    )
    chosen.sort(key=lambda item: item.entry.line)
    return [Part(item.entry.title, (item,), editor_of(item).suggested_scope(item)) for item in chosen]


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


def split(draft: Draft, part: Part) -> str:
    """Move a part to a new side file and leave a pointer to it. Returns the side file's path in the root."""
    members = sorted(part.members, key=lambda item: item.entry.line)
    part = Part(shorten(re.sub(r"[\[\]<>`*]", "", part.name), 80) or "Other", tuple(members), part.paths)
    first = members[0]
    editor = editor_of(first)
    layout = editor.side_file(part)
    if whole := next((item for item in members if item.entry.is_file), None):
        raise EntryError(whole, "is a whole file, so it cannot be split off", "Name its sections instead.")
    if any(not movable(item) or item.file != first.file for item in members):
        raise UsageError("a part must be entries or sections of one file that can be split")
    if part.paths and not editor.can_scope(first):
        raise UsageError("only an instruction file's sections can be scoped to paths")
    side = draft.unused_path(draft.within(first.root, os.path.join(layout.folder, _file_name(part.name))))
    editor.move_to_side_file(draft, members, side, layout.header)
    home = draft.within(first.root, layout.pointer_file)
    if not draft.exists(home):
        draft.append(home, f"# {first.entry.type.title()}s")
    pointer = editor.pointer(part, side.stem, os.path.relpath(side, home.parent).replace(" ", "%20"))
    draft.rewrite(home, lambda source: _pointed(source, layout.pointer_heading, pointer))
    return os.path.relpath(side, first.root.path)


def _file_name(title: str) -> str:
    """Return a side file's name, avoiding those that would be taken for something else."""
    reserved = {name.lower() for found in FORMATS.values() for name in found.file_names().reserved} | {"readme.md"}
    stem = slug(title)
    return f"{stem}-notes.md" if f"{stem}.md" in reserved else f"{stem}.md"


def _pointed(source: Source, heading: str, pointer: str) -> Source:
    text = source.text
    found, lines = outline(text), text.split("\n")
    own = next((h.line for h in found.headings if h.level == 2 and h.title.lower() == heading.lower()), 0)
    if not own:
        return source.append(f"## {heading}\n\n{pointer}")
    end = next((h.line for h in found.headings if h.line > own), len(source.lines) + 1)
    last = last_filled(lines, own, end - 1)
    return source.insert(last + 1, pointer) if last > own else source.insert_block(last + 1, pointer)


class Saving(Struct, frozen=True):
    """The characters of a file that the agent loads, before and after a split."""

    file: Path
    before: int
    after: int


class DraftedSplit(Struct, frozen=True):
    """The edits of a split, and what they come to."""

    draft: Draft
    side_files: list[str]  # for each part in turn, a path in its root
    savings: list[Saving]


def proposed_parts(
    catalogue: Catalogue, today: date, *, least: Level = Level.INFO, regardless: bool = False
) -> list[Part]:
    """Return the parts to move out of each file that is over a limit or, `regardless`, out of every file.

    Only limits whose findings are at the `least` level or above are aimed for.
    """
    findings_by_root = {
        snapshot.root: reasons(snapshot, scan.findings, today)
        for scan in catalogue.scans
        for snapshot in scan.snapshots
    }
    parts = []
    for snapshot, document in catalogue.documents():
        in_root = findings_by_root[snapshot.root]
        findings = [finding for finding in in_root if finding.path == document.path and finding.level >= least]
        if findings or regardless:
            parts += proposals(snapshot.refs(document), findings)
    return parts


def select(parts: Sequence[Part], ids: Collection[str]) -> list[Part]:
    """Return the parts with these ids, or all if there are none."""
    if unknown := sorted(set(ids) - {part.id for part in parts}):
        raise UsageError(f"there is no group {', '.join(unknown)} now", "`fusty split --dry-run` lists them.")
    return [part for part in parts if not ids or part.id in ids]


def draft_splitting(parts: Sequence[Part]) -> DraftedSplit:
    """Draft the move of each part to a side file, and measure what that saves."""
    moving = sum(len(part.members) for part in parts)
    draft = Draft(f"Move {plural(moving, 'entry')} to {plural(len(parts), 'side file')}")
    side_files = [split(draft, part) for part in parts]
    savings = []
    for file in dict.fromkeys(part.members[0].file for part in parts):
        before = decode_text(file.read_bytes())
        after = decode_text(draft.content(file) or b"")
        savings.append(Saving(file, before=len(before), after=len(after)))
    return DraftedSplit(draft, side_files, savings)
