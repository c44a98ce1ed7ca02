"""Small fixes for findings that have one obvious remedy."""

import os
import re
from functools import partial
from pathlib import Path

from fusty.catalogue import EntryRef
from fusty.edits.draft import Draft
from fusty.evidence.paths import DeadPath
from fusty.evidence.snapshot import Snapshot
from fusty.formats.agent.layout import MEMORY_INDEX
from fusty.formats.ctx import index_table
from fusty.model import Document, Root
from fusty.text.source import Source


def unhide(draft: Draft, items: list[EntryRef]) -> None:
    for item in reversed(items):
        draft.change(item.file, partial(index_table.with_entry, draft.cut(item)))


def rename_path(draft: Draft, root: Root, dead: DeadPath) -> None:
    path, _ = draft.open(root, dead.document)
    pattern, at = re.compile(rf"(?<![\w/.-]){re.escape(dead.mention.path)}(?![\w/-])"), dead.mention.line
    draft.change(
        path, lambda source: source.splice(at, at, [pattern.sub(lambda _: dead.new_name, source.lines[at - 1])])
    )


def unlink(draft: Draft, root: Root, document: Document, line: int, target: str) -> bool:
    """Keep a broken link's words and drop the link. False if it is not written in a way that allows that."""
    path, source = draft.open(root, document)
    name = re.escape(target)
    pattern = re.compile(
        rf"(?<!!)\[\[{name}(?:[#^][^\]|]*)?(?:\\?\|([^\]]*))?\]\]|(?<!!)\[([^\[\]]*)\]\(<?{name}(?:[#?][^)]*)?>?\)"
    )
    if not pattern.search(source.lines[line - 1]):
        return False

    def plain(source: Source) -> Source:
        return source.splice(line, line, [pattern.sub(lambda m: m[1] or m[2] or target, source.lines[line - 1])])

    draft.change(path, plain)
    return True


def move_memory(draft: Draft, stranded: Snapshot, folder: Path) -> None:
    root = stranded.root
    for document in stranded.parsed.documents:
        if not document.is_archive:
            path, source = draft.open(root, document)
            new = Path(os.path.normpath(folder / document.path))
            if document.path == MEMORY_INDEX and draft.exists(new):
                draft.append(new, source)
                draft.delete(path)
            elif draft.exists(new) and draft.content(new) == draft.content(path):
                draft.delete(path)
            else:
                draft.move(path, draft.free(new))
