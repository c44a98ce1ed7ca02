"""Giving a TOML text new values while keeping its comments and layout."""

import contextlib
import tomllib
from collections.abc import Callable
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

Table = dict[str, Any]
# Turns a plain value into what tomlkit will write.
_Style = Callable[[Any], Any]


def rewritten(text: str, values: Table) -> str | None:
    """Return the text changed so that it holds these values, or None if its layout leaves no way.

    A new table gets a header, unless it must go into one that is inline or made of dotted keys. tomlkit does not
    always notice that, and may write what means something else, so the result is read back.
    """
    old = tomllib.loads(text)
    for style in (tomlkit.item, _inline):
        with contextlib.suppress(TOMLKitError, ValueError):
            document = tomlkit.parse(text)
            _update_table(document, old, values, style)
            new_text = tomlkit.dumps(document)
            if _same(tomllib.loads(new_text), values):
                return new_text
    return None


def _same(one: Any, other: Any) -> bool:
    """Whether two values are equal as TOML sees it, where 1, 1.0 and true differ."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return repr(one) == repr(other)


def _update_table(written: Any, old: Table, new: Table, style: _Style) -> None:
    """Make in a tomlkit table the smallest changes that lead from `old` to `new`."""
    for key in old.keys() - new.keys():
        del written[key]
    for key, value in new.items():
        before = old.get(key)
        if _same(before, value):
            continue
        if value == {} and before and style is _inline:  # with its last dotted key, the table itself would go
            del written[key]
            written[key] = style(value)
        elif isinstance(before, dict) and isinstance(value, dict):
            _update_table(written[key], before, value, style)
        elif _is_list_of_tables(before) and _is_list_of_tables(value):
            _update_list(written[key], old[key], value, style)
        else:
            written[key] = style(value)


def _is_list_of_tables(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _update_list(written: Any, old: list[Table], new: list[Table], style: _Style) -> None:
    """Remove, change and append tables, leaving the comments of the others where they are."""
    kept = list(old)
    for index in reversed(range(len(old))):
        if len(kept) > len(new) and old[index] not in new:
            del kept[index], written[index]
    for index, table in enumerate(new):
        if index < len(kept):
            _update_table(written[index], kept[index], table, style)
        else:
            written.append(table)


def _inline(value: Any) -> Any:
    """Return a value as it is written on one line."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value
