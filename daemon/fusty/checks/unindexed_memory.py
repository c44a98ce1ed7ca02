"""`unindexed-memory`: a memory that its agent will not find, because nothing in the index leads to it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from posixpath import basename, dirname
from urllib.parse import quote

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.agents.base import MEMORY_INDEX
from fusty.agents.context import NEAR_LIMIT
from fusty.checks.registry import Fix, Hit, Sentence, Tag, check
from fusty.edits.draft import Draft
from fusty.evidence.memories import index_above, is_index, memory_documents
from fusty.evidence.snapshot import Snapshot
from fusty.model import Document, Level, Tool
from fusty.settings.schema import Settings
from fusty.text import frontmatter
from fusty.text.adding import can_hold, with_item_at_end
from fusty.text.patterns import lazy
from fusty.text.source import Source
from fusty.text.words import shorten

_HOOK_WIDTH = 120
_NAME = lazy(r"[\w*][\w.*-]*+")
_MARKUP = lazy(r"\]\([^)]*\)|[\[\]]")
_NO_ROOM = "Its index is too full for it. Merge or archive memories first: `fusty review`."


class Unindexed(Struct, frozen=True):
    """The line that an index lacks, in full and in plain ASCII."""

    index: str
    line: str
    plain_line: str


def _add_line(draft: Draft, snapshot: Snapshot, missing: Unindexed) -> None:
    def add(source: Source) -> Source:
        return with_item_at_end(source, missing.line if can_hold(source, missing.line) else missing.plain_line)

    path = draft.within(snapshot.root, missing.index)
    if not draft.exists(path):
        draft.create(path, b"")
    draft.rewrite(path, add)


@check(
    "unindexed-memory",
    Level.NOTICE,
    remedy="Add it to the index: `fusty fix`.",
    nudge=Sentence(
        "A memory is missing from MEMORY.md, so the agent may never find it.",
        "$size memories are missing from MEMORY.md, so the agent may never find them.",
    ),
    tags=Tag.PER_ENTRY | Tag.MOVES_WITH_HISTORY | Tag.AUDIT_INTEGRITY,
    fixes=[Fix("index", "add it to the index", _add_line, safe=True)],
    tools=[Tool.ARCHIVE],
)
def unindexed_memory(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[Unindexed]]:
    """Find memory files, over a day old, that their index does not lead to."""
    for index, memories in _memories_by_index(snapshot).items():
        lost = [memory for memory in _not_led_to(snapshot, index, memories) if _is_settled(snapshot, memory, today)]
        lines = [_line_for(snapshot, index, memory) for memory in lost]
        fit = bool(lines) and _has_room(snapshot, index, lines)
        for memory, line in zip(lost, lines, strict=True):
            yield Hit(
                path=memory.path,
                line=1,
                message=f"Nothing in {index} leads to this memory.",
                remedy="" if fit else _NO_ROOM,
                brief=f"is missing from {MEMORY_INDEX}",
                subject=line if fit else None,
            )


def _memories_by_index(snapshot: Snapshot) -> dict[str, list[Document]]:
    """Return the memories under each index. An agent's own folder needs one even if it has none yet."""
    parsed = snapshot.parsed
    documents = memory_documents(parsed) if parsed.loading.agents else []
    indexes = {document.path for document in documents if is_index(document)}
    lacks_index = not indexes and bool(parsed.memories()) and not snapshot.reader.exists(MEMORY_INDEX)
    found: dict[str, list[Document]] = {}
    for document in documents:
        index = MEMORY_INDEX if lacks_index and "/" not in document.path else index_above(document.path, indexes)
        if index and not is_index(document) and document.size:
            found.setdefault(index, []).append(document)
    return {index: _in_indexed_folders(snapshot, index, memories) for index, memories in found.items()}


def _in_indexed_folders(snapshot: Snapshot, index: str, memories: list[Document]) -> list[Document]:
    """Keep the files beside the index or beside one that it lists. Other folders are mostly drafts and references."""
    listed = (edge.target.path for edge in snapshot.graph.outbound.get(index, ()))
    folders = {dirname(path) for path in (index, *listed)}
    return [memory for memory in memories if dirname(memory.path) in folders]


def _not_led_to(snapshot: Snapshot, index: str, memories: Sequence[Document]) -> list[Document]:
    """Return the memories that no chain of links or names reaches from the index."""
    left = {memory.path: memory for memory in memories}
    by_name: dict[str, list[str]] = {}
    for path in left:
        for name in (basename(path), basename(path).removesuffix(".md")):
            by_name.setdefault(name, []).append(path)
    waiting = [index]
    unread: list[str] = []
    # Links are followed first, since they mostly reach everything, and no file need then be read again.
    while left and (waiting or unread):
        if waiting:
            unread.append(waiting.pop())
            reached = [edge.target.path for edge in snapshot.graph.outbound.get(unread[-1], ())]
        else:
            source = unread.pop()
            names = snapshot.reader.parse(source, _names_in) or frozenset()
            reached = [path for name in names for path in by_name.get(name, ())]
            if source == index:
                reached += _named_by_a_star(left, names)
        waiting += [path for path in reached if left.pop(path, None)]
    return list(left.values())


def _names_in(path: str, text: str) -> frozenset[str]:
    """Return the words of a text that could name a file or, with a star, several files."""
    names = (name.rstrip(".").removeprefix("**").removesuffix("**") for name in _NAME.findall(text))
    return frozenset(name for name in names if not name.isalnum())


def _named_by_a_star(paths: Iterable[str], names: frozenset[str]) -> list[str]:
    """Return the memories of which an index gives only the start of the name, and a star."""
    starts = tuple(start for glob in names if glob.endswith("*.md") and (start := glob.partition("*")[0]))
    return [path for path in paths if basename(path).startswith(starts)]


def _is_settled(snapshot: Snapshot, memory: Document, today: date) -> bool:
    """Whether a memory is surely over a day old. An agent writes the file first, and its index line after."""
    changed = snapshot.ages.changed(memory).day
    return changed is None or (today - changed).days > 1


def _line_for(snapshot: Snapshot, index: str, memory: Document) -> Unindexed:
    fields = frontmatter.split(snapshot.text_of(memory.path)).fields
    stem = basename(memory.path).removesuffix(".md")
    title = _as_plain_text(fields.text("name") or (memory.entries[0].title if memory.entries else stem))
    hook = _as_plain_text(fields.text("description"))
    path = os.path.relpath(memory.path, dirname(index) or ".")
    escaped = quote(path, errors="surrogateescape")
    target = path if path.isprintable() and not set(path) & set(" ()<>#%?:") else escaped
    line = f"[{title or target}]({target})"
    plain_line = f"[{title if title.isascii() and title else escaped}]({escaped})"
    if not hook:
        return Unindexed(index, line, plain_line)
    return Unindexed(index, f"{line} — {hook}", f"{plain_line} - {hook}" if hook.isascii() else plain_line)


def _as_plain_text(text: str) -> str:
    """Return a field without links, or nothing if it has bytes that could not be read."""
    return "" if "\ufffd" in text else shorten(_MARKUP.sub("", text), _HOOK_WIDTH)


def _has_room(snapshot: Snapshot, index: str, missing: Sequence[Unindexed]) -> bool:
    """Whether the index, with all these lines, would still be clear of the point where its agent stops reading."""
    text = snapshot.text_of(index) + "\n" + "".join(f"- {item.line}\n" for item in missing)
    cuts = (AGENTS[agent].index_cut(text.encode()) for agent in snapshot.parsed.loading.agents)
    return all(cut.size < NEAR_LIMIT * cut.limit for cut in cuts if cut)
