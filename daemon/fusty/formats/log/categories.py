"""Telling a log whose headings only sort its bullets or rows from one whose headings are its entries.

In doubt the headings are the entries, since too high a count makes a false nudge.
"""

import re

from fusty.formats.shared.items import DATE, Body, Items
from fusty.formats.shared.sections import ROW_LEVEL, Section
from fusty.text.markdown import unstyled
from fusty.text.patterns import lazy

NUMBERED = lazy(r"\W{0,2}(?:[A-Za-z]{1,10}[-_ #]{0,2})?\d+\b")
CALLED_AN_ENTRY = lazy(r"\W{0,2}(?:lesson|learning|decision)\b", re.IGNORECASE)
_GIVES_ADVICE = lazy(r"\W*(?:use|avoid|prefer|keep|always|never|don't|do not) (?!do\b)\w", re.IGNORECASE)
_WORD = lazy(r"(?!and\b)\b\w[\w.'-]*+")
_MOST_WORDS_IN_A_CATEGORY = 3
_LONGEST_CATEGORY = 40
_FEW_CATEGORIES = 8
_BULLETS_UNDER_FEW = 3  # on average; one titled lesson often has two
_BULLETS_UNDER_MANY = 6
_BULLETS_UNDER_ANY_TITLE = 15  # no single lesson has this many
_ITEMS_PER_PROSE_LINE = 3  # a long list may have a longer lead-in


def entries_below(sections: list[Section], items: Items) -> list[Section] | None:
    """Return the items under the categories and the sections that are none, or None if the headings are the entries."""
    bodies = {section.line: items.below(section) for section in sections}
    filled = [section for section in sections if not bodies[section.line].is_empty]
    lists = {
        section.line: bodies[section.line].items
        for section in filled
        if _is_category(section, bodies[section.line], items)
    }
    others = [section for section in filled if section.line not in lists]
    if rows_on_top := [item for item in items.between(1, sections[0].line).items if item.level == ROW_LEVEL]:
        lists[0] = rows_on_top
    listed = [item for found in lists.values() for item in found]
    if len(lists) < len(others) or not _are_enough(listed, categories=len(lists)):
        return None
    is_summary = bool(others) and len(listed) <= len(others)
    return None if is_summary else listed + others


def _is_category(section: Section, body: Body, items: Items) -> bool:
    title = unstyled(section.title)
    is_long_list = len(body.items) >= max(_BULLETS_UNDER_ANY_TITLE, _ITEMS_PER_PROSE_LINE * len(body.prose))
    if not (body.is_list or is_long_list) or body.has_subheadings or DATE.search(title):
        return False
    if all(item.level == ROW_LEVEL for item in body.items):
        return not NUMBERED.match(title) or len(body.items) >= _BULLETS_UNDER_MANY
    if items.are_fields(body):
        return False
    return _names_a_subject(title) or len(body.items) >= _BULLETS_UNDER_ANY_TITLE


def _names_a_subject(title: str) -> bool:
    """Whether a title is like "Testing" or "Build and deploy", and says nothing by itself."""
    if NUMBERED.match(title) or CALLED_AN_ENTRY.match(title) or _GIVES_ADVICE.match(title):
        return False
    return len(title) <= _LONGEST_CATEGORY and len(_WORD.findall(title)) <= _MOST_WORDS_IN_A_CATEGORY


def _are_enough(listed: list[Section], categories: int) -> bool:
    """Whether so many items under so many headings are more than the points of one lesson each."""
    if any(item.level == ROW_LEVEL for item in listed):
        return True
    least = _BULLETS_UNDER_FEW if categories <= _FEW_CATEGORIES else _BULLETS_UNDER_MANY
    return bool(listed) and len(listed) >= least * categories
