"""Finding paths in prose, code spans, links and directory trees."""

import re
from collections.abc import Iterator, Sequence

from fusty.text.claims.claim import PathClaim, PathForm
from fusty.text.markdown import Outline, Snippet
from fusty.text.patterns import lazy

_NAME = r"[\w.@+\[\]()-]"
_PATH_IN_CODE = lazy(rf"((?:{_NAME}++/)++{_NAME}*+|[\w.-]+\.[A-Za-z]\w{{0,7}})(?:[:#]\S*|\*\*?)?")
_PATH_IN_PROSE = lazy(r"(?<![\w/:.@~$()\[\]-])[\w.-]++(?:/(?:[\w.@+-]++|\([\w-]++\)|\[[\w.-]++\]))++/?")
_GLOB = lazy(rf"((?:{_NAME}++/)++)[\w.-]*+[*{{]\S*")
_MDC_LINK = lazy(r"\]\(mdc:((?:[^\s()#]|\([^\s()]*\))++)")
_TREE_LINE = lazy(rf"([\s│├└─|`+\\]*+(?:(?<=[|`+\\])-++\s*+)?)((?:{_NAME}++/)*+{_NAME}*+)(?:\s|$)")
_BRANCH = lazy(r"[├└]|[|`+]--")
_LONGEST_PATH = 300
_LONGEST_SUFFIX = 8  # with its dot


def named_paths(found: Outline) -> Iterator[Snippet]:
    """Yield what looks like a path, in a code span or in prose, with its line."""
    for code, line in found.inline_code:
        if path := path_in(code):
            yield path, line
    for prose, line in found.prose:
        yield from ((path, line) for path in paths_in_prose(prose))


def paths_in_prose(prose: str) -> Iterator[str]:
    """Yield the paths in some plain text. Each needs a suffix or a closing slash, or "and/or" would be one."""
    for written in _PATH_IN_PROSE.findall(prose):
        path = written.rstrip(".")
        if "." in path[-_LONGEST_SUFFIX:] or (path.endswith("/") and path.count("/") > 1):
            yield path


def path_in(code: str) -> str:
    """Return the path that some code is, without any line number or anchor, or nothing if it is no path."""
    match = _PATH_IN_CODE.fullmatch(code) if len(code) < _LONGEST_PATH else None
    return match[1] if match else ""


def standing_alone(path: str, *, starts_glob: bool = False) -> str:
    """Return a regex for a path where it is no part of a longer one, or for a folder where a pattern follows it."""
    ending = r"(?=[\w.-]*[*{])" if starts_glob else r"(?![\w/-]|\.\w)"
    return rf"(?<![\w/.-]){re.escape(path)}{ending}"


def globs_in(found: Outline) -> Iterator[PathClaim]:
    """Yield the folder with which each pattern in a code span starts."""
    for code, line in found.inline_code:
        if len(code) < _LONGEST_PATH and not path_in(code) and (match := _GLOB.fullmatch(code)):
            yield PathClaim(line, match[1], PathForm.GLOB)


def mdc_links_in(line: str, number: int) -> Iterator[PathClaim]:
    """Yield the target of each `mdc:` link on a line."""
    for target in _MDC_LINK.findall(line):
        if ":" not in target:
            yield PathClaim(number, target, PathForm.LINK)


def is_tree(lines: Sequence[str]) -> bool:
    """Whether a code block is a directory tree: it has branches, or names that are indented below a folder."""
    if sum(bool(_BRANCH.search(line)) for line in lines) > 1:
        return True
    filled = [line for line in lines if line.strip()]
    folders = sum(line.split()[0].endswith("/") for line in filled)
    return folders > 1 and all(_TREE_LINE.match(line) or line.lstrip().startswith("#") for line in filled)


def paths_in_tree(lines: Sequence[str], first_line: int) -> Iterator[PathClaim]:
    """Yield the path of each name in a directory tree, from the names that it is indented below."""
    parents: list[tuple[int, str]] = []  # the column of each, and its path
    for number, line in enumerate(lines, first_line):
        match = _TREE_LINE.match(line[:_LONGEST_PATH])
        if not match or not match[2].strip("./"):
            continue
        column = len(match[1])
        name = match[2].removeprefix("./")
        parents = [parent for parent in parents if parent[0] < column]
        path = f"{parents[-1][1].rstrip('/')}/{name}" if parents else name
        parents.append((column, path))
        if name.endswith("/") or "." in name:  # any other word may be a label
            yield PathClaim(number, path, PathForm.TREE, tree=first_line)
