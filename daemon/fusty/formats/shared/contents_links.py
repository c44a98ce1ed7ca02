"""Mending a file's links to its own headings, such as its table of contents, when sections become one."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from msgspec.structs import replace

from fusty.text.markdown import anchor_of
from fusty.text.patterns import lazy
from fusty.text.source import Source

_LINK = lazy(r"\[(?P<label>(?:[^][]|\[[^][]*\])*)\]\(#(?P<anchor>[^)\s]+)\)")
_ANCHOR = lazy(r"\]\(#([^)\s]++)\)")
_AROUND_A_LISTED_LINK = lazy(r"\s*(?:[-*+]|\d+[.)])\s*")


def with_links_to(heading: str, title: str, former_headings: Sequence[str], source: Source) -> Source:
    """Return a file whose links to the former headings lead to the new one. A list of contents names that once."""
    former = {anchor_of(each): each for each in former_headings}
    if former.keys().isdisjoint(map(unquote, _ANCHOR.findall("".join(source.lines)))):
        return source

    def mended(link: re.Match[str]) -> str:
        old = former.get(unquote(link["anchor"]))
        if old is None:
            return link[0]
        label = link["label"]
        if _is_listed(link):
            label = heading if label == old else title
        return f"[{label}](#{anchor_of(heading)})"

    lines = []
    is_listed = False
    for line in source.lines:
        link = _LINK.search(line)
        if link and unquote(link["anchor"]) in former and _is_listed(link):
            if is_listed:
                continue
            is_listed = True
        lines.append(_LINK.sub(mended, line))
    return replace(source, lines=tuple(lines))


def _is_listed(link: re.Match[str]) -> bool:
    """Whether a link is all that a list item holds."""
    return bool(_AROUND_A_LISTED_LINK.fullmatch(link.string.replace(link[0], "")))
