"""Telling an underlined heading from a paragraph that happens to have a `---` rule right below it."""

from msgspec.structs import replace

from fusty.text.markdown import Heading, Outline
from fusty.text.patterns import lazy

_LONGEST_TITLE = 150
_RULE = "---"
_SENTENCE_OR_FIELD = lazy(r"[.!:;,。][*_`)]*$|^\*\*[^*]+(?::\*\*|\*\*:)")
# These say nothing of how the file's author writes headings.
_WRITTEN_BY_FUSTY = lazy(r"^Group: |^Topics$|\(consolidated\)$")


def hash_headings(found: Outline) -> list[Heading]:
    """Return the headings that are written with `#`."""
    return [heading for heading in found.headings if not heading.underlined]


def intended_headings(found: Outline, lines: list[str]) -> list[Heading]:
    """Return the headings that were meant as such. None is marked `underlined`, since no doubt remains."""
    with_hash = hash_headings(found)
    if len(with_hash) == len(found.headings):
        return with_hash
    underlined = [heading for heading in found.headings if heading.underlined and _stands_alone(heading, lines)]
    own = [heading for heading in with_hash if heading.level > 1 and not _WRITTEN_BY_FUSTY.search(heading.title)]
    if len(own) >= len(underlined):
        underlined = [heading for heading in underlined if _is_plainly_a_heading(heading, lines)]
    accepted = [replace(heading, underlined=False) for heading in underlined]
    return sorted(with_hash + accepted, key=lambda heading: heading.line)


def _stands_alone(heading: Heading, lines: list[str]) -> bool:
    """Whether an underlined heading is one short line, with a blank line or nothing above it."""
    is_one_line = lines[heading.line - 1].strip() == heading.title
    follows_text = heading.line > 1 and bool(lines[heading.line - 2].strip())
    if heading.level == 1:
        return is_one_line
    return is_one_line and not follows_text and len(heading.title) <= _LONGEST_TITLE


def _is_plainly_a_heading(heading: Heading, lines: list[str]) -> bool:
    """Whether it is a heading even among `#` headings, where a rule below a paragraph usually ends an entry."""
    underline = lines[heading.line].strip()
    if heading.level == 1 or len(underline) == len(heading.title) > len(_RULE):
        return True
    if _SENTENCE_OR_FIELD.search(heading.title):
        return False
    below = (lines[index] for index in range(heading.line + 1, len(lines)))
    next_text = next((line for line in below if line.strip()), "")
    return bool(next_text) and not next_text.startswith("#")
