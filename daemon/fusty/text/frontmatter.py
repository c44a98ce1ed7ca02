"""YAML front matter and settings, read as text: `no`, `0010` and `2026-02-30` all stay strings."""

import re
from functools import lru_cache
from typing import Any

from msgspec import Struct

from fusty.text.patterns import lazy
from fusty.text.source import Source

MAX_BYTES = 64 * 1024
_MAX_VALUES = 20_000
_MAX_DEPTH = 30

_OPENING = lazy(r"(?:[ \t]*\n)*+---[ \t]*\n")
_CLOSING = lazy(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_GLUED = lazy(r"[^-\s|]---[ \t]*$", re.MULTILINE)
_STARTS_WITH_KEY = lazy(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:\{|[\"']?\w[\w .\-]{0,80}[\"']?:(?:\s|$)|---[ \t]*\n|$)")
_KEY_LINE = lazy(r"([A-Za-z_][\w \-]{0,80}):[ \t]*(.*)")


class TooLargeError(ValueError):
    """Past a stated limit, so not parsed at all."""


class Fields(Struct):
    """Top-level keys in lower case with underscores, and the line on which each stands."""

    values: dict[str, Any] = {}
    lines: dict[str, int] = {}
    error: tuple[int, str] | None = None  # when set, the values are a line-by-line best effort

    def text(self, key: str) -> str:
        value = self.values.get(key, "")
        return value.strip() if type(value) is str else ", ".join(strings(value))

    def word(self, key: str) -> str:
        return canonical(self.text(key))

    def many(self, key: str) -> tuple[str, ...]:
        """A list, whether it was written as one or as a single string."""
        value = self.values.get(key)
        if not value:
            return ()
        parts = split_list(value) if type(value) is str else strings(value)
        return tuple(dict.fromkeys(parts))


class FrontMatter(Struct):
    fields: Fields
    body: str
    body_line: int = 1
    opening: int = 0  # the lines of the two fences; 0 where there is none
    closing: int = 0


@lru_cache(maxsize=512)
def canonical(word: str) -> str:
    return word.strip().lower().replace(" ", "_").replace("-", "_")


def strings(value: object) -> list[str]:
    if isinstance(value, str):
        return [value.strip()] if value.strip() else []
    return [text for item in value for text in strings(item)] if isinstance(value, list) else []


def split_list(text: str) -> list[str]:
    text = text.strip()
    if text.startswith("[") and text.endswith("]") and not text.startswith("[["):
        text = text[1:-1]
    return [part for raw in re.split(r"[,;]", text) if (part := unquote(raw))]


def unquote(text: str) -> str:
    """A value without its quotes or its trailing comment."""
    text = text.strip()
    if match := re.fullmatch(r"""(["'])(.*)\1(?:\s+#.*)?""", text):
        return match[2]
    return re.split(r"(?:^|\s)#(?:\s|$)", text)[0].strip()


def split(text: str) -> FrontMatter:
    """Only a fence that opens the file starts front matter, and only a whole line closes it."""
    opening = _OPENING.match(text)
    if not opening or not _STARTS_WITH_KEY.match(text, start := opening.end()):
        return FrontMatter(Fields(), text)
    first = text.count("\n", 0, start) + 1
    closing = _CLOSING.search(text, start)
    block = text[start : closing.start() if closing else start + MAX_BYTES // 4]
    fields = load(block, first) if closing else _by_line(block.partition("\n\n")[0], first)
    if not closing or fields.error:
        if glued := _GLUED.search(block):
            line = first + block.count("\n", 0, glued.start())
            fields = _by_line(block[: glued.start() + 1], first)
            fields.error = (line, "the closing --- of the front matter is not on a line of its own")
            return FrontMatter(fields, text[start + glued.end() + 1 :], line + 1, first - 1)
        if not closing:
            if fields.values:
                fields.error = (first - 1, "the front matter is never closed with ---")
            return FrontMatter(fields, text, 1, first - 1 if fields.values else 0)
    last = first + block.count("\n")
    return FrontMatter(fields, text[closing.end() + 1 :], last + 1, first - 1, last)


def body_line(text: str) -> int:
    """Where the body starts, found without parsing any YAML."""
    opening = _OPENING.match(text)
    closing = opening and _STARTS_WITH_KEY.match(text, opening.end()) and _CLOSING.search(text, opening.end())
    return text.count("\n", 0, closing.end()) + 2 if closing else 1


def load(text: str, first_line: int = 1) -> Fields:
    import yaml

    if len(text) > MAX_BYTES // 4 and len(text.encode()) > MAX_BYTES:
        raise TooLargeError("its YAML is over 64 KiB")
    try:
        # libyaml takes quadratic time over unclosed brackets, so those never reach it.
        if len(text) > 1000 and _bracket_depth(text) > 200:
            raise RecursionError
        node: Any = yaml.compose(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        if node is None:
            return Fields()
        if node.id == "mapping":
            return _fields(node, text, first_line)
        error = (first_line, "the YAML is not a list of `key: value` lines")
    except RecursionError:
        error = (first_line, "the YAML nests too deeply or its aliases expand too far")
    except yaml.YAMLError as problem:
        mark = getattr(problem, "problem_mark", None)
        if mark is not None and mark.index >= len(text.rstrip()):
            mark = getattr(problem, "context_mark", None) or mark  # where the unclosed thing began
        cause = getattr(problem, "problem", None) or getattr(problem, "reason", "it cannot be parsed")
        error = (first_line + (mark.line if mark else 0), f"the YAML is not valid ({cause})")
    fields = _by_line(text, first_line)
    fields.error = error
    return fields


def _bracket_depth(text: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[\[\]{}]", text):
        depth = depth + 1 if bracket in "[{" else max(depth - 1, 0)
        deepest = max(deepest, depth)
    return deepest


def _fields(node: Any, text: str, first_line: int) -> Fields:
    fields, budget, spelt = Fields(), [_MAX_VALUES], set()
    for key_node, value_node in node.value:
        if type(key_node.value) is not str:
            continue
        key, line = canonical(key_node.value), first_line + key_node.start_mark.line
        if key_node.value in spelt and not fields.error:
            fields.error = (line, f"the key `{key}` appears twice")
        spelt.add(key_node.value)
        value = value_node.value
        if type(value) is not str:
            value = _value(value_node, budget, 0)
        elif not value_node.style:
            if value in ("null", "~", "Null", "NULL"):
                value = ""
            elif key == "title" and (rest := re.match(r" #\S.*", text[value_node.end_mark.index :])):
                value += rest[0]  # "use PR #12" was not meant as a comment
        fields.values[key], fields.lines[key] = value, line
    return fields


def _value(node: Any, budget: list[int], depth: int) -> Any:
    budget[0] -= 1
    if budget[0] < 0 or depth > _MAX_DEPTH:
        raise RecursionError
    if type(node.value) is str:
        return node.value
    if node.id == "sequence":
        return [_value(item, budget, depth + 1) for item in node.value]
    return {
        canonical(key.value): _value(value, budget, depth + 1) for key, value in node.value if type(key.value) is str
    }


def _by_line(text: str, first_line: int) -> Fields:
    """What tools that only match `key: value` lines would see."""
    fields, key = Fields(), ""
    for number, line in enumerate(text.split("\n"), first_line):
        if match := _KEY_LINE.match(line):
            key = canonical(match[1])
            fields.values[key], fields.lines[key] = unquote(match[2]), number
        elif key and line.lstrip().startswith("- "):
            if not fields.values[key]:
                fields.values[key] = []
            if isinstance(fields.values[key], list):
                fields.values[key].append(unquote(line.lstrip()[2:]))
    return fields


def scalar(value: str) -> str:
    """The value as YAML that any reader takes for that same string or date."""
    import json

    if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return value
    simple = re.fullmatch(r"[^\W\d][\w ./()@+-]*(?<! )", value)
    reserved = value.lower() in ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
    return value if simple and not reserved else json.dumps(value, ensure_ascii=False)


def set_field(source: Source, key: str, value: str | None) -> Source:
    """Set one key to a piece of YAML, or remove it, changing no other line."""
    front = split(source.text)
    if not front.opening:
        return source if value is None else source.insert(1, f"---\n{key}: {value}\n---\n")
    if not front.closing:
        raise ValueError("its front matter is not closed by a --- line")
    first = front.fields.lines.get(canonical(key))
    if first is None:
        return source if value is None else source.insert(front.closing, f"{key}: {value}\n")
    last = first
    while last + 1 < front.closing and re.match(r"[ \t]+[^\s#]|- ", source.lines[last]):
        last += 1
    if value is None:
        return source.splice(first, last)
    line = source.lines[first - 1]
    content = line.rstrip("\r\n")
    comment = re.search(r"[ \t]+#\s[^\"']*$", content)
    rewritten = f"{content.partition(':')[0]}: {value}{comment[0] if comment else ''}{line[len(content) :]}"
    return source.splice(first, last, [rewritten])


def without(source: Source, *keys: str) -> Source:
    """Remove keys, and the fences too if that leaves nothing between them."""
    before = source
    for key in keys:
        source = set_field(source, key, None)
    front = split(source.text)
    emptied = source != before and front.closing == front.opening + 1
    return source.splice(front.opening, front.closing) if emptied else source
