"""Reading a date such as 05/11/2026 in the order that the dates of the other files show."""

from functools import cache
from typing import TypeVar

from fusty.model import DateOrder, Document
from fusty.reading.reader import Parser, Reader
from fusty.text.dates import with_year_first

D = TypeVar("D", bound=Document)


def agreed_order(documents: list[Document]) -> DateOrder | None:
    """Return the order of day and month in these files, or None if they show none, or both."""
    shown = {order for document in documents for order in document.date_orders}
    return shown.pop() if len(shown) == 1 else None


def read_in_order(reader: Reader, document: D, parser: Parser[D], order: DateOrder) -> D:
    """Return a document with its ambiguous dates read in this order."""
    if not _ambiguous_lines(document):
        return document
    return reader.parse(document.path, _parser_in_order(parser, order)) or document


def _ambiguous_lines(document: Document) -> list[int]:
    return [problem.line for problem in document.problems if problem.is_ambiguous_date and problem.line]


@cache
def _parser_in_order(parser: Parser[D], order: DateOrder) -> Parser[D]:
    """Return a parser that knows the order. It is always the same one, since a scan keeps results by parser."""

    def parse(path: str, text: str) -> D:
        lines = text.split("\n")
        for number in _ambiguous_lines(parser(path, text)):
            lines[number - 1] = with_year_first(lines[number - 1], order)
        return parser(path, "\n".join(lines))

    return parse
