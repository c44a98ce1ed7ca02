"""Replacing a group of overlapping entries with one, and archiving the originals word for word."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.catalogue import Catalogue
from fusty.checks.registry import CHECKS, Tag, has_tag
from fusty.edits import dropped_details
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats import format_of
from fusty.formats.entry_ref import EntryRef
from fusty.model import Finding, Shape, Tool, short_id
from fusty.operations import marks
from fusty.operations.entry_edits import editor_of
from fusty.operations.session import Session
from fusty.text.markdown import item_text, unstyled
from fusty.text.words import shorten

_FIELD = re.compile(r"^[-* ]{0,4}\*\*([\w ]{1,30}?):?\*\*:?[ \t]*", re.MULTILINE)
_POINTS = ("lesson", "decision", "rule", "fix", "solution")
_FOLLOW_UPS = ("application", "rationale", "why")
_MOST = 8


class MergeProposal(Struct, frozen=True):
    title: str
    members: tuple[EntryRef, ...]
    body: str = ""  # empty until someone has written one

    @property
    def id(self) -> str:
        first = self.members[0]
        return short_id(first.root.name, first.entry.path, *sorted(item.entry.key for item in self.members))

    @property
    def mark(self) -> str:
        return f"{self.members[0].root.path}:{self.id}"


def can_merge(item: EntryRef) -> bool:
    return (
        format_of(item.root).traits.merges_entries and item.document.role == "entries" and not item.document.is_archive
    )


def proposals(catalogue: Catalogue) -> Iterator[MergeProposal]:
    """File by file, and best first in each."""
    for snapshot, document in catalogue.documents():
        for group in snapshot.groups_in(document):
            yield MergeProposal(group.title, tuple(snapshot.ref(document, entry) for entry in group.entries))


def _sentences(text: str, width: int) -> str:
    kept = ""
    for sentence in re.split(r"(?<=[.!?])\s+", " ".join(text.split())):
        if kept and len(kept) + len(sentence) > width:
            break
        kept = f"{kept} {sentence}".strip()
    return kept


def _point(item: EntryRef) -> str:
    """Its title, and the start of the field that says what was learnt or decided."""
    first, _, body = item.text().partition("\n")
    if item.entry.shape is not Shape.SECTION:
        return " ".join(f"{item_text(first)} {body}".split())
    if not first.lstrip("\ufeff ").startswith("#"):
        body = body.partition("\n")[2]  # without the heading's underline
    body = re.sub(r"^(?:---+[ \t]*$|#+ )|```.*?```|<!--.*?-->", " ", body, flags=re.M | re.S).replace("<!--", "")
    lead, *rest = _FIELD.split(body)
    fields = {name.lower(): text for name, text in zip(rest[::2], rest[1::2], strict=True)}
    main = next((fields[name] for name in _POINTS if name in fields), None)
    others = [text for name, text in fields.items() if name not in ("status", "date", "consolidated from")]
    if "consolidated from" in fields:  # already dense, so all of it stays
        parts = [" ".join(fields["consolidated from"].partition("\n")[2].split()), *map(str.strip, others)]
    elif main is None:
        parts = [_sentences(" ".join((lead, *others)), 320)]
    else:
        parts = [_sentences(main, 280), _sentences(next((fields[n] for n in _FOLLOW_UPS if n in fields), ""), 160)]
    said = [part for part in parts if part and unstyled(part).rstrip(".") != unstyled(item.entry.title)]
    return " ".join(f"**{item.entry.title.replace('**', '')}**{': ' if said else ''}{' '.join(said)}".split())


def body_of(merge: MergeProposal) -> str:
    return merge.body or "\n".join(f"- {_point(item)}" for item in merge.members)


def dropped(merge: MergeProposal) -> list[str]:
    return dropped_details.dropped("\n".join(item.text() for item in merge.members), f"{merge.title}\n{body_of(merge)}")


def entry_text(merge: MergeProposal, now: datetime) -> str:
    level = editor_of(merge.members[0]).merge_layout(merge.members[0]).heading_level
    days = sorted(filter(None, (item.entry.created for item in merge.members)))
    origin = f"**Consolidated from**: {len(merge.members)} entries" + (f" ({days[0]} to {days[-1]})" if days else "")
    title = f"[{now:%Y-%m-%d-%H%M%S}] {_title(merge)} (consolidated)"
    if not level:
        return "\n".join((f"- {title}", *(f"  {line}" for line in (origin, *body_of(merge).split("\n")) if line)))
    ruled = any(item.text().rstrip().endswith("\n---") for item in merge.members)
    return f"{'#' * level} {title}\n\n{origin}\n\n{body_of(merge).strip()}\n\n" + ("---\n\n" if ruled else "")


def _title(merge: MergeProposal) -> str:
    return shorten(merge.title, 200).removesuffix("(consolidated)").strip()


def archive_name(item: EntryRef, now: datetime) -> str:
    return f"archive/{editor_of(item).merge_layout(item).archive_stem}-consolidated-{now:%Y-%m-%d}.md"


def consolidate(draft: Draft, merge: MergeProposal, now: datetime) -> None:
    members = sorted(merge.members, key=lambda item: item.entry.line)
    first = members[0]
    editor = editor_of(first)
    layout = editor.merge_layout(first)
    if not 2 <= len(members) <= _MOST:
        raise UsageError(f"a group has 2 to {_MOST} entries, and this has {len(members)}")
    if any(not can_merge(item) or item.file != first.file or item.entry.hidden for item in members):
        raise UsageError("a group must be visible entries of one file of learnings or decisions")
    if (
        re.search(r"^ {0,3}#{1,2} ", merge.body, re.MULTILINE)
        or merge.body.count("```") % 2
        or merge.body.count("<!--") > merge.body.count("-->")
    ):
        raise UsageError("the text has a top-level heading, or a fence or comment that is not closed")
    path, source = draft.open(first.root, first.document)
    entries = [entry for entry in first.document.entries if not entry.hidden]
    # Where headings sort the entries into categories, the top of the file is the wrong category.
    sorted_under = any(
        line.startswith("#") for a, b in pairwise(entries) for line in source.between(a.end + 1, b.line - 1)
    )
    sorted_under = sorted_under or len({entry.parent for entry in entries}) > 1
    at = first.entry.line if sorted_under and layout.keeps_categories else entries[0].line
    draft.replace_lines(path, at, at - 1, entry_text(merge, now))
    archive = draft.within(first.root, archive_name(first, now))
    kind = f"{first.entry.type.title()}s"
    header = f"# Archived {kind} (consolidated {now:%Y-%m-%d})\n\n"
    header += f"Originals replaced by consolidated entries in {first.entry.path}."
    for item in members:
        block = editor.cut(draft, item)
        draft.append(archive, block.insert_block(1, f"## Group: {_title(merge)}") if item is first else block, header)
    if lost := dropped(merge):
        draft.notes.append(f'Not in "{_title(merge)}" (the archive keeps them): {", ".join(lost)}')


class MergedFile(Struct, frozen=True, kw_only=True):
    """What merging did to one file."""

    path: str  # in its root
    entries_before: int
    entries_after: int
    archive: Path


def open_proposals(session: Session, catalogue: Catalogue) -> list[MergeProposal]:
    """Return the proposals that the person has not rejected."""
    rejected = marks.marked(session, "rejected-group")
    return [merge for merge in proposals(catalogue) if merge.mark not in rejected]


def reject(session: Session, merge: MergeProposal) -> None:
    """Never propose this group again."""
    marks.mark(session, "rejected-group", [merge.mark])


def select(merges: Sequence[MergeProposal], ids: Collection[str]) -> list[MergeProposal]:
    """Return the proposals with these ids, or all if there are none."""
    if unknown := sorted(set(ids) - {merge.id for merge in merges}):
        raise UsageError(f"there is no group {', '.join(unknown)} now", "`fusty consolidate --dry-run` lists them.")
    return [merge for merge in merges if not ids or merge.id in ids]


def without_member(merge: MergeProposal, index: int) -> MergeProposal:
    """Return the proposal without one member, and without any text that was written for the larger group."""
    return replace(merge, members=merge.members[:index] + merge.members[index + 1 :], body="")


def editable_text(merge: MergeProposal) -> str:
    """Return the proposal as Markdown for the person to edit. `rewritten` reads it back."""
    return f"# {merge.title}\n\n{body_of(merge)}\n"


def rewritten(merge: MergeProposal, text: str) -> MergeProposal:
    """Return the proposal with this text as its body. A heading at the top becomes its title."""
    heading = re.match(r"\s*#+ +(.*)\n", text)
    if not heading:
        return replace(merge, title=merge.title.strip(), body=text.strip())
    title = heading[1] or merge.title
    return replace(merge, title=title.strip(), body=text[heading.end() :].strip())


def draft_merging(merges: Sequence[MergeProposal], now: datetime) -> Draft:
    """Return a draft that replaces each group with one entry."""
    members = sum(len(merge.members) for merge in merges)
    draft = Draft(f"Consolidate {members} entries into {len(merges)}")
    for merge in merges:
        consolidate(draft, merge, now)
    return draft


def merged_files(merges: Sequence[MergeProposal], now: datetime) -> list[MergedFile]:
    """Return what these merges do to each of their files."""
    by_file: dict[Path, list[MergeProposal]] = {}
    for merge in merges:
        by_file.setdefault(merge.members[0].file, []).append(merge)
    results = []
    for in_file in by_file.values():
        item = in_file[-1].members[0]
        before = sum(1 for entry in item.document.entries if entry.hidden != "comment")
        after = before - sum(len(merge.members) - 1 for merge in in_file)
        archive = item.root.absolute(archive_name(item, now))
        results.append(MergedFile(path=item.entry.path, entries_before=before, entries_after=after, archive=archive))
    return results


def still_too_many(catalogue: Catalogue) -> list[Finding]:
    """Return the findings that say that a file is still over a limit that merging was meant to help with."""
    too_big = (finding for finding in catalogue.findings() if has_tag(finding.check, Tag.FILE_SIZE))
    return [finding for finding in too_big if Tool.CONSOLIDATE in CHECKS[finding.check].tools]
