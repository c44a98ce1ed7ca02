"""What Claude Code takes from one file: its text less header and comments, its imports, and its `paths`."""

import json
from collections.abc import Iterator
from zlib import crc32

from msgspec import Struct

from fusty.agents.builder import Import, Text
from fusty.agents.claude.globs import paths_in, scope_of
from fusty.agents.measuring import length
from fusty.text.commonmark import Passage, Place, passages
from fusty.text.patterns import lazy

_HEADER_OPENING = lazy(r"---[^\S\n]*\n")
_IMPORT = lazy(r"(?<!\S)@((?:[^\s\\]|\\ )++)")
_START_OF_PATH = lazy(r"[A-Za-z0-9._-]|~?/.")
_MARKDOWN_NAME = lazy(r"(?i)[^/]\.md$")
_PUNCTUATION = ".,:;!?)]}"


class ClaudeText(Text, frozen=True, kw_only=True):
    """A text, with all that decides whether it loads."""

    paths: tuple[str, ...] = ()  # as its header has them
    scope: tuple[str, ...] = ()  # the patterns that those come to
    checksum: int | None = None  # of what is sent, if it may be read


class Line(Struct, frozen=True, gc=False):
    """A line that is sent, with its number in the file."""

    number: int
    text: str


class _Parts(Struct, frozen=True):
    """A file, divided."""

    header: str
    body: str
    body_line: int


def read_text(data: bytes) -> ClaudeText:
    """Return what Claude Code takes from a file's bytes."""
    parts = _divide(data)
    has_comments = "<!--" in parts.body
    needs_parsing = has_comments or "@" in parts.body
    found = list(passages(parts.body, parts.body_line)) if needs_parsing else []
    sent = "\n".join(line.text for line in _without_comments(parts, found)) if has_comments else parts.body
    sent = sent.strip()
    paths = paths_in(parts.header)
    return ClaudeText(
        characters=length(sent),
        imports=_imports(found),
        paths=paths,
        scope=scope_of(paths),
        checksum=crc32(sent.encode()),
    )


def sent_lines(data: bytes) -> list[Line]:
    """Return the lines of a file that are sent, without the white space at either end of the whole."""
    parts = _divide(data)
    found = list(passages(parts.body, parts.body_line)) if "<!--" in parts.body else []
    lines = _without_comments(parts, found)
    first = next((at for at, line in enumerate(lines) if line.text.strip()), None)
    if first is None:
        return []
    texts = "\n".join(line.text for line in lines).strip().split("\n")
    return [Line(line.number, text) for line, text in zip(lines[first:], texts, strict=False)]


def _divide(data: bytes) -> _Parts:
    """Divide a file. A header must open on the first line, and the next `---` closes it, wherever that stands."""
    text = data.decode(json.detect_encoding(data), "replace")
    if "<!--" in text:
        text = text.replace("\r\n", "\n")  # in any other file, each carriage return is sent and counts
    opening = _HEADER_OPENING.match(text)
    header, closing, rest = text[opening.end() :].partition("---") if opening else ("", "", "")
    if not closing:
        return _Parts("", text, 1)
    body = rest.lstrip()
    return _Parts(header, body, 1 + text.count("\n", 0, len(text) - len(body)))


def _without_comments(parts: _Parts, found: list[Passage]) -> list[Line]:
    """Return the body's lines less the comments that start a block. Those in a paragraph, list or quotation stay."""
    lines = dict(enumerate(parts.body.split("\n"), parts.body_line))
    for passage in found:
        if passage.place is not Place.HTML or not _is_comment(passage):
            continue
        last = passage.line + passage.text.rstrip("\n").count("\n")
        block = "\n".join(lines.pop(number, "") for number in range(passage.line, last + 1))
        rest = _outside_comments(block)
        if rest.strip():
            lines[last] = rest
            continue
        while lines.get(last + 1) == "":
            last += 1
            del lines[last]
    return [Line(number, text) for number, text in sorted(lines.items())]


def _is_comment(block: Passage) -> bool:
    return block.text.lstrip().startswith("<!--") and "-->" in block.text


def _outside_comments(text: str) -> str:
    """Return a text less its closed comments."""
    kept = []
    at = 0
    while (start := text.find("<!--", at)) >= 0 and (end := text.find("-->", start + len("<!--"))) >= 0:
        kept.append(text[at:start])
        at = end + len("-->")
    return "".join(kept) + text[at:]


def _imports(found: list[Passage]) -> tuple[Import, ...]:
    """Return the imports in some passages, each where it first stands."""
    first: dict[str, Import] = {}
    for passage in found:
        if "@" in passage.text:
            for written in _imports_in(passage):
                first.setdefault(written.target, written)
    return tuple(first.values())


def _imports_in(passage: Passage) -> Iterator[Import]:
    """Yield a passage's imports. In a list item even code is searched, and in HTML only what follows a comment."""
    text = passage.text
    first_line = passage.line
    if passage.place in (Place.HTML, Place.NESTED_HTML):
        if not _is_comment(passage):
            return
        first_line += text.rstrip("\n").count("\n")
        text = _outside_comments(text)
    for line, prose in enumerate(text.split("\n"), first_line):
        for written in _IMPORT.findall(prose):
            if target := _target_of(written):
                yield Import(target, line)


def _target_of(written: str) -> str | None:
    """Return the path in what follows an `@`, if it is one. Punctuation may follow only `.md`."""
    path = written.partition("#")[0].replace("\\ ", " ")
    bare = path.rstrip(_PUNCTUATION)
    if bare != path and not _MARKDOWN_NAME.search(bare):
        return None
    return bare if _START_OF_PATH.match(bare) else None
