"""Changing where the links of a Markdown text lead."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from fusty.text.markdown import is_literal_at, outline
from fusty.text.patterns import lazy

# The path of an inline link or image, or of a link's definition, up to any anchor.
_TARGET = lazy(
    r"(?P<opening>\]\( *|^ {0,3}\[(?!\^)[^][]+\]: *)"
    r"(?:<(?P<bracketed>[^<>#?]++)|(?P<bare>(?:[^\s()<>#?]|\([^\s()]*+\))++))"
)
_NOT_RELATIVE = lazy(r"[A-Za-z][A-Za-z0-9+.-]*:|[/~]")
_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "#": "%23", "?": "%3F", "%": "%25"})


def as_target(path: str) -> str:
    """Return a path as a link has to spell it."""
    return path.translate(_ESCAPES)


def retargeted(text: str, new_path: Callable[[str], str]) -> str:
    """Return the text with each relative link's path passed through a function. Code and comments stay as they are."""

    def replacement(link: re.Match[str]) -> str:
        written = link["bracketed"] or link["bare"]
        if _NOT_RELATIVE.match(written) or is_literal_at(link.string, link.start()):
            return link[0]
        old = unquote(written)
        new = new_path(old)
        return link[0] if new == old else link[0].removesuffix(written) + as_target(new)

    literal = outline(text).literal_lines()
    lines = enumerate(text.split("\n"), 1)
    return "\n".join(line if number in literal else _TARGET.sub(replacement, line) for number, line in lines)
