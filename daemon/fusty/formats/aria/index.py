"""Which files the rows of ARIA's index name."""

import re
from collections.abc import Callable, Iterator

from fusty.formats.aria.parsing import Index, IndexRow

TAG_SECTIONS = ("Tag Index", "Other Tags")
_FILE_SECTIONS = (*TAG_SECTIONS, "Entities", "Semantic Hints Index", "Untagged Files")


def listed_files(index: Index, exists: Callable[[str], bool]) -> Iterator[tuple[IndexRow, str, bool]]:
    """Each row that names a file, with that file and whether it is there."""
    for row in index.rows:
        if row.section not in _FILE_SECTIONS or not row.text.startswith("- ") or "](" in row.text:
            continue
        # A dash parts the path from its description, but a file's name may hold one too.
        text = row.text[2:1000].replace("`", "")
        prefixes = [text[: match.end()] for match in re.finditer(r"\.md(?= |$)", text)]
        if prefixes and not text.startswith(("~", "/")):
            found = next(filter(exists, reversed(prefixes)), None)
            yield row, found or prefixes[0], found is not None


def known_tags(index: Index | None) -> set[str]:
    rows = (row.text for row in (index.rows if index else ()) if row.section == "Known Tags")
    names = (name.strip(" -`") for row in rows for name in re.sub(r"\[[^\]]*\]", "", row).split(","))
    return {name.lower() for name in names if name}
