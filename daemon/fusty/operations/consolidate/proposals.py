"""The groups that could be merged, and the ways in which a person or a plan reworks one."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from fusty.agents.base import MEMORY_INDEX
from fusty.catalogue import Catalogue
from fusty.checks.remedies import with_path
from fusty.edits.dropped_details import sentences_left_out
from fusty.errors import UsageError
from fusty.formats.entry_ref import EntryRef
from fusty.model import short_id
from fusty.operations import marks, plans
from fusty.operations.consolidate.drafting import drafted_text, original_of
from fusty.operations.session import Session


class MergeProposal(Struct, frozen=True):
    """Some entries, and the title and text of the one that would replace them."""

    title: str
    members: tuple[EntryRef, ...]
    body: str = ""  # empty until someone has written one
    description: str = ""  # of a memory, if someone has written one

    @property
    def id(self) -> str:
        """The id by which `--group` and plans name it."""
        first = self.members[0]
        names = (item.entry.path if item.entry.is_file else item.entry.key for item in self.members)
        return short_id(first.root.name, first.entry.path, *sorted(names))

    @property
    def mark(self) -> str:
        """The name under which its rejection is stored."""
        return f"{self.members[0].root.path}:{self.id}"

    def text(self) -> str:
        """Return the merged entry's text: the one that was written, or else a draft."""
        return self.body.strip("\n").rstrip() or drafted_text(self.title, self.members)

    def left_out(self) -> list[str]:
        """Return the originals' sentences that the merged entry does not have."""
        originals = [original_of(item).body for item in self.members]
        return sentences_left_out(originals, f"{self.title}\n\n{self.text()}")

    def without_member(self, index: int) -> Self:
        """Return it without one member, and without any text that was written for the larger group."""
        return replace(self, members=self.members[:index] + self.members[index + 1 :], body="")

    def editable_text(self) -> str:
        """Return it as Markdown for the person to edit. `rewritten` reads that back."""
        return f"# {self.title}\n\n{self.text()}\n"

    def rewritten(self, text: str) -> Self:
        """Return it with this text as its body. A heading at the top becomes its title."""
        heading = re.match(r"\s*#+ +(.*)\n", text)
        if not heading:
            return replace(self, body=text.strip())
        return replace(self, title=heading[1].strip() or self.title, body=text[heading.end() :].strip())


def proposals(catalogue: Catalogue) -> Iterator[MergeProposal]:
    """Yield the groups file by file and then those of memories, with the best first in each."""
    for snapshot, document in catalogue.documents():
        for group in snapshot.groups_in(document):
            yield MergeProposal(group.title, tuple(snapshot.ref(document, entry) for entry in group.entries))
    for snapshot in catalogue.snapshots():
        documents = {document.path: document for document in snapshot.parsed.documents}
        for group in snapshot.groups_of_files:
            members = tuple(snapshot.ref(documents[entry.path], entry) for entry in group.entries)
            # Merging is also a remedy for an index that is too long.
            files = [members[0].file.with_name(MEMORY_INDEX), *(item.file for item in members)]
            merge = MergeProposal(group.title, members)
            if any(map(catalogue.covers, files)) and not _is_too_large(merge, catalogue):
                yield merge


def skipped(catalogue: Catalogue) -> Iterator[str]:
    """Yield a message for each file or folder that is too large to be grouped."""
    for snapshot in catalogue.snapshots():
        for ungrouped in snapshot.ungrouped():
            path = snapshot.root.absolute(ungrouped.path)
            if catalogue.covers(path):
                remedy = with_path(ungrouped.remedy, snapshot.root, ungrouped.path)
                yield f"{path}: {ungrouped.cause} {remedy}"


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
        raise _no_such_group(unknown)
    wanted = set(ids)
    return [merge for merge in merges if not wanted or merge.id in wanted]


def _no_such_group(ids: Sequence[str]) -> UsageError:
    return UsageError(f"there is no group {', '.join(ids)} now", "`fusty consolidate --dry-run` lists them.")


def proposals_by_id(catalogue: Catalogue) -> dict[str, MergeProposal]:
    """Return the proposals by their ids. Of two with one id, that is the first."""
    return {merge.id: merge for merge in reversed(list(proposals(catalogue)))}


def planned(action: plans.Consolidate, catalogue: Catalogue, groups: Mapping[str, MergeProposal]) -> MergeProposal:
    """Return the merge that a plan's item asks for: of one of the proposed groups, or of the entries that it names."""
    if action.group and not action.entries:
        if action.group not in groups:
            raise _no_such_group([action.group])
        proposed = groups[action.group]
        merge = MergeProposal(action.title or proposed.title, proposed.members, action.text, action.description)
    elif action.entries and action.title and not action.group:
        members = tuple(catalogue.find(name, archived=False) for name in action.entries)
        merge = MergeProposal(action.title, members, action.text, action.description)
    else:
        raise UsageError("it needs either `group`, or `entries` and `title`")
    if _is_too_large(merge, catalogue):
        raise UsageError("the merged memory would be over `limits.file_bytes`", "Merge fewer, or shorten `text`.")
    return merge


def _is_too_large(merge: MergeProposal, catalogue: Catalogue) -> bool:
    """Whether a merge would make one file that is over the limit for a file, and so be a finding itself."""
    first = merge.members[0]
    limit = catalogue.snapshot_of(first).settings.values.limits.file_bytes
    size = len(merge.body.encode()) or sum(item.document.size for item in merge.members)
    return first.entry.is_file and 0 < limit < size
