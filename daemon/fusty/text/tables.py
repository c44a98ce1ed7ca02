"""The tables in a Markdown text. They are found by line, so that no other file pays for the parser's extension."""

from msgspec import Struct

from fusty.text.markdown import Outline
from fusty.text.patterns import lazy

_DELIMITER_ROW = lazy(r" {0,3}\|?[ \t]*+:?-++:?[ \t]*+(?:\|[ \t]*+:?-++:?[ \t]*+)*+\|?[ \t]*+$")
_BORDER = lazy(r"(?<!\\)\|")


class Table(Struct, frozen=True):
    """A table, from its header on `line` to its last row on `end`."""

    line: int
    end: int
    columns: tuple[str, ...]

    @property
    def rows(self) -> range:
        """The lines below the header and its delimiter."""
        return range(self.line + 2, self.end + 1)


def cells(row: str) -> tuple[str, ...]:
    """Return the text of each cell in a row."""
    inner = row.strip().removeprefix("|")
    if not inner.endswith("\\|"):
        inner = inner.removesuffix("|")
    return tuple(cell.strip() for cell in _BORDER.split(inner))


def tables(lines: list[str], found: Outline) -> list[Table]:
    """Return the tables that are not in code, a comment or a list item."""
    delimiters = [number for number, line in enumerate(lines, 1) if "|" in line and _DELIMITER_ROW.match(line)]
    if not delimiters:
        return []
    taken = found.literal_lines()
    taken.update(heading.line for heading in found.headings if not heading.underlined)
    for first, last in found.items:
        taken.update(range(first, last + 1))
    result: list[Table] = []
    for delimiter in delimiters:
        header = delimiter - 1
        is_in_last_table = bool(result) and header <= result[-1].end
        if header and header not in taken and not is_in_last_table and "|" in lines[header - 1]:
            result.append(Table(line=header, end=_last_row(lines, delimiter, taken), columns=cells(lines[header - 1])))
    return result


def _last_row(lines: list[str], delimiter: int, taken: set[int]) -> int:
    """Return a table's last line. Rows that were appended below a blank line are still meant as its own."""
    last = delimiter
    for number in range(delimiter + 1, len(lines) + 1):
        line = lines[number - 1]
        if not line.strip():
            continue
        is_row = "|" in line if number == last + 1 else line.startswith("|")
        is_next_header = number < len(lines) and "|" in lines[number] and _DELIMITER_ROW.match(lines[number])
        if not is_row or is_next_header or number in taken:
            break
        last = number
    return last
