"""Moving entries or sections, unchanged, to side files that the agent reads only when it needs them."""

import math
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from pathlib import Path
from posixpath import basename, dirname

from msgspec import Struct
from msgspec.structs import replace

from fusty import checks
from fusty.catalogue import Catalogue, EntryRef, entries_in, text_in
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.evidence.similarity import SimilarityIndex, text_of
from fusty.evidence.snapshot import Snapshot
from fusty.formats import log
from fusty.formats.agent import layout
from fusty.formats.ctx import CtxRoot, index_table
from fusty.model import Finding, Level, short_id
from fusty.scan import Scan
from fusty.text import frontmatter
from fusty.text.markdown import last_filled, outline
from fusty.text.source import Source, decode_text
from fusty.text.words import plural, shorten, slug

# Well under the limit, or the next entry would bring the nudge straight back.
_AIM = 0.7
_CUT = 0.04
_MOST_IN_A_PART = 20
_MOST_BYTES = 40_000
# A side file by one of these names would be taken for something else.
_RESERVED = (*log.NAMES, "memory.md", "claude.md", "agents.md", "gemini.md", "readme.md")
_POINTERS = ("themes", "topics")


class Part(Struct, frozen=True):
    name: str
    members: tuple[EntryRef, ...]
    paths: tuple[str, ...] = ()  # makes it a rule that loads only for these

    @property
    def id(self) -> str:
        return short_id(*(item.id for item in self.members))


def movable(item: EntryRef) -> bool:
    document, entry = item.document, item.entry
    if (
        item.root.format not in ("ctx", "log", "agent")
        or document.is_archive
        or basename(entry.path) == "CONSTITUTION.md"
    ):
        return False
    return bool(entry.key) and not entry.hidden and entry.title.lower() not in _POINTERS


def reasons(scan: Scan, snapshot: Snapshot, today: date) -> list[Finding]:
    """A ctx folder's first split gives it the themes layout, so that layout's limits count already."""
    found = [f for f in scan.findings if f.root_name == snapshot.root.name and f.check in checks.SIZE_CHECKS]
    if found and isinstance(parsed := snapshot.parsed, CtxRoot) and not parsed.themed:
        themed = replace(snapshot, parsed=replace(parsed, themed=True))
        return [finding for finding in checks.findings_of(themed, today) if finding.check in checks.SIZE_CHECKS]
    return found


def proposals(items: Sequence[EntryRef], findings: Sequence[Finding]) -> list[Part]:
    """Parts that bring one file, whose entries these are, well under every limit that it has passed."""
    if not (items := [item for item in items if movable(item)]):
        return []
    first = items[0]
    lines = text_in(first.scan, first.root, first.entry.path).split("\n")
    sizes = {item.id: sum(len(line) + 1 for line in lines[item.entry.line - 1 : item.entry.end]) for item in items}
    share = max((_excess(finding, first.document.size) for finding in findings), default=0.5)
    headed = lines[items[-1].entry.line - 1].startswith("#")
    if headed and first.entry.type in ("instruction", "introduction", "convention"):
        return _sections(items, sizes, share)
    dated = all(item.entry.created for item in items)
    by_age = sorted(items, key=lambda item: (item.entry.created, -item.entry.line)) if dated else items
    chosen = _enough([item for item in by_age if item.entry.type != "introduction"], sizes, share)
    return list(_clustered(sorted(chosen, key=lambda item: item.entry.line), lines, sizes))


def _excess(finding: Finding, size: int) -> float:
    value, limit = finding.value or 1, finding.limit or 0
    return min((value - _AIM * limit) / (max(size, 1) if finding.check == "heavy-context" else value), 1)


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
        by_count=items[0].root.format == "ctx" and len(items) > 12,
    )
    chosen.sort(key=lambda item: item.entry.line)
    return [Part(item.entry.title, (item,), _scope(item)) for item in chosen]


def _scope(item: EntryRef) -> tuple[str, ...]:
    """A section that names several paths, all in one folder, matters only when working there."""
    for_claude = item.entry.path in ("CLAUDE.md", ".claude/CLAUDE.md") and not item.root.variant
    if not for_claude or os.path.islink(item.root.path / "AGENTS.md"):  # no other agent reads such a rule
        return ()
    named = [m.path for m in item.document.mentions if item.entry.line <= m.line <= item.entry.end and "/" in m.path]
    folder = os.path.commonpath([dirname(path).lstrip("./") for path in named]) if len(named) >= 3 else ""
    return (f"{folder}/**",) if folder and os.path.isdir(item.root.path / folder) else ()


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


def _folder(item: EntryRef, part: Part) -> str:
    root, path = item.root, item.entry.path
    if root.format == "ctx":
        return f"{item.entry.type}s"
    if root.format == "log":
        return log.topic_folder(root)
    if item.document.role == "memory":
        return dirname(path)
    if part.paths:
        return "rules" if root.variant else ".claude/rules"
    return layout.topic_folder(root)


def split(draft: Draft, part: Part) -> str:
    """Returns the side file's path in the root."""
    members = sorted(part.members, key=lambda item: item.entry.line)
    if not members or any(not movable(item) or item.file != members[0].file for item in members):
        raise UsageError("a part must be entries or sections of one ctx, log or instruction file")
    first, name = members[0], shorten(re.sub(r"[\[\]<>`*]", "", part.name), 80) or "Other"
    root = first.root
    if part.paths and (root.format != "agent" or first.document.role == "memory"):
        raise UsageError("only an instruction file's sections can be scoped to paths")
    stem = slug(name)
    if f"{stem}.md" in _RESERVED:
        stem += "-notes"
    side = draft.free(draft.within(root, os.path.join(_folder(first, part), f"{stem}.md")))
    part = Part(name, tuple(members), part.paths)
    for item in members:
        draft.append(side, draft.cut(item), _header(part))
    home = first.file
    if root.format == "ctx":
        draft.change(home, index_table.reindexed)
        home = draft.within(root, f"{first.entry.type.upper()}S.md")
    elif root.format == "log":
        home = draft.within(root, root.file)
    if not draft.exists(home):
        draft.append(home, f"# {first.entry.type.title()}s")
    heading, pointer = _pointer(part, side.stem, os.path.relpath(side, home.parent).replace(" ", "%20"))
    draft.change(home, lambda source: _pointed(source, heading, pointer))
    return os.path.relpath(side, root.path)


def _header(part: Part) -> str:
    first, scalar = part.members[0], frontmatter.scalar
    if part.paths:
        return "---\npaths:\n" + "".join(f"  - {scalar(glob)}\n" for glob in part.paths) + "---"
    if first.document.role == "memory":
        return f"---\nname: {scalar(part.name)}\ndescription: {scalar(_gist(part.members))}\n---"
    return "" if first.root.format == "agent" else f"# {part.name}"


def _pointer(part: Part, stem: str, link: str) -> tuple[str, str]:
    """The line that is left behind, and the heading that it goes under."""
    first, about = part.members[0], _gist(part.members)
    if first.root.format == "ctx":
        return "Themes", f"- {stem} — {about} → [{stem}]({link})"
    if part.paths:
        about = f"loads by itself for {', '.join(part.paths)}"
    elif first.document.role == "instructions":
        about = "read it before you work on this"
    return "Topics", f"- [{part.name}]({link}) — {about}"


def _gist(members: Sequence[EntryRef]) -> str:
    titles = "; ".join(re.sub(r"\]\([^)]*\)|[\[\]<>`*@]", "", item.entry.title) for item in members[:5])
    return shorten(titles, 110) + (f" ({plural(len(members), 'entry')})" if members[1:] else "")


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
    findings_by_root = {snapshot.root: reasons(scan, snapshot, today) for scan, snapshot in catalogue.snapshots()}
    parts = []
    for scan, snapshot, document in catalogue.documents():
        in_root = findings_by_root[snapshot.root]
        findings = [finding for finding in in_root if finding.path == document.path and finding.level >= least]
        if findings or regardless:
            parts += proposals(entries_in(scan, snapshot, document), findings)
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
