"""What several agents share in reading a folder of rule files."""

import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from fusty.agents import measuring
from fusty.agents.builder import ContextBuilder
from fusty.agents.context import Flaw, Kind, Loaded
from fusty.text.fields import Fields, strings
from fusty.text.patterns import lazy
from fusty.text.source import decode_text

_GLOB = lazy(r"(?:\{[^{}]*+\}|[^,])++")  # a comma between braces divides nothing
_PATH = lazy(r"[\w./*-]++")
_RULE_KEYS = frozenset({"alwaysapply", "applyto", "globs", "paths"})
_FOR_PEOPLE = lazy(r"readme|changelog|license|template|example|^_|^index\.", re.IGNORECASE)


def header_on_first_line(text: str) -> Fields:
    """Return a text's front matter as agents find it that want `---` on the very first line, and again below."""
    header = measuring.header_of(text) if text.startswith("---") else Fields()
    return header if "\n---" in text else Fields()


def globs_in(header: Fields, key: str) -> tuple[str, ...]:
    """Return the globs under a key, from a list or from one string with commas, quoted or not."""
    globs = []
    for written in strings(header.values.get(key)):
        # A header that is not valid YAML is read line by line, which leaves a list as it was written.
        is_list = written.startswith("[") and written.endswith("]")
        globs += [glob.strip(" \t\"'") for glob in _GLOB.findall(written[1:-1] if is_list else written)]
    return tuple(dict.fromkeys(glob for glob in globs if glob))


def skip_misnamed(
    builder: ContextBuilder,
    right_paths: dict[Path, Path],
    why: str,
    missing_line: Callable[[Fields], str] = lambda header: "",
) -> None:
    """Add files among the rules that have the wrong suffix, as flawed if they were plainly meant to load.

    Call it last, since a file is not flawed if one that loads refers to it.
    """
    if not right_paths:
        return
    mentioned = _names_mentioned(builder)
    for path, right_path in right_paths.items():
        file = builder.start.find(path)
        if not file:
            continue
        header = builder.text(file).header
        has_rule_header = not _RULE_KEYS.isdisjoint(header.values)
        is_referred_to = path.name in mentioned or (not has_rule_header and f"{path.parent.name}/" in mentioned)
        if is_referred_to or _FOR_PEOPLE.search(path.name) or not file.size or builder.start.find(right_path):
            builder.skip(path, why, Kind.RULE)
        else:
            entry = builder.describe(file, Kind.RULE, Loaded.NEVER, why)
            builder.add(replace(entry, flaw=Flaw.MISNAMED, right_path=right_path, missing_line=missing_line(header)))


def _names_mentioned(builder: ContextBuilder) -> set[str]:
    """Return the last part of every path in the files that load, sooner or later."""
    names: set[str] = set()
    for entry in builder.finish().files:
        if entry.loaded is not Loaded.NEVER and (file := builder.start.find(entry.path)):
            names.update(builder.start.parse(file, _names_in) or ())
    return names


def _names_in(data: bytes) -> frozenset[str]:
    """Return the names of the Markdown files that a text mentions, and those of the folders, which end in a slash."""
    names = set()
    for written in _PATH.findall(decode_text(data)):
        path = written.strip("*").rstrip(".*").removesuffix("*.md")
        name = path.rstrip("/").rpartition("/")[2]
        if name.endswith(".md"):
            names.add(name)
        elif "/" in path and "." not in name:
            names.add(f"{name}/")
    return frozenset(names)
