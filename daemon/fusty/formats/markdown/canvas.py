"""Obsidian's canvases: boards in JSON, whose cards show notes or hold Markdown of their own."""

import msgspec
from msgspec import Struct

from fusty.model import Link
from fusty.text.markdown import outline

SUFFIX = ".canvas"


class _Card(Struct):
    """A card, which shows a file or has a text."""

    file: str | None = None
    text: str | None = None


class _Canvas(Struct):
    """The part of a canvas that can link to notes."""

    nodes: list[_Card] = []


def parse_links(path: str, text: str) -> list[Link]:
    """Return the links on a canvas. One that Obsidian could not open has none."""
    try:
        canvas = msgspec.json.decode(text, type=_Canvas)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return []
    links = []
    for card in canvas.nodes:
        if card.file:
            links.append(Link("wiki", card.file, line=1))
        if card.text:
            links += outline(card.text, brief=True).links
    return links
