"""Keeping the links to a file working when a change moves it, to an archive or back."""

import re
from functools import partial
from urllib.parse import quote, unquote

from fusty.edits.draft import Draft
from fusty.formats.entry_ref import EntryRef
from fusty.text.link_targets import as_target, leads_to, outside_blocks, path_to, targets_in
from fusty.text.markdown import is_literal_at
from fusty.text.source import Source, decode_text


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


def follow_moves_from_new_files(draft: Draft) -> None:
    """Point the links of each file that the draft makes at the new places of the files that it moves."""
    for file in draft.new_files:
        text = decode_text(draft.content(file) or b"")
        for target in {target.partition("#")[0] for target in targets_in(text)}:
            if destination := draft.destination_of(leads_to(file, unquote(target))):
                draft.rewrite(file, partial(_relinked, {target}, as_target(path_to(destination, file))))


def _relinked(targets: set[str], new_target: str, source: Source) -> Source:
    """Return a file whose inline links and link definitions have the new target in place of the old ones."""
    link = re.compile(rf"((?:\]\(|^ {{0,3}}\[[^]]+\]: +)<?)(?:{'|'.join(map(re.escape, targets))})(?=[)#>\s]|$)")

    def relink(match: re.Match[str]) -> str:
        return match[0] if is_literal_at(match.string, match.start()) else match[1] + new_target

    return outside_blocks(source, partial(link.sub, relink))
