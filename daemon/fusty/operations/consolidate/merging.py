"""Carrying out a merge: what must hold in every format, before its own editor takes over."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from posixpath import dirname

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.checks.registry import CHECKS, Tag, has_tag
from fusty.edits import dropped_details
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.evidence.overlaps import LARGEST_GROUP
from fusty.formats.editor import EntryError, MergedEntry
from fusty.formats.entry_ref import EntryRef
from fusty.model import Finding, Tool
from fusty.operations.consolidate.proposals import MergeProposal
from fusty.operations.entry_edits import editor_of
from fusty.text.markdown import outline
from fusty.text.retirement import says_retired
from fusty.text.words import shorten

MOST_GROUPS_OF_MEMORIES = 100  # each takes a search of its whole folder for links
_LONGEST_TITLE = 200
_UNREADABLE = "\ufffd"  # what a byte that is not UTF-8 reads as


class MergedFile(Struct, frozen=True, kw_only=True):
    """What merging did to one file, or to one folder of memories."""

    path: str  # in its root
    entries_before: int
    entries_after: int
    archive: Path


def draft_merging(merges: Sequence[MergeProposal], now: datetime) -> Draft:
    """Return a draft that replaces each group with one entry."""
    members = sum(len(merge.members) for merge in merges)
    draft = Draft(f"Consolidate {members} entries into {len(merges)}")
    require_few_enough(merges)
    for merge in merges:
        consolidate(draft, merge, now)
    return draft


def require_few_enough(merges: Iterable[MergeProposal]) -> None:
    """Refuse to merge too many groups of memories in one change."""
    if sum(merge.members[0].entry.is_file for merge in merges) > MOST_GROUPS_OF_MEMORIES:
        cause = f"one change can merge at most {MOST_GROUPS_OF_MEMORIES} groups of memories"
        raise UsageError(cause, "Nothing was changed. Merge them in several goes.")


def consolidate(draft: Draft, merge: MergeProposal, now: datetime) -> None:
    """Add to a draft the edits that replace one group with one entry, and a note of what that leaves out."""
    for item in merge.members:
        editor_of(item).merge_archive(item, now.date())  # refuses what its format cannot merge
    _require_one_group(merge.members)
    merged = MergedEntry(
        title=shorten(merge.title, _LONGEST_TITLE).removesuffix("(consolidated)").strip(),
        body=merge.text(),
        members=tuple(sorted(merge.members, key=lambda item: item.entry.line)),
        description=merge.description,
        is_draft=not merge.body.strip(),
    )
    _require_closed(merged.body)
    _require_readable(draft, merged)
    editor_of(merged.members[0]).merge(draft, merged, now)
    size = sum(len(item.text()) for item in merge.members)
    draft.notes += dropped_details.notes_on(merge.left_out(), merged.title, original_size=size)


def _require_one_group(members: Sequence[EntryRef]) -> None:
    """Refuse entries that cannot stand as equals in one."""
    if not 2 <= len(members) <= LARGEST_GROUP:
        raise UsageError(f"a group has 2 to {LARGEST_GROUP} entries, and this has {len(members)}")
    if len({item.id for item in members}) < len(members):
        raise UsageError("the group has an entry twice", "Name each entry once.")
    is_one_place = len({(item.root, _place_of(item), item.entry.is_file) for item in members}) == 1
    if not is_one_place or any(item.entry.hidden or item.document.is_archive for item in members):
        cause = "a group must be visible entries of one file of learnings or decisions, or memories of one folder"
        raise UsageError(cause)
    retired = [item for item in members if _is_retired(item)]
    if retired and len(retired) < len(members):
        cause = "is marked as no longer holding, and merged with current entries it would seem to hold again"
        raise EntryError(retired[0], cause, "Leave it out of the group, or archive it.")


def _place_of(item: EntryRef) -> str:
    """Return the file whose entries may be merged with this one or, for a whole file, its folder."""
    return dirname(item.entry.path) if item.entry.is_file else item.entry.path


def _is_retired(item: EntryRef) -> bool:
    return item.entry.lifecycle != "active" or says_retired(item.text(), heading_above=item.entry.parent)


def _require_closed(body: str) -> None:
    """Refuse a text that would swallow whatever follows it."""
    followed = f"{body}\n\nend"
    if followed.count("\n") + 1 in outline(followed).literal_lines():
        raise UsageError("the text has a fence or comment that is not closed", "Close it.")


def _require_readable(draft: Draft, merged: MergedEntry) -> None:
    """Refuse to copy letters that could not be read, which would be written as a second encoding."""
    for item in merged.members:
        _, source = draft.open(item.root, item.document)
        if _UNREADABLE not in source.text or _UNREADABLE in source.text_to_rewrite:
            continue
        copies_header = item.entry.is_file and merged.is_draft
        if copies_header or _UNREADABLE in merged.title + merged.body:
            raise EntryError(item, "is not in UTF-8, so merging would garble it", "Save the file as UTF-8 first.")


def merged_files(merges: Sequence[MergeProposal], now: datetime) -> list[MergedFile]:
    """Return what these merges do to each of their files or folders."""
    by_place: dict[Path, list[MergeProposal]] = {}
    for merge in merges:
        item = merge.members[0]
        by_place.setdefault(item.root.absolute(_place_of(item)), []).append(merge)
    results = []
    for place, in_place in by_place.items():
        item = in_place[0].members[0]
        before = _count_beside(item)
        result = MergedFile(
            path=_place_of(item) or place.name,
            entries_before=before,
            entries_after=before - sum(len(merge.members) - 1 for merge in in_place),
            archive=item.root.absolute(editor_of(item).merge_archive(item, now.date())),
        )
        results.append(result)
    return results


def _count_beside(item: EntryRef) -> int:
    """Return how many entries its file has or, for a whole file, its folder."""
    if item.entry.is_file:
        return sum(dirname(document.path) == _place_of(item) for document in item.parsed.mergeable_files())
    return sum(entry.hidden != "comment" for entry in item.document.entries)


def still_too_many(catalogue: Catalogue) -> list[Finding]:
    """Return the findings that say that a file is still over a limit that merging was meant to help with."""
    too_big = (finding for finding in catalogue.findings() if has_tag(finding.check, Tag.FILE_SIZE))
    return [finding for finding in too_big if Tool.CONSOLIDATE in CHECKS[finding.check].tools]
