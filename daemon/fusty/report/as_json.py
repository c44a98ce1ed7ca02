"""The JSON that scripts rely on. Keys may be added; none is ever removed or given another meaning."""

from fusty.model import Finding, Root
from fusty.store import codec

VERSION = 1


def document(**keys: object) -> str:
    """Return a whole JSON document with these keys, beside its version."""
    return codec.dumps({"version": VERSION, **keys}, indent=1).decode()


def finding(item: Finding) -> dict[str, object]:
    """Return the keys that describe a finding."""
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
        "fixes": item.fixes,
    }


def root(item: Root, counts: dict[str, int]) -> dict[str, object]:
    """Return the keys that describe a root. Only one that is a single file has `file`."""
    keys: dict[str, object] = {"path": str(item.path), "format": item.format, "counts": counts}
    if item.file:
        keys["file"] = item.file
    return keys
