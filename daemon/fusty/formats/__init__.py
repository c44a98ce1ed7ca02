"""The formats: how each is found and read."""

from collections.abc import Iterable
from typing import Protocol

from fusty.formats import agent, aria, codemap, ctx, log, markdown, playbook, pyrite
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Root
from fusty.reading.reader import Reader
from fusty.reading.search_folder import SearchFolder


class Format(Protocol):
    def find(self, search: SearchFolder) -> Iterable[Root]: ...

    def read(self, reader: Reader) -> ParsedRoot: ...


REGISTRY: dict[str, Format] = {
    "ctx": ctx,
    "aria": aria,
    "playbook": playbook,
    "pyrite": pyrite,
    "agent": agent,
    "log": log,
    "markdown": markdown,
    "codemap": codemap,
}
