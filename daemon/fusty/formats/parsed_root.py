"""A root as its format read it."""

from msgspec import Struct

from fusty.model import Document, Problem, Root
from fusty.settings.layers import Layer


class ParsedRoot(Struct, frozen=True, kw_only=True):
    """A root as its format read it. Formats extend it with facts of their own."""

    root: Root
    documents: list[Document] = []
    counts: dict[str, int] = {}
    problems: list[Problem] = []
    layer: Layer | None = None  # from the format's own settings file
