"""Encoding values for storage and for scripts, including file names that are not valid UTF-8.

Python holds each stray byte of such a name as a lone surrogate, which neither msgspec nor SQLite accepts.
"""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")

# In SQLite's text, each stray byte borrows a private-use character.
_TO_PRIVATE_USE = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_FROM_PRIVATE_USE = {private: surrogate for surrogate, private in _TO_PRIVATE_USE.items()}
_PRIVATE_USE_START = b"\xf4\x8f"  # how each of those begins in UTF-8


def dumps(value: object, *, indent: int | None = None) -> bytes:
    """Return the value as JSON, on one line unless an indent is given. Paths become strings."""
    try:
        data = msgspec.json.encode(value, enc_hook=str)
    except UnicodeEncodeError:  # the standard library can escape a lone surrogate
        return json.dumps(msgspec.to_builtins(value, enc_hook=str), indent=indent).encode()
    return data if indent is None else msgspec.json.format(data, indent=indent)


def loads(data: bytes, kind: type[T]) -> T:
    """Return the value that the JSON holds. Raises ValueError if it is not that kind of value."""
    try:
        return msgspec.json.decode(data, type=kind, dec_hook=_to_path)
    except msgspec.DecodeError:  # perhaps only for an escaped lone surrogate
        return msgspec.convert(json.loads(data), kind, dec_hook=_to_path)


def _to_path(_: type, value: str) -> Path:
    return Path(value)


def to_sqlite_text(text: str) -> str:
    """Return the text as valid Unicode, in a form that `from_sqlite_text` reverses."""
    return text.translate(_TO_PRIVATE_USE)


def from_sqlite_text(data: bytes) -> str:
    """Return the text that was stored as these bytes."""
    text = data.decode("utf-8", "replace")
    return text.translate(_FROM_PRIVATE_USE) if _PRIVATE_USE_START in data else text
