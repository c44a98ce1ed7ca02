"""Keeping links, anchors and reference definitions working when text moves to another file."""

import os
import re
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import quote, unquote

from msgspec.structs import replace

from fusty.edits.draft import Draft
from fusty.text.link_targets import leads_to, path_to, targets_in, with_targets
from fusty.text.markdown import anchor_of, outline
from fusty.text.patterns import lazy
from fusty.text.source import Source, decode_text

DEFINITION = lazy(r" {0,3}\[([^\]\n]+)\]:[ \t]+\S")
_LABEL = lazy(r"\[([^\[\]\n]+)\](?!\()")
_NOT_RELATIVE = lazy(r"[A-Za-z][A-Za-z0-9+.-]*:|[/~$<{]")


def link_to(file: Path, source: Path) -> str:
    """Return the target of a link to a file from another."""
    return re.sub(r"[ ()<>]", lambda match: quote(match[0]), path_to(file, source))


def has_anchors_in_links(text: str) -> bool:
    """Whether any of a text's links may lead to a heading."""
    return any("#" in target for target in targets_in(text))


def rebased(source: Source, *, origin: Path, side: Path, top: Path, first_line: int = 1) -> Source:
    """Return text that has moved from `origin` to `side`, with its links from `first_line` on leading where they did.

    A link that works only from `top`, the root's folder, was meant from there.
    """

    def from_side(target: str) -> str:
        if _NOT_RELATIVE.match(target):
            return target
        path, mark, anchor = target.partition("#")
        if not path:
            return target if unquote(anchor).lower() in own_anchors else f"{link_to(origin, side)}{target}"
        folders = (folder for folder in (origin.parent, top) if os.path.lexists(folder / unquote(path)))
        way = os.path.relpath(next(folders, origin.parent), side.parent)
        if way == ".":
            return target
        moved = path_to(leads_to(side, f"{way}/{path}"), side, like=path)
        if " " not in path:
            moved = moved.replace(" ", "%20")
        return f"{moved}{mark}{anchor}"

    own_anchors = _anchors(source.text)
    return with_targets(source, from_side, first_line)


def mend_anchors(draft: Draft, origin: Path) -> None:
    """Point the links to headings that have left a file, in it and in its new side files, at their new places."""
    text = decode_text(draft.content(origin) or b"")
    sides = [path for path in draft.paths if path != origin and f"]({link_to(path, origin)})" in text]
    still_here = _anchors(text)
    places = {anchor: side for side in sides for anchor in _anchors(decode_text(draft.content(side) or b""))}
    places = {anchor: side for anchor, side in places.items() if anchor not in still_here}
    for file in (origin, *sides):
        draft.rewrite(file, partial(with_targets, retarget=partial(_followed, places, origin, file)))


def _followed(places: dict[str, Path], origin: Path, file: Path, target: str) -> str:
    path, _, anchor = target.partition("#")
    side = places.get(unquote(anchor).lower())
    linked = leads_to(file, unquote(path)) if path else file
    if side is None or linked != origin:
        return target
    return f"#{anchor}" if side == file else f"{link_to(side, file)}#{anchor}"


def _anchors(text: str) -> set[str]:
    """Return the anchors of a text's headings, and those that its HTML sets."""
    by_hand = re.findall(r"""<\w+ [^<>]*?\b(?:id|name)=["']([^"']+)""", text)
    return {*(anchor_of(heading.title) for heading in outline(text).headings), *map(str.lower, by_hand)}


@lru_cache(maxsize=4)  # each part asks about the same origin
def definitions(text: str) -> dict[str, int]:
    """Return the line of each reference definition and footnote, by its label in lower case."""
    literal = outline(text).literal_lines()
    matches = ((number, DEFINITION.match(line)) for number, line in enumerate(text.split("\n"), 1))
    return {match[1].lower(): number for number, match in reversed(list(matches)) if match and number not in literal}


def labels_used(text: str) -> set[str]:
    """Return what stands in square brackets, in lower case, apart from the labels that a text defines."""
    lines = (line.partition("]:")[2] if DEFINITION.match(line) else line for line in text.split("\n"))
    return {label.lower() for line in lines for label in _LABEL.findall(line)}


def copy_definitions(draft: Draft, origin: Source, side: Path) -> None:
    """Add to a side file those of its origin's definitions that it uses and lacks."""
    text = decode_text(draft.content(side) or b"")
    lacking = labels_used(text) - definitions(text).keys()
    if not lacking:
        return
    numbers = sorted(number for label, number in definitions(origin.text).items() if label in lacking)
    if numbers:
        draft.append(side, replace(origin, lines=tuple(origin.lines[number - 1] for number in numbers)))


def without_unused(labels: set[str], source: Source) -> Source:
    """Return a text without the definitions of those of these labels that it no longer uses."""
    unused = labels - labels_used(source.text)
    lines = [number for label, number in definitions(source.text).items() if label in unused]
    for number in sorted(lines, reverse=True):
        neighbours = source.between(number - 1, number + 1)
        stands_alone = number > 1 and sum(bool(line.strip()) for line in neighbours) == 1
        source = source.splice(number - stands_alone, number)
    return source
