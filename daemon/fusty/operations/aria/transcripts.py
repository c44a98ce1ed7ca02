"""Reading captured transcripts: what their names say, and a digest that leaves out the tool calls."""

import json
import re
from posixpath import basename

from msgspec import Struct

from fusty.formats.aria.layout import CaptureKind
from fusty.text.words import shorten

_WORTH_KEEPING = re.compile(
    r"\b(?:insight|decid\w+|decision|instead|because|lesson|never|always|prefer\w*|root cause)\b", re.IGNORECASE
)
_LINES_KEPT_AT_EACH_END = 5
_PROMPT_WIDTH = 500
_LINE_WIDTH = 300
_PLAIN_TEXT_WIDTH = 2000


class CaptureName(Struct, frozen=True):
    """The parts of `DAY_SESSION.md`, or of a subagent's `DAY_SESSION_TYPE_AGENT.md`. None for each that it lacks."""

    captured: str | None = None
    session: str | None = None
    agent_type: str | None = None
    agent: str | None = None


class _Message(Struct, frozen=True):
    role: str
    text: str


def parse_name(kind: CaptureKind, path: str) -> CaptureName:
    """Return what a capture's name says. A clipping is named by the person, so its name says nothing."""
    if kind == "clippings":
        return CaptureName()
    match basename(path).removesuffix(".md").split("_"):
        case [day, session, *type_words, agent] if type_words:
            return CaptureName(day, session, agent_type="_".join(type_words), agent=agent)
        case [day, session, *_]:
            return CaptureName(day, session)
        case _:
            return CaptureName()


def digest(transcript: str) -> str:
    """Return the gist of each message of a transcript, or the start of a text that holds no messages."""
    messages = map(_parse_message, transcript.split("\n"))
    gists = [_gist(message) for message in messages if message and message.text]
    return "\n".join(gists) or shorten(transcript, _PLAIN_TEXT_WIDTH)


def _parse_message(row: str) -> _Message | None:
    """Return the message on one line of a transcript, with only its text, or None if the line is anything else."""
    try:
        message = json.loads(row)["message"]
        content = message["content"]
        if not isinstance(content, str):
            content = "\n".join(block["text"] for block in content if block.get("type") == "text")
        return _Message(message["role"], content.strip())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _gist(message: _Message) -> str:
    """Return the start of a prompt, or the ends of a reply with those lines between that sound like a conclusion."""
    if message.role == "user":
        return f"user: {shorten(message.text, _PROMPT_WIDTH)}"
    lines = [line for line in message.text.split("\n") if line.strip()]
    middle = range(_LINES_KEPT_AT_EACH_END, len(lines) - _LINES_KEPT_AT_EACH_END)
    kept = [line for position, line in enumerate(lines) if position not in middle or _WORTH_KEEPING.search(line)]
    return "assistant: " + "\n  ".join(shorten(line, _LINE_WIDTH) for line in kept)
