"""Editing JSON by position, so that its comments, layout and every other byte stay as they are."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from fusty.text.patterns import lazy

# The keys and indexes that lead from the top to a value.
Place = tuple[str | int, ...]

_TOKEN = lazy(
    r"""(?P<comment>//[^\r\n]*|/\*.*?\*/)|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[{}\[\]:,/]|[^\s{}\[\]:,/]+""", re.DOTALL
)
_INDENT = lazy(r"^[ \t]+(?=\S)", re.MULTILINE)
_CLOSERS = {"{": "}", "[": "]"}


class _Span(Struct):
    """Where one value stands in the text."""

    start: int  # of its key, if it has one
    value_start: int
    end: int
    comma: int | None = None  # the one that follows it
    members: dict[str | int, "_Span"] = {}


class JsonText:
    """The text of a JSON object, and what it says. Each edit returns a new one."""

    def __init__(self, text: str, *, allow_comments: bool) -> None:
        """Parse the text, in which nothing at all counts as an empty object. Raises ValueError if it is no object."""
        self._allow_comments = allow_comments
        self._newline = "\r\n" if "\r\n" in text else "\n"
        if all(token["comment"] for token in _TOKEN.finditer(text)):
            comments = text.rstrip() + self._newline if text.strip() else ""
            text = comments + "{}" + self._newline
        self.text = text
        self.values = self._decode(text)
        if not isinstance(self.values, dict):
            raise ValueError("it is not a table of settings")
        tokens = (token for token in _TOKEN.finditer(text) if not token["comment"])
        self._top = self._scan(next(tokens), tokens)

    @property
    def comments(self) -> list[str]:
        """The comments, in order."""
        return _comments_in(self.text)

    def at(self, place: Place) -> Any:
        """Return the value at a place."""
        value = self.values
        for step in place:
            value = value[step]
        return value

    def with_default(self, place: Place, value: object) -> "JsonText":
        """Give an object a key, unless it has that already."""
        parent, key = place[:-1], place[-1]
        return self if key in self.at(parent) else self._added(parent, f"{json.dumps(key)}: ", value)

    def appended(self, place: Place, value: object) -> "JsonText":
        """Add a value at the end of an array."""
        return self._added(place, "", value)

    def replaced(self, place: Place, value: object) -> "JsonText":
        """Put another value in a place."""
        span = self._span(place)
        return self._spliced((span.value_start, span.end, json.dumps(value, ensure_ascii=False)))

    def removed(self, place: Place) -> "JsonText":
        """Take out a value, with its key and one comma. Comments inside it stay."""
        span = self._span(place)
        kept = "".join(comment + self._newline for comment in _comments_in(self.text[span.start : span.end]))
        ends_its_line = self.text[span.end :].removeprefix(",").startswith(("\r", "\n"))
        # Otherwise the line end before it stays, since that may be what ends a comment.
        start = len(self.text[: span.start].rstrip()) if ends_its_line and not kept else span.start
        edits = [(start, span.end, kept)]
        siblings = self._span(place[:-1]).members.values()
        commas = [sibling.comma for sibling in siblings if sibling.comma and sibling.start <= span.start]
        if commas:
            edits.append((commas[-1], commas[-1] + 1, ""))
        return self._spliced(*edits)

    def _added(self, parent: Place, label: str, value: object) -> "JsonText":
        """Add a member after all that an object or array holds, its comments too."""
        span = self._span(parent)
        closer = span.end - 1
        content_end = len(self.text[:closer].rstrip())
        last = next(reversed(span.members.values()), None)
        edits = [(last.end, last.end, ",")] if last and not last.comma else []
        closer_has_own_line = "\n" in self.text[content_end:closer]
        if last and not closer_has_own_line:
            return self._spliced(*edits, (closer, closer, f" {label}{json.dumps(value, ensure_ascii=False)}"))

        first_indent = _INDENT.search(self.text)
        step = first_indent[0] if first_indent else "  "
        outer = self._newline + self._indent_at(span.start)
        inner = outer + step
        member = inner + label + json.dumps(value, indent=step, ensure_ascii=False).replace("\n", inner)
        return self._spliced(*edits, (content_end, content_end, member if closer_has_own_line else member + outer))

    def _indent_at(self, position: int) -> str:
        indent = _INDENT.match(self.text, self.text.rfind("\n", 0, position) + 1)
        return indent[0] if indent else ""

    def _spliced(self, *edits: tuple[int, int, str]) -> "JsonText":
        """Replace each stretch from a start to an end. Insertions at one position keep their order."""
        pieces = []
        done = 0
        for start, end, new in sorted(edits, key=lambda edit: edit[0]):
            pieces += [self.text[done:start], new]
            done = end
        return JsonText("".join(pieces) + self.text[done:], allow_comments=self._allow_comments)

    def _span(self, place: Place) -> _Span:
        span = self._top
        for step in place:
            span = span.members[step]
        return span

    def _scan(self, first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Span:
        """Return the span of the value that begins with `first`, taking the rest of it from `tokens`."""
        span = _Span(start=first.start(), value_start=first.start(), end=first.end())
        closer = _CLOSERS.get(first[0])
        if closer is None:
            return span
        token = next(tokens)
        while token[0] != closer:
            key: str | int = len(span.members)
            value = token
            if closer == "}":
                (key,) = self._decode(f"{{{token[0]}: 0}}")
                _colon, value = next(tokens), next(tokens)
            if key in span.members:
                raise ValueError(f"the key `{key}` appears twice")
            member = span.members[key] = self._scan(value, tokens)
            member.start = token.start()
            token = next(tokens)
            if token[0] == ",":
                member.comma = token.start()
                token = next(tokens)
        span.end = token.end()
        return span

    def _decode(self, text: str) -> Any:
        return loads_with_comments(text) if self._allow_comments else json.loads(text)


def loads_with_comments(text: str) -> Any:
    """Return the value of JSON that may have comments. Raises ValueError, with the line of the fault if it is known."""
    import pyjson5

    try:
        return pyjson5.loads(text.encode(errors="replace").decode())  # it refuses what stands for a stray byte
    except pyjson5.Json5Exception as error:
        near = re.search(r"near (\d+)", str(error.message))  # it counts characters from 1
        if not near:
            raise ValueError(error.message) from None
        raise json.JSONDecodeError("something is missing or out of place", text, int(near[1]) - 1) from None


def _comments_in(text: str) -> list[str]:
    return [token[0] for token in _TOKEN.finditer(text) if token["comment"]]
