"""Keeping the links to a file working when a change moves it, to an archive or back."""

import re
from functools import partial
from urllib.parse import quote, unquote

from msgspec.structs import replace

from fusty.edits.draft import Draft
from fusty.formats.entry_ref import EntryRef
from fusty.text.link_targets import leads_to, path_to
from fusty.text.markdown import is_literal_at
from fusty.text.source import Source


def follow_move(draft: Draft, item: EntryRef) -> None:
    """If the draft has moved an entry's file, point the links of its root's other files at the new place."""
    destination = draft.destination_of(item.file)
    if destination is None:
        return
    for document in item.parsed.live_documents():
        file = item.root.absolute(document.path)
        targets = {
            link.target
            for link in document.links
            if link.kind == "path" and leads_to(file, unquote(link.target)) == item.file
        }
        if targets and draft.exists(file) and not item.parsed.is_managed(document.path):
            path, _ = draft.open(item.root, document)
            new_target = path_to(destination, file).replace(" ", quote(" "))
            draft.rewrite(path, partial(_relinked, targets, new_target))


def _relinked(targets: set[str], new_target: str, source: Source) -> Source:
    """Return a file whose inline links and link definitions have the new target in place of the old ones."""
    link = re.compile(rf"((?:\]\(|^ {{0,3}}\[[^]]+\]: +)<?)(?:{'|'.join(map(re.escape, targets))})(?=[)#>\s]|$)")

    def relink(match: re.Match[str]) -> str:
        return match[0] if is_literal_at(match.string, match.start()) else match[1] + new_target

    return replace(source, lines=tuple(link.sub(relink, line) for line in source.lines))
