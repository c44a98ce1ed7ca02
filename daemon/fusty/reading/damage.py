"""What can be wrong with any file, whatever its format. Every file passes here, so cheap tests come first."""

import json
from collections.abc import Iterator
from posixpath import splitext

from fusty.model import Damage, HiddenCharacters, Leak, Problem, malformed
from fusty.text import frontmatter
from fusty.text.credentials import credentials_in
from fusty.text.invisible import invisible_counts
from fusty.text.markdown import outline
from fusty.text.patterns import lazy

_MARKDOWN_SUFFIXES = ("", ".md", ".mdc", ".mdx", ".markdown")  # an import may bring in a file of any kind
_CONFLICT_MARKER = lazy(r"(?:<{7}|>{7})(?: [^<>\s]|$)")
_BACKTICKS = lazy(r"(?P<ticks>````*)(?P<rest>.*)")
_ON_A_BULLET = lazy(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+`")  # after any other text, backticks open nothing to close here
_OPENING_FENCE = lazy(r" ?(`{3,}|~{3,})")  # one that is indented further may end with its list item
_TWO_BLOCKS_IN_A_ROW = lazy(r"\n---[ \t]*\n\s*+(?<=\n)---[ \t]*\n[a-z_]")


def damage_in(path: str, data: bytes, text: str) -> Damage | None:
    """Return what is wrong with a file's bytes and their text, or None if nothing is."""
    encoding = json.detect_encoding(data)
    wide_encoding = "" if encoding.startswith("utf-8") else encoding[: len("utf-16")].upper()
    problems = [] if wide_encoding else _stray_bytes(path, data)
    structure = _conflicts(path, text) or [*_second_front_matter(path, text), *_open_fence(path, text)]
    if structure and splitext(path)[1].lower() in _MARKDOWN_SUFFIXES:
        problems += structure
    leaks = tuple(_leaks(text))
    hidden = tuple(HiddenCharacters(line, count) for line, count in invisible_counts(text))
    if not (problems or leaks or hidden or wide_encoding):
        return None
    return Damage(problems=tuple(problems), leaks=leaks, hidden=hidden, wide_encoding=wide_encoding)


def _leaks(text: str) -> Iterator[Leak]:
    line = 1
    counted_to = 0
    for credential in credentials_in(text):
        line += text.count("\n", counted_to, credential.start)
        counted_to = credential.start
        yield Leak(line, credential.kind)


def _stray_bytes(path: str, data: bytes) -> list[Problem]:
    """Return a problem at the first byte that is not UTF-8, if there is one."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return [malformed(path, line, "it has bytes that are not UTF-8, so some letters are lost", "Save it as UTF-8.")]
    return []


def _conflicts(path: str, text: str) -> list[Problem]:
    """Return a problem for each merge conflict outside code, and for each marker that is left over from one."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return []
    in_code = {line for first, last in outline(text).code for line in range(first, last + 1)}
    problems = []
    is_open = False
    for number, line in enumerate(text.split("\n"), 1):
        if number in in_code or not _CONFLICT_MARKER.match(line):
            continue
        opens = line.startswith("<")
        if opens or not is_open:
            remedy = "Keep the right side, and delete the markers."
            problems.append(malformed(path, number, "it has the markers of a merge conflict", remedy))
        is_open = opens
    return problems


def _second_front_matter(path: str, text: str) -> list[Problem]:
    """Return a problem if a block of keys stands right below the front matter, where it counts as text."""
    if not text.startswith("---") or not _TWO_BLOCKS_IN_A_ROW.search(text):
        return []
    first = frontmatter.split(text)
    if not first.closing:
        return []
    second = frontmatter.split(first.body)
    if not second.closing or second.fields.error or not second.fields.values:
        return []
    cause = "it has a second front matter, whose keys are read as plain text"
    return [malformed(path, first.closing + second.opening, cause, "Merge the two blocks into one.")]


def _open_fence(path: str, text: str) -> list[Problem]:
    """Return a problem if a code block runs to the end of the file for want of a closing fence."""
    if "~~~" not in text and _backticks_pair_up(text):
        return []
    body_line = frontmatter.body_line(text)
    lines = text.rstrip().split("\n")
    blocks = outline("\n".join(lines[body_line - 1 :]), body_line, brief=True).code
    if not blocks:
        return []
    first, last = blocks[-1]
    opening = _OPENING_FENCE.match(lines[first - 1])
    if not opening or last < len(lines) or first == last:  # a stray fence on the last line swallows nothing
        return []
    fence = opening[1]
    ending = lines[-1].strip()
    if ending.startswith(fence) and not ending.strip(fence[0]):
        return []
    cause = "a code fence is never closed, so all below it is read as code"
    return [malformed(path, first, cause, "Close it. A block that holds other fences needs longer ones around it.")]


def _backticks_pair_up(text: str) -> bool:
    """Whether every second fence plainly closes the one before, which spares parsing the text again."""
    if "```" not in text:
        return True
    opening = ""
    for match in _BACKTICKS.finditer(text):
        line_start = text.rfind("\n", 0, match.start()) + 1
        fence = text[line_start : match.end("ticks")]  # with its indent
        rest = match["rest"].strip()
        if fence.strip(" \t`") or "`" in rest:
            if _ON_A_BULLET.match(fence):
                return False
        elif not opening:
            opening = fence
        elif fence == opening and not rest:
            opening = ""
        else:
            return False
    return not opening
