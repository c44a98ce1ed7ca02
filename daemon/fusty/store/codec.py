"""Values as JSON, including paths whose names are not valid UTF-8."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")


def _to_path(_: type, value: str) -> Path:
    return Path(value)


def dumps(value: object) -> bytes:
    try:
        return msgspec.json.encode(value, enc_hook=str)
    except UnicodeEncodeError:
        return json.dumps(msgspec.to_builtins(value, enc_hook=str)).encode()


def loads(data: bytes, kind: type[T]) -> T:
    """Raises ValueError if the data is not that kind of value."""
    try:
        return msgspec.json.decode(data, type=kind, dec_hook=_to_path)
    except msgspec.DecodeError:
        return msgspec.convert(json.loads(data), kind, dec_hook=_to_path)
