"""The JSON that scripts rely on. Keys may be added; none is ever removed or given another meaning."""

from fusty.model import Finding, Root
from fusty.store import codec

VERSION = 1


def document(**keys: object) -> str:
    return codec.dumps({"version": VERSION, **keys}, indent=1).decode()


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
