"""What a worksheet is made of."""

from datetime import date
from pathlib import Path

from msgspec import Struct


class Item(Struct, frozen=True, omit_defaults=True):
    summary: str
    id: str = ""
    path: str = ""
    line: int | None = None
    text: str = ""
    facts: dict[str, object] = {}


class Section(Struct, frozen=True):
    key: str
    title: str
    count: int
    items: list[Item]


class Worksheet(Struct, frozen=True):
    today: date
    root: Path | None
    last_audit: date | None
    backlog: int
    sections: list[Section]
    plan: dict[str, object]  # to be filled in and given to `apply`
