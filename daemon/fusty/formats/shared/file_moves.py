"""Archiving a whole file by moving it out of its folder, for agents that would ignore a `lifecycle` field."""

import os
import re
from functools import partial
from pathlib import Path

from fusty.edits.draft import Draft
from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared.notes import REPLACED_BY
from fusty.formats.shared.outbound_links import rebased
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar, set_field


def unhidden(path: str) -> str:
    """Return a path with `dot-` for each leading dot, since archives are found by a walk that skips hidden names."""
    return re.sub(r"(^|/)\.", r"\1dot-", path)


def move_to_archive(draft: Draft, item: EntryRef, archive_folder: str, replaced_by: str) -> None:
    """Move an entry's file to the same place under the archive folder."""
    path, _ = draft.open(item.root, item.document)
    wanted = draft.within(item.root, os.path.join(archive_folder, unhidden(item.entry.path)))
    archived = draft.unused_path(wanted)
    draft.move(path, archived)
    _rebase_moved(draft, path)
    if replaced_by:
        draft.rewrite(archived, lambda source: set_field(source, REPLACED_BY, scalar(replaced_by)))


def _rebase_moved(draft: Draft, origin: Path) -> None:
    """Mend the links in a file that the draft has moved from this path."""
    if destination := draft.destination_of(origin):
        draft.rewrite(destination, partial(rebased, draft, origin=origin, destination=destination))


def move_back(draft: Draft, item: EntryRef, archive_folder: str) -> Path:
    """Move an archived file back to where it was. Returns that place."""
    path, _ = draft.open(item.root, item.document)
    in_archive = item.entry.path.removeprefix(f"{archive_folder}/")
    home = draft.within(item.root, re.sub(r"(^|/)dot-", r"\1.", in_archive))
    draft.move(path, home)
    _rebase_moved(draft, path)
    draft.rewrite(home, lambda source: frontmatter.without(source, REPLACED_BY))
    return home
