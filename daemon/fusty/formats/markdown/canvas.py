"""Obsidian's canvases: boards in JSON, whose cards show notes or hold Markdown of their own."""

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from fusty.model import Link
from fusty.text.markdown import outline

SUFFIX = ".canvas"


class _Card(Struct):
    """A card, which shows a file or has a text."""

    file: str | None = None
    text: str | None = None


class _Canvas(Struct):
    """The part of a canvas that can link to notes."""

    nodes: list[Raw] = []  # left as they are written, so that each can be found in the text


def parse_links(path: str, text: str) -> list[Link]:
    """Return the links on a canvas, each at its card's first line. One that Obsidian could not open has none."""
    try:
        nodes = msgspec.json.decode(text, type=_Canvas).nodes
        cards = [msgspec.json.decode(node, type=_Card) for node in nodes]
    except (ValueError, msgspec.DecodeError, RecursionError):
        return []
    links = []
    line = 1
    counted_to = 0
    for node, card in zip(nodes, cards, strict=True):
        start = text.index(bytes(node).decode(), counted_to)
        line += text.count("\n", counted_to, start + 1)
        counted_to = start + 1
        if card.file:
            links.append(Link("wiki", card.file, line=line))
        if card.text:
            links += [replace(link, line=line) for link in outline(card.text, brief=True).links]
    return links
