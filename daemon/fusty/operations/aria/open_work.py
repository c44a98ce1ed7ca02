"""Where new work goes in a roadmap or a list of tasks: never under a heading for what is finished."""

import re

from fusty.text.markdown import Heading, outline
from fusty.text.source import Source

_FINISHED = re.compile(
    r"(?<!not )(?<!yet )(?<!to be )\b(?:done|completed?|finished|shipped|released|delivered|implemented|resolved"
    r"|closed|archived?|cancell?ed|dropped|rejected|won['’]t|history|changelog)\b|[✅✔✓]|\[x\]|~~",
    re.IGNORECASE,
)
_PLANNED = re.compile(r"(?<!not )\b(?:backlog|ideas|later|future|planned|upcoming|next|to ?do)\b", re.IGNORECASE)


def line_for_new_item(source: Source, *, deepest_section: int) -> int:
    """Return the line above which an item goes: at the end of the last section for plans, or else the last open one.

    Headings below the level `deepest_section` are items, and not sections.
    """
    headings = [heading for heading in outline(source.text).headings if heading.level <= deepest_section]
    if not headings:
        return len(source.lines) + 1
    is_titled = headings[0].level == 1 and all(heading.level > 1 for heading in headings[1:])
    title = headings[:1] if is_titled else []
    open_sections = _unfinished(headings[len(title) :])
    planned = [heading for heading in open_sections if _PLANNED.search(heading.title)]
    best = planned or open_sections or title
    start = best[-1].line if best else 0
    end = next((heading.line for heading in headings if heading.line > start), len(source.lines) + 1)
    return _above_gap(source, end)


def _unfinished(headings: list[Heading]) -> list[Heading]:
    """Return the headings that neither say that their work is finished nor stand under one that does."""
    found = []
    finished_level = None
    for heading in headings:
        if finished_level is not None and heading.level > finished_level:
            continue
        finished_level = heading.level if _FINISHED.search(heading.title) else None
        if finished_level is None:
            found.append(heading)
    return found


def _above_gap(source: Source, line: int) -> int:
    """Return the first of the blank lines and `---` rules that stand right above a line, or the line itself."""
    texts = [text.strip() for text in source.lines[: line - 1]]
    while texts and (not texts[-1] or texts[-2:] == ["", "---"]):
        texts.pop()
    return len(texts) + 1
