"""Adding a line to a Markdown file in that file's own style."""

import re

from fusty.text import frontmatter
from fusty.text.markdown import Heading, Outline, outline
from fusty.text.patterns import lazy
from fusty.text.source import Source

_MARKER = lazy(r"( {0,3})(?:([-*+])|(\d{1,9})([.)]))[ \t]+")
_HEADING_OF_RULES = lazy(
    r"\W*(?:(?:general|core|key|hard|golden|critical|important|project|working|ground|my)\s+)?"
    r"(?:rules|conventions|guidelines|preferences|agreements|regeln|règles|reglas|regras)\W*",
    re.IGNORECASE,
)
_OPENS_BLOCK = lazy(r"(?<![a-z])(?:begin|start)(?![a-z])", re.IGNORECASE)
_CLOSES_BLOCK = lazy(r"(?<![a-z])end(?![a-z])|<!--\s*/", re.IGNORECASE)
_STRAY_BYTE = lazy("[\udc80-\udcff]")


def can_hold(source: Source, text: str) -> bool:
    """Whether a text can go into a file without giving it a second encoding."""
    return text.isascii() or not any(map(_STRAY_BYTE.search, source.lines))


def with_item_at_end(source: Source, text: str) -> Source:
    """Return a file with one more item in the list that ends it, or else with a new list at its end."""
    found = _outline(source)
    if found.items and not "".join(source.lines[found.items[-1][1] :]).strip():
        return _with_item_after(source, found.items[-1], text)
    return source.append(_item(_usual_marker(source, found), text))


def with_rule(source: Source, text: str, title: str) -> Source:
    """Return instructions with one more rule: in their list of rules, or else in a new section at their end.

    A `title` names the section to add to or to make. A text with a heading or a list of its own is added as it is.
    """
    if text.startswith("#") or len(outline(text).items) > 1:
        return source.append(text)
    marker = _MARKER.match(text)
    rule = text[marker.end() :] if marker else text
    found = _outline(source)
    for heading in found.headings:
        is_wanted = heading.title.lower() == title.lower() if title else _HEADING_OF_RULES.fullmatch(heading.title)
        if is_wanted and (item := _last_item_under(heading, found)) and not _is_in_marked_block(item[0], found):
            return _with_item_after(source, item, rule)
    sections = [heading for heading in found.headings if heading.level > 1 or heading is not found.headings[0]]
    if not sections and not title:
        return with_item_at_end(source, rule)
    level = min((heading.level for heading in sections), default=2)
    return source.append(f"{'#' * level} {title or 'Rules'}\n\n{_item(_usual_marker(source, found), rule)}")


def _outline(source: Source) -> Outline:
    front = frontmatter.split(source.text)
    return outline(front.body, front.body_line)


def _last_item_under(heading: Heading, found: Outline) -> tuple[int, int] | None:
    following = next((other.line for other in found.headings if other.line > heading.line), None)
    items = [item for item in found.items if item[0] > heading.line and (following is None or item[0] < following)]
    return items[-1] if items else None


def _is_in_marked_block(line: int, found: Outline) -> bool:
    """Whether a line stands between the comments with which a tool marks what it rewrites."""
    is_open = False
    for comment, comment_line in found.comment_texts:
        if comment_line < line and (_OPENS_BLOCK.search(comment) or _CLOSES_BLOCK.search(comment)):
            is_open = not _CLOSES_BLOCK.search(comment)
    return is_open


def _with_item_after(source: Source, item: tuple[int, int], text: str) -> Source:
    first, last = item
    while last > first and not source.lines[last - 1].strip():
        last -= 1
    marker = _MARKER.match(source.lines[first - 1])
    if marker is None:
        return source.insert_block(last + 1, _item("- ", text))
    indent, bullet, number, stop = marker.groups()
    return source.insert(last + 1, _item(f"{indent}{bullet or f'{int(number) + 1}{stop}'} ", text))


def _usual_marker(source: Source, found: Outline) -> str:
    markers = (_MARKER.match(source.lines[first - 1]) for first, _ in found.items)
    bullets = [marker[2] for marker in markers if marker and marker[2]]
    return f"{max(bullets, key=bullets.count, default='-')} "


def _item(marker: str, text: str) -> str:
    first, *others = text.split("\n")
    return "\n".join([marker + first, *(f"{' ' * len(marker)}{line}".rstrip() for line in others)])
