"""The other files that rely on what stands in an instruction file."""

import os
import re
from functools import partial
from pathlib import Path

from msgspec import Struct

from fusty.evidence.git import Git, GitError, repository_of
from fusty.formats.entry_ref import EntryRef
from fusty.operations.split.page import Page, Section, plain_title
from fusty.text.markdown import anchor_of
from fusty.text.patterns import lazy
from fusty.text.source import decode_text

_GIT_SECONDS = 20
_LONGEST_LINE = 1000  # a longer one is data, such as a transcript that holds the whole file
_TEST_FILE = lazy(r"(?i)(?:^|[/_.-])(?:tests?|specs?)[/_.-](?!.*\.mdx?$)")
_QUOTED = lazy(r""""([^"\\\n]{20,200})"|'([^'\\\n]{20,200})'""")


class _Mention(Struct, frozen=True):
    """A line of another file that names this one."""

    path: str
    line: int
    text: str


class Reference(Struct, frozen=True):
    """A place in another file that names one of this file's headings."""

    section: Section
    place: str  # FILE:LINE


def references(page: Page, item: EntryRef) -> list[Reference]:
    """Return the lines of other files that name an entry's file together with one of its headings."""
    mentions = [(mention, mention.text.lower()) for mention in _mentions(item) if len(mention.text) < _LONGEST_LINE]
    found = []
    for section in page.sections if mentions else ():
        title = re.sub(r"\s*\(.*?\)", "", plain_title(section.title)).lower()
        if page.is_whole_file(section) or not title:
            continue
        # One word could be any word, unless it is quoted or called a section.
        words = re.escape(title)
        by_title = words if " " in title else rf"""["'“§>→#*] ?{words}\b|\b{words} section"""
        pattern = re.compile(rf"\.md#{re.escape(anchor_of(section.title))}(?![\w-])|{by_title}")
        found += [Reference(section, f"{m.path}:{m.line}") for m, text in mentions if pattern.search(text)]
    return found


def quoted_by_tests(page: Page, item: EntryRef) -> set[int]:
    """Return the lines with words that a test which names the file also has, since it may insist on them."""
    tests = {mention.path for mention in _mentions(item) if _TEST_FILE.search(mention.path)}
    texts = (decode_text(item.reader.read(path) or b"") for path in tests)
    quotes = {double or single for text in texts for double, single in _QUOTED.findall(text)}
    present = [quote for quote in quotes if quote.count(" ") > 1 and quote in page.text]
    return {number for number, line in enumerate(page.lines, 1) if any(quote in line for quote in present)}


def _mentions(item: EntryRef) -> list[_Mention]:
    key = ("mentions of", str(item.file))
    return item.reader.cache.derived(key, id(item.parsed), partial(_search, item))


def _search(item: EntryRef) -> list[_Mention]:
    """Search the project for the file's name, and for those of the links to it that stand beside it."""
    links = (path for path in item.file.parent.iterdir() if path.is_symlink())
    names = [item.file.name, *(path.name for path in links if os.path.realpath(path) == os.path.realpath(item.file))]
    found = _in_repository(item.root.path, names)
    if found is None:
        is_project = item.root.boundary is not None
        paths = item.reader.walk() if is_project else [document.path for document in item.parsed.live_documents()]
        found = [
            _Mention(path, number, line)
            for path in paths
            for number, line in enumerate(decode_text(item.reader.read(path) or b"").split("\n"), 1)
            if any(name in line for name in names)
        ]
    return [mention for mention in found if mention.path != item.entry.path]


def _in_repository(folder: Path, names: list[str]) -> list[_Mention] | None:
    """Return the lines with any of these names, by their paths from a folder, or None if git cannot say."""
    repository = repository_of(folder)
    if repository is None:
        return None
    patterns = [word for name in names for word in ("-e", name)]
    options = ("-I", "-n", "-z", "-F", "--untracked", "--no-color", "--no-column")
    try:
        output = Git(_GIT_SECONDS).run(repository, "grep", *options, *patterns)
    except GitError:
        return None
    rows = re.findall(r"(?m)^([^\0\n]+)\0(\d+)\0(.*)$", output.decode(errors="replace"))
    return [_Mention(os.path.relpath(repository.top / path, folder), int(line), text) for path, line, text in rows]
