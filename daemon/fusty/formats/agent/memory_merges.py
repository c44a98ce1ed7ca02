"""Merging memories: one new file and one index line take the place of several, and links follow."""

import os
import re
import stat
from datetime import datetime
from functools import partial
from pathlib import Path
from posixpath import basename, dirname, join, normpath
from urllib.parse import quote, unquote

from msgspec.structs import replace

from fusty.agents.base import MEMORY_INDEX
from fusty.edits.draft import Draft
from fusty.formats.editor import Editor, MergedEntry
from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared.notes import REPLACED_BY
from fusty.model import Document
from fusty.text import frontmatter
from fusty.text.fields import Fields
from fusty.text.frontmatter import scalar
from fusty.text.link_targets import outside_blocks
from fusty.text.passages import point_of, sentences_in
from fusty.text.source import Source, decode_text
from fusty.text.words import shorten, words

_WORDS_IN_A_NAME = 6
_LONGEST_NAME = 60
_HOOK_WIDTH = 150  # of what an index line says after its link
_OWN_KEYS = ("name", "description", "type", "metadata", "id", "title")
_INDEX_LINE = re.compile(r"(?P<marker>\s*(?:[-*+]|\d+[.)]) +)\[[^]]*\]\([^)]*\)(?P<dash>\s*[—–:-]+ | (?=\S))?")
_PATH_LINK = re.compile(r"(?:\[(?P<label>[^][]*)\]\(|^ {0,3}\[[^]]+\]: +)<?(?P<target>[^)\s#>]+)")
_WIKILINK = re.compile(r"(?<=\[\[)[^][|#]+(?=[]|#])")
# Only a name of several words is surely a memory's where it stands outside a link.
_BARE_NAME = re.compile(r"(?<![\w/.(-])[^\W_]+(?:[-_]+[^\W_]+)+\.md\b")

Successors = dict[Path, Path]  # for each memory that was merged, the file that it went into


def merge_memories(editor: Editor, draft: Draft, merged: MergedEntry, now: datetime) -> None:
    """Write the merged memory, archive the originals with their index lines, and point all links at the new file."""
    first = merged.members[0]
    headers = [frontmatter.split(item.text()).fields for item in merged.members]
    file = _new_file(draft, merged, _type_of(headers))
    descriptions = _descriptions(merged, headers)
    text = f"{_front_matter(merged, headers, file, '; '.join(descriptions))}\n\n{merged.body}\n"
    _, source = draft.open(first.root, first.document)
    draft.create(file, replace(source, lines=()).insert(1, text).encode(), stat.S_IMODE(first.document.mode) or None)

    _add_index_line(draft, merged, file, _hook(descriptions))
    earlier = _merged_so_far(draft, first)
    for item in merged.members:
        editor.archive(draft, item, now, file.name)
    successors = {item.file: file for item in merged.members}
    names = {fields.text("name"): file for fields in headers if fields.text("name")}
    draft.rewrite(file, partial(_relinked, file.parent, earlier, {}))
    draft.rewrite(file, partial(_without_links_to, successors, names))
    for path in _files_that_may_link(draft, first, [*names, *(old.stem for old in successors)]):
        draft.rewrite(path, partial(_relinked, path.parent, successors, names))


def _type_of(headers: list[Fields]) -> str:
    """Return the type that most of the memories have, which stands at the top or under `metadata`."""
    types = [found for fields in headers if (found := fields.text("type") or _nested_type(fields))]
    return max(types, key=types.count, default="")


def _nested_type(fields: Fields) -> str:
    metadata = fields.values.get("metadata")
    return str(metadata.get("type") or "") if isinstance(metadata, dict) else ""


def _new_file(draft: Draft, merged: MergedEntry, memory_type: str) -> Path:
    """Return a path that is named like the originals, and is none of theirs, so that they can be restored."""
    first = merged.members[0]
    stems = [item.file.stem for item in merged.members]
    joiner = "_" if sum("_" in stem for stem in stems) * 2 >= len(stems) else "-"
    parts = words(merged.title)[:_WORDS_IN_A_NAME] or ["memory"]
    prefix = words(memory_type)
    if prefix and parts[0] != prefix[0] and any(words(stem)[:1] == prefix[:1] for stem in stems):
        parts = prefix + parts
    stem = joiner.join(parts)[:_LONGEST_NAME]
    if stem in stems or stem == MEMORY_INDEX.lower().removesuffix(".md"):
        stem += f"{joiner}merged"
    return draft.unused_path(draft.within(first.root, join(dirname(first.entry.path), f"{stem}.md")))


def _descriptions(merged: MergedEntry, headers: list[Fields]) -> list[str]:
    """Return what the new memory is about: as was asked, or else as each original says, or else its first sentence."""
    if merged.description:
        return [merged.description]
    written = (" ".join(fields.text("description").split()).rstrip(".") for fields in headers)
    distinct = {point_of(description): description for description in written if description}
    # Text that someone wrote may have corrected what the originals say of themselves.
    if distinct and merged.is_draft:
        return list(distinct.values())
    return [shorten(next(iter(sentences_in(merged.body)), merged.title), _HOOK_WIDTH)]


def _hook(descriptions: list[str]) -> str:
    """Return as many of the descriptions as fit on an index line."""
    hook = shorten(descriptions[0], _HOOK_WIDTH)
    for description in descriptions[1:]:
        if len(longer := f"{hook}; {description}") <= _HOOK_WIDTH:
            hook = longer
    return hook


def _front_matter(merged: MergedEntry, headers: list[Fields], file: Path, description: str) -> str:
    """Return front matter in the originals' form, with any other key on which they all agree."""
    first = headers[0]
    name = merged.title if " " in first.text("name") else file.stem
    lines = [f"name: {scalar(name)}", f"description: {scalar(description)}"]
    if memory_type := _type_of(headers):
        lines.append(
            f"metadata:\n  type: {scalar(memory_type)}" if _nested_type(first) else f"type: {scalar(memory_type)}"
        )
    text = merged.members[0].text()
    front = frontmatter.split(text)
    ends = sorted({*first.lines.values(), front.closing})
    for key, value in first.values.items():
        if front.closing and key not in _OWN_KEYS and all(fields.values.get(key) == value for fields in headers):
            start = first.lines[key]
            end = next(line for line in ends if line > start)
            lines += text.split("\n")[start - 1 : end - 1]
    return "\n".join(("---", *lines, "---"))


def _add_index_line(draft: Draft, merged: MergedEntry, file: Path, hook: str) -> None:
    """List the new memory where the first original was listed, or at the end if nothing led to any of them."""
    first = merged.members[0]
    folder = dirname(first.entry.path)
    index = next((found for found in first.parsed.documents if found.path == join(folder, MEMORY_INDEX)), None)
    if index is None:
        return
    path, source = draft.open(first.root, index)
    originals = {item.entry.path for item in merged.members}
    own_lines = [
        line for line, targets in _targets_by_line(index).items() if len(targets) == 1 and targets[0] in originals
    ]
    linking = (document for document in first.parsed.live_documents() if document.path not in originals)
    is_listed_otherwise = any(
        originals.intersection(found) for each in linking for found in _targets_by_line(each).values()
    )
    if not own_lines and is_listed_otherwise:
        return  # on a line with other links or in another list, where the link is mended in place
    at = min(own_lines, default=len(source.lines) + 1)
    lines = source.text.split("\n")
    model = next(filter(None, map(_INDEX_LINE.match, [*lines[at - 1 : at], *lines])), None)
    marker = model["marker"] if model else "- "
    dash = (model and model["dash"]) or (" — " if "—" in source.text else " - ")
    label = re.sub(r"[][]", "", merged.title)
    said = "" if point_of(hook) == point_of(label) else f"{dash}{hook}"
    line = f"{marker}[{label}]({quote(file.name) if ' ' in file.name else file.name}){said}"
    draft.replace_lines(path, at, at - 1, line)


def _targets_by_line(document: Document) -> dict[int, list[str]]:
    """Return the paths in the root that each line of a file links to."""
    targets: dict[int, list[str]] = {}
    for link in document.links:
        if link.kind == "path":
            path = normpath(join(dirname(document.path), unquote(link.target)))
            targets.setdefault(link.line, []).append(path if path.endswith(".md") else f"{path}.md")
    return targets


def _merged_so_far(draft: Draft, item: EntryRef) -> Successors:
    """Return the memories of this one's folder that the same change has merged already, as their archives say."""
    successors = {}
    for old in draft.paths:
        if old.parent == item.file.parent and (archived := draft.destination_of(old)):
            new = frontmatter.split(decode_text(draft.content(archived) or b"")).fields.text(REPLACED_BY)
            if new and draft.exists(old.parent / new):
                successors[old] = old.parent / new
    return successors


def _files_that_may_link(draft: Draft, item: EntryRef, names: list[str]) -> list[Path]:
    """Return the root's files that have one of these names in them, and those that this change has made beside it."""
    spellings = {*names, *map(quote, names)}
    paths = []
    for document in item.parsed.live_documents():
        file = item.root.absolute(document.path)
        if item.parsed.is_managed(document.path) or not draft.exists(file):
            continue
        text = decode_text(item.reader.read(document.path) or b"")
        if any(name in text for name in spellings):
            paths.append(draft.open(item.root, document)[0])
    made = [path for path in draft.paths if path.parent == item.file.parent and not os.path.lexists(path)]
    return paths + [path for path in made if draft.exists(path)]


def _successor(folder: Path, target: str, successors: Successors) -> Path | None:
    """Return the file that took the place of the one that a link in this folder names, if any did."""
    path = os.path.normpath(folder / unquote(target))
    return successors.get(Path(path)) or successors.get(Path(f"{path}.md"))


def _relinked(folder: Path, successors: Successors, names: dict[str, Path], source: Source) -> Source:
    """Return a file of this folder with its links to merged memories leading to their successors."""

    def by_path(link: re.Match[str]) -> str:
        new = _successor(folder, link["target"], successors)
        if new is None:
            return link[0]
        opening = link[0].removesuffix(link["target"])
        if link["label"] in (link["target"], basename(link["target"])):
            opening = opening.replace(link["label"], new.name)
        return opening + os.path.relpath(new, folder).replace(" ", "%20")

    def by_name(link: re.Match[str]) -> str:
        is_beside = any(old.parent == folder for old in successors)
        new = _successor(folder, link[0], successors) or (names.get(link[0]) if is_beside else None)
        return new.stem if new else link[0]

    def by_mention(mention: re.Match[str]) -> str:
        new = _successor(folder, mention[0], successors)
        return new.name if new else mention[0]

    def relinked(line: str) -> str:
        return _BARE_NAME.sub(by_mention, _WIKILINK.sub(by_name, _PATH_LINK.sub(by_path, line)))

    return outside_blocks(source, relinked)


def _without_links_to(successors: Successors, names: dict[str, Path], source: Source) -> Source:
    """Return the merged memory without those lines that only refer from one of its originals to another."""
    own = "|".join(re.escape(name) for name in (*names, *(old.stem for old in successors)))
    link = rf"(?:\[\[(?:{own})\]\]|\[[^][]*\]\((?:\./)?(?:{own})\.md\))"
    only_refers = re.compile(rf"\W*(?:\w+ ?){{0,2}}\W*?(?:{link}\W*?)+\s*")
    lines: list[str] = []
    for line in source.lines:
        if not only_refers.fullmatch(line):
            lines.append(re.sub(rf", {link}|{link}, (?=\[)", "", line))
        elif lines and not lines[-1].strip():
            lines.pop()
    return replace(source, lines=tuple(lines))
