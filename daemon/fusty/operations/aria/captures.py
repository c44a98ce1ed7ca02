"""Captured transcripts: what their names say, and a digest that leaves out the tool calls."""

import json
import re
from collections.abc import Iterator
from posixpath import basename

from fusty.text.words import shorten

_SIGNAL = re.compile(
    r"\b(?:insight|decid\w+|decision|instead|because|lesson|never|always|prefer\w*|root cause)\b", re.I
)
_EDGE = 5


def facts_of(kind: str, path: str) -> dict[str, str]:
    parts = basename(path).removesuffix(".md").split("_")
    if kind == "clippings" or len(parts) < 2:
        return {}
    facts = {"captured": parts[0], "session": parts[1]}
    return facts | ({"agent_type": "_".join(parts[2:-1]), "agent": parts[-1]} if len(parts) > 3 else {})


def digest(transcript: str) -> str:
    return "\n".join(_digested(transcript)) or shorten(transcript, 2000)


def _digested(transcript: str) -> Iterator[str]:
    for row in transcript.split("\n"):
        try:
            message = json.loads(row)["message"]
            role, content = message["role"], message["content"]
            blocks = [content] if isinstance(content, str) else [b["text"] for b in content if b.get("type") == "text"]
            text = "\n".join(blocks).strip()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue
        if text and role == "user":
            yield f"user: {shorten(text, 500)}"
        elif text:
            lines = [line for line in text.split("\n") if line.strip()]
            kept = (
                line for at, line in enumerate(lines) if at < _EDGE or at >= len(lines) - _EDGE or _SIGNAL.search(line)
            )
            yield "assistant: " + "\n  ".join(shorten(line, 300) for line in kept)
