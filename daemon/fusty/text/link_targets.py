"""Changing where the links of a Markdown text lead. Whatever moves text says where each should lead now."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from fusty.text import frontmatter
from fusty.text.markdown import is_literal_at, outline
from fusty.text.patterns import lazy
from fusty.text.source import Source

# The path of an inline link or image, of a link's definition, or in an HTML tag, up to any anchor.
_PATH = lazy(
    r"(?:\]\( *|^ {0,3}\[(?!\^)[^][]+\]: *)(?:<([^<>#?]++)|((?:[^\s()<>#?]|\([^\s()]*+\))++))"
    r"""|<(?:a|img|source|video)\b[^<>]*?\b(?:src|href)=["']([^"'#?]++)"""
)
# The whole target of a well-formed one, or of an HTML tag.
_TARGET = lazy(
    r"""\]\(\s*<([^<>\n]+)>|\]\(\s*((?:[^\s()<>]|\([^\s()]*\))+)(?=\s*[)"'(])"""
    r"""|^ {0,3}\[(?!\^)[^\]\n]+\]:[ \t]+(?:<([^<>\n]+)>|([^\s<]+)(?=\s*(?:$|["'(])))"""
    r"""|<(?:a|img|source|video)\b[^<>]*?\b(?:src|href)=["']([^"']+)"""
)
_NOT_RELATIVE = lazy(r"[A-Za-z][A-Za-z0-9+.-]*:|[/~]")
_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "#": "%23", "?": "%3F", "%": "%25"})


def as_target(path: str) -> str:
    """Return a path as a link has to spell it."""
    return path.translate(_ESCAPES)


def leads_to(file: Path, path: str) -> Path:
    """Return the place that a relative path in a file names, without asking the disk."""
    return Path(os.path.normpath(file.parent / path))


def path_to(target: Path, file: Path, *, like: str = "") -> str:
    """Return the relative path by which a file names a target, with a final slash if `like` has one."""
    path = os.path.relpath(target, file.parent)
    return f"{path}/" if like.endswith("/") else path


def targets_in(text: str) -> list[str]:
    """Return what may be the targets of a text's links."""
    return ["".join(groups) for line in text.split("\n") for groups in _TARGET.findall(line)]


def retargeted(text: str, new_path: Callable[[str], str]) -> str:
    """Return the text with each relative link's path, unescaped and without its anchor, passed through a function."""

    def respelt(written: str) -> str:
        if _NOT_RELATIVE.match(written):
            return written
        old = unquote(written)
        new = new_path(old)
        return written if new == old else as_target(new)

    return "\n".join(_rewritten(text.split("\n"), _PATH, respelt, skipped=outline(text).literal_lines()))


def with_targets(source: Source, retarget: Callable[[str], str], first_line: int = 1) -> Source:
    """Return a file with each target below its front matter, whole and as written, passed through a function."""
    text = source.text
    above = range(max(first_line, frontmatter.body_line(text)))
    lines = _rewritten(source.lines, _TARGET, retarget, skipped={*above, *outline(text).literal_lines()})
    return source if tuple(lines) == source.lines else source.splice(1, len(lines), lines)


def outside_blocks(source: Source, change: Callable[[str], str]) -> Source:
    """Return a file with each line passed through a function, except those in code blocks and comments."""
    literal = outline(source.text).literal_lines()
    lines = (line if number in literal else change(line) for number, line in enumerate(source.lines, 1))
    return replace(source, lines=tuple(lines))


def _rewritten(
    lines: Iterable[str], links: re.Pattern[str], change: Callable[[str], str], *, skipped: set[int]
) -> list[str]:
    """Return lines with what a pattern captures passed through a function. Code and comments stay as they are."""

    def replacement(link: re.Match[str]) -> str:
        if is_literal_at(link.string, link.start()):
            return link[0]
        start, end = (place - link.start() for place in link.span(link.lastindex or 0))
        return link[0][:start] + change(link[0][start:end]) + link[0][end:]

    return [line if number in skipped else links.sub(replacement, line) for number, line in enumerate(lines, 1)]
