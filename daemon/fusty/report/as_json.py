"""The JSON that scripts rely on. Keys may be added; none is ever removed or given another meaning."""

import json

import msgspec

from fusty.model import Finding, Root

VERSION = 1


def document(**keys: object) -> str:
    value = {"version": VERSION, **keys}
    try:
        return msgspec.json.format(msgspec.json.encode(value, enc_hook=str), indent=1).decode()
    except UnicodeEncodeError:  # a file name that is not UTF-8
        return json.dumps(msgspec.to_builtins(value, enc_hook=str), indent=1)


def finding(item: Finding) -> dict[str, object]:
    return {
        "id": item.id,
        "check": item.check,
        "level": str(item.level),
        "root": item.root,
        "path": item.path,
        "line": item.line,
        "message": item.message,
        "value": item.value,
        "limit": item.limit,
        "evidence": item.evidence,
        "remedy": item.remedy,
    }


def root(item: Root, counts: dict[str, int]) -> dict[str, object]:
    return {"path": str(item.path), "format": item.format, "counts": counts} | (
        {"file": item.file} if item.file else {}
    )
