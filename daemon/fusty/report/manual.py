"""Each check's section of docs/checks.md, which ships with the package."""

import re
from functools import cache

from fusty.checks.registry import CHECKS
from fusty.system.locations import shipped
from fusty.text.markdown import outline


@cache
def sections() -> dict[str, str]:
    """Return the text under each of the page's headings, by its title."""
    text = shipped("docs/checks.md").read_text(encoding="utf-8")
    lines = text.split("\n")
    headings = [heading for heading in outline(text).headings if heading.level <= 3]
    ends = [*(heading.line - 1 for heading in headings[1:]), len(lines)]
    return {
        heading.title: "\n".join(lines[heading.line : end]).strip() for heading, end in zip(headings, ends, strict=True)
    }


def section(check: str) -> str:
    """Return a check's section, or its own description if the page has none for it."""
    return sections().get(check) or CHECKS[check].description


def rule(check: str) -> str:
    """Return the first paragraph of a check's section, on one line and without the targets of its links."""
    first_paragraph = section(check).partition("\n\n")[0]
    return " ".join(re.sub(r"\[([^][`]+)\]\([^()]+\)", r"\1", first_paragraph).split())
