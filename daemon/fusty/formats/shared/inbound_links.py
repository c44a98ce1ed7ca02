"""Keeping the links to a file working when a change moves it, to an archive or back."""

import re
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote

from fusty.edits.draft import Draft
from fusty.formats.entry_ref import EntryRef
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document
from fusty.text.link_targets import as_target, leads_to, outside_blocks, path_to, targets_in
from fusty.text.markdown import is_literal_at
from fusty.text.source import Source, decode_text


def follow_move(draft: Draft, item: EntryRef) -> None:
    """If the draft has moved an entry's file, point the links of its root's other files at the new place."""
    destination = draft.destination_of(item.file)
    if destination is None:
        return
    key = ("inbound links", item.root.name)
    inbound = item.reader.cache.derived(key, id(item.parsed), partial(_InboundLinks, item.parsed))
    for document, targets in inbound.to(item.file).items():
        file = item.root.absolute(document.path)
        if draft.exists(file):
            path, _ = draft.open(item.root, document)
            new_target = path_to(destination, file).replace(" ", quote(" "))
            draft.rewrite(path, partial(_relinked, targets, new_target))


class _InboundLinks:
    """The links of those of a root's files that fusty may edit, by the file that they lead to."""

    def __init__(self, parsed: ParsedRoot) -> None:
        self._parsed = parsed  # held, so that nothing else can have its id while this is in the cache
        self._by_file: dict[Path, dict[Document, set[str]]] = {}
        for document in parsed.live_documents():
            if parsed.is_managed(document.path):
                continue
            file = parsed.root.absolute(document.path)
            for link in document.links:
                if link.kind == "path":
                    linking = self._by_file.setdefault(leads_to(file, unquote(link.target)), {})
                    linking.setdefault(document, set()).add(link.target)

    def to(self, file: Path) -> dict[Document, set[str]]:
        """Return the documents that link to a file, each with its ways of spelling the target."""
        return self._by_file.get(file, {})


def follow_moves_from_new_files(draft: Draft) -> None:
    """Point the links of each file that the draft makes at the new places of the files that it moves."""
    for file in draft.new_files:
        text = decode_text(draft.content(file) or b"")
        for target in {target.partition("#")[0] for target in targets_in(text)}:
            if destination := draft.destination_of(leads_to(file, unquote(target))):
                draft.rewrite(file, partial(_relinked, {target}, as_target(path_to(destination, file))))


def _relinked(targets: set[str], new_target: str, source: Source) -> Source:
    """Return a file whose inline links and link definitions have the new target in place of the old ones."""
    text = "".join(source.lines)
    if not any(target in text for target in targets):  # as when an index's line has gone with its memory
        return source
    link = re.compile(rf"((?:\]\(|^ {{0,3}}\[[^]]+\]: +)<?)(?:{'|'.join(map(re.escape, targets))})(?=[)#>\s]|$)")

    def relink(match: re.Match[str]) -> str:
        return match[0] if is_literal_at(match.string, match.start()) else match[1] + new_target

    return outside_blocks(source, partial(link.sub, relink))
