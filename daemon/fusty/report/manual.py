"""Each check's section of docs/checks.md, which ships with the package."""

import re
from functools import cache

from fusty.system.locations import shipped
from fusty.text.markdown import outline


@cache
def sections() -> dict[str, str]:
    text = shipped("docs/checks.md").read_text(encoding="utf-8")
    lines, headings = text.split("\n"), [heading for heading in outline(text).headings if heading.level <= 3]
    ends = [*(heading.line - 1 for heading in headings[1:]), len(lines)]
    return {h.title: "\n".join(lines[h.line : end]).strip() for h, end in zip(headings, ends, strict=True)}


def rule(check: str) -> str:
    """The section's first paragraph."""
    return re.sub(r"\s+", " ", sections()[check].partition("\n\n")[0])
