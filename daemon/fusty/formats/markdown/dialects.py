"""The kinds of folder that the markdown format knows, and what sets each apart."""

import re
from collections.abc import Callable
from posixpath import basename

from msgspec import Struct

from fusty.formats.markdown import adr, canvas, parsing
from fusty.formats.parsed_root import LinkRules
from fusty.model import Document, Root


def _any_file(path: str) -> bool:
    return True


def _is_record(path: str) -> bool:
    return not adr.PLACEHOLDER.search(basename(path))


def _is_devt_note(path: str) -> bool:
    """Whether a file lies directly in one of devt's type folders, and is neither an index nor a numbered sample."""
    name = basename(path)
    return path.count("/") == 1 and not name.startswith("_") and not re.match(r"[A-Z]+-0+\b", name)


class Dialect(Struct, frozen=True, kw_only=True):
    """One tool's way of keeping a folder of Markdown notes."""

    variant: str  # as stored on its roots
    usual_folder: str = ""  # where it always is in a project, if there is such a place
    parser: Callable[[str, str], Document] = parsing.parse_note
    is_entry: Callable[[str], bool] = _any_file
    link_rules: LinkRules = LinkRules()
    # Set where an agent reads every file in the folder, whatever its front matter says, so archiving must move it out.
    archive_folder: str = ""


PLAIN = Dialect(variant="", usual_folder="docs/solutions", link_rules=LinkRules(has_wikilinks=True))
VAULT = Dialect(
    variant="vault",
    link_rules=LinkRules(
        has_wikilinks=True, matches_path_endings=True, board_suffix=canvas.SUFFIX, links_on_board=canvas.parse_links
    ),
)
ADR = Dialect(
    variant="adr", parser=adr.parse_record, is_entry=_is_record, link_rules=LinkRules(numbered_id=adr.numbered_id)
)
DEVT = Dialect(
    variant="devt",
    usual_folder=".devt/memory",
    parser=parsing.parse_devt_note,
    is_entry=_is_devt_note,
    link_rules=LinkRules(has_ids=True),
    archive_folder="../memory-archive",  # only read: a document is retired in place, where links to it still lead
)
_SERENA = Dialect(
    variant="serena",
    usual_folder=".serena/memories",
    parser=parsing.parse_project_memory,
    archive_folder="../memories-archive",
)
_MEMORY_BANK = Dialect(
    variant="memory-bank",
    usual_folder="memory-bank",
    parser=parsing.parse_project_memory,
    archive_folder="../memory-bank-archive",
)
DIALECTS = {dialect.variant: dialect for dialect in (PLAIN, VAULT, ADR, DEVT, _SERENA, _MEMORY_BANK)}


def dialect_of(root: Root) -> Dialect:
    """Return a markdown root's dialect."""
    return DIALECTS.get(root.variant, PLAIN)
