"""The globs of Claude Code's rules and settings."""

import json

from fusty.text import fields
from fusty.text.patterns import lazy

_MOST_GLOBS = 1000  # a few braces can stand for billions
_INNERMOST_BRACES = lazy(r"\{([^{}]*)\}")
_PATHS_KEY = lazy(r"\s*[\"']?paths\b")
_PLAIN_FIELD = lazy(r"([A-Za-z_-]+):\s+(\S.*)")
_SPECIAL_IN_YAML = lazy(r"[{}\[\]*&#!|>%@`]|: ")


def paths_in(header: str) -> tuple[str, ...]:
    """Return the globs under a header's `paths`, as they are written. A header that does not parse has none."""
    if "paths" not in header:
        return ()
    lines = header.splitlines()
    try:
        found = _parse(lines) or _parse([_mended(line) for line in lines])
    except fields.TooLargeError:
        return ()
    # `Fields` ignores the case of a key, and Claude Code does not.
    if not found or "paths" not in found.lines or not _PATHS_KEY.match(lines[found.lines["paths"] - 1]):
        return ()
    return tuple(glob for value in fields.strings(found.values["paths"]) for glob in _split_at_commas(value))


def _parse(lines: list[str]) -> fields.Fields | None:
    """Return the fields of some YAML, if it is valid. A key may be repeated."""
    found = fields.load("\n".join(lines))
    return None if found.error and not found.error.cause.endswith("appears twice") else found


def _mended(line: str) -> str:
    """Return a line as Claude Code's second try has it: indented with spaces, and with an awkward value quoted."""
    field = _PLAIN_FIELD.fullmatch(line)
    if not field:
        return line.expandtabs(2)
    key, value = field.groups()
    is_quoted = value[0] in "\"'" and value[-1] == value[0]
    if is_quoted or not _SPECIAL_IN_YAML.search(value):
        return line
    return f"{key}: {json.dumps(value, ensure_ascii=False)}"


def _split_at_commas(value: str) -> list[str]:
    """Split a value at the commas that are outside braces."""
    parts = []
    depth = 0
    start = 0
    for at, character in enumerate(value):
        if character == "{":
            depth += 1
        elif character == "}":
            depth -= 1
        elif character == "," and depth == 0:
            parts.append(value[start:at])
            start = at + 1
    parts.append(value[start:])
    return [part.strip() for part in parts if part.strip()]


def scope_of(paths: tuple[str, ...]) -> tuple[str, ...]:
    """Return the .gitignore patterns that a rule's `paths` come to, or none if the rule is for every path.

    A final `/**` is dropped, so that `src/**` matches a folder named `src` at any depth.
    """
    patterns = [glob.removesuffix("/**") for glob in without_braces(paths)]
    scope = tuple(dict.fromkeys(pattern for pattern in patterns if pattern))
    return () if scope == ("**",) else scope


def without_braces(globs: tuple[str, ...]) -> tuple[str, ...]:
    """Return the globs with each `{a,b}` spelled out, as far as a limit allows."""
    done: list[str] = []
    waiting = list(reversed(globs))
    while waiting and len(done) + len(waiting) < _MOST_GLOBS:
        glob = waiting.pop()
        if braces := _INNERMOST_BRACES.search(glob):
            before, after = glob[: braces.start()], glob[braces.end() :]
            waiting += [before + choice.strip() + after for choice in reversed(braces[1].split(","))]
        else:
            done.append(glob)
    return (*done, *reversed(waiting))
