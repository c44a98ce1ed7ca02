"""A log that is kept as a table: which tables list entries, and what each row says."""

import re
from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from fusty.formats.shared.items import DATE
from fusty.formats.shared.sections import ROW_LEVEL, Parents, Section
from fusty.text.dates import date_or_none
from fusty.text.markdown import unstyled
from fusty.text.patterns import lazy
from fusty.text.tables import Table, cells

# The names of columns that say what an entry is about, the most telling first.
_TITLE_COLUMNS = ("title", "decision", "lesson", "learning", "choice", "rule", "takeaway", "summary", "mistake")
_ID_COLUMNS = ("id", "#", "no", "no.", "nr", "ref", "adr")
_ID = lazy(r"(?:[A-Za-z]{1,5}[-_ ]?|#)\d{1,6}[a-z]?$")
_PLACEHOLDER = lazy(r"\b(?:YYYY|XXX|NNN)\b", re.IGNORECASE)
_SUPERSEDED = lazy(r"\W*superseded(?: by\b\W*(?P<by>.*))?\W*$", re.IGNORECASE)
_LINK = lazy(r"\[([^][]*+)\]\([^()]*+\)")
_LONGEST_STATUS = 300


class RowFacts(Struct, frozen=True):
    """What a row's cells say besides its title."""

    created: date | None
    replaced_by: str | None  # None if nothing replaced it, and "" if it does not say what


def lists_entries(table: Table, lines: list[str]) -> bool:
    """Whether a table's rows are entries, unlike those of one that compares options or gives one entry's fields."""
    if _title_column(table) is not None:
        return True
    first_cells = [_plain_cells(lines[number - 1])[0] for number in table.rows]
    identified = sum(1 for cell in first_cells if _ID.match(cell) or DATE.fullmatch(cell))
    return 2 * identified > len(first_cells) or not first_cells


def rows_of(table: Table, lines: list[str], parents: Parents) -> Iterator[Section]:
    """Yield a section for each row that is not blank or a template."""
    title_column = _title_column(table)
    id_column = next((at for at, name in enumerate(table.columns) if unstyled(name).lower() in _ID_COLUMNS), None)
    for number in table.rows:
        row = _plain_cells(lines[number - 1])
        own_id = _cell(row, id_column) or (row[0] if _ID.match(row[0]) else "")
        telling = [cell for cell in row if cell != own_id and not DATE.fullmatch(cell) and re.search(r"\w", cell)]
        if not telling or any(_PLACEHOLDER.search(cell) for cell in row[:2] if len(cell) <= len("YYYY-MM-DD")):
            continue
        title = _cell(row, title_column) or telling[0]
        yield Section(
            level=ROW_LEVEL,
            title=title,
            line=number,
            end=number,
            key="",
            parent=parents.title_above(number),
            name=own_id,
        )


def facts_of(line: str) -> RowFacts:
    """Return the date and the status that a row has in cells of their own."""
    row = _plain_cells(line)
    written_date = next(filter(DATE.fullmatch, row), "")
    superseded = next(filter(None, (_SUPERSEDED.match(cell[:_LONGEST_STATUS]) for cell in row)), None)
    replaced_by = (superseded["by"] or "") if superseded else None
    return RowFacts(created=date_or_none(written_date) if written_date else None, replaced_by=replaced_by)


def _title_column(table: Table) -> int | None:
    names = [unstyled(name).lower() for name in table.columns]
    for wanted in _TITLE_COLUMNS:
        for at, name in enumerate(names):
            if wanted in name.split() and not name.endswith(("id", "date", "#")):
                return at
    return None


def _plain_cells(line: str) -> list[str]:
    return [unstyled(_LINK.sub(r"\1", cell)) for cell in cells(line)]


def _cell(row: list[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""
