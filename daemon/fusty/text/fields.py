"""The keys of a piece of YAML, read as text: `no`, `0010` and `2026-02-30` all stay strings."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Struct

from fusty.text.patterns import lazy

MAX_BYTES = 64 * 1024
SAFE_LENGTH = MAX_BYTES // 4  # so many characters are within the limit, whichever they are
_MAX_VALUES = 20_000
_MAX_DEPTH = 30
_MAX_OPEN_BRACKETS = 200
_QUICK_LENGTH = 1000  # no brackets can make so short a text slow to parse
_NULLS = ("null", "~", "Null", "NULL")

_KEY_LINE = lazy(r"([A-Za-z_][\w \-]{0,80}):[ \t]*(.*)")


class TooLargeError(ValueError):
    """The YAML is past a stated limit, so it was not parsed at all."""


class Fault(NamedTuple):
    """What is wrong with a piece of YAML, and on which line of its file."""

    line: int
    cause: str


class Fields(Struct):
    """Top-level keys in lower case with underscores, and the line on which each stands."""

    values: dict[str, Any] = {}
    lines: dict[str, int] = {}
    error: Fault | None = None  # when set, the values are a best effort

    def text(self, key: str) -> str:
        """Return a value as one string: empty if it is absent, and joined by commas if it is a list."""
        value = self.values.get(key, "")
        return value.strip() if type(value) is str else ", ".join(strings(value))

    def word(self, key: str) -> str:
        """Return a value in lower case with underscores, for comparing with known words."""
        return canonical(self.text(key))

    def list_of(self, key: str) -> tuple[str, ...]:
        """Return a list without repeats, whether it was written as one or as a single string."""
        value = self.values.get(key)
        if not value:
            return ()
        parts = split_list(value) if type(value) is str else strings(value)
        return tuple(dict.fromkeys(parts))


@lru_cache(maxsize=512)
def canonical(word: str) -> str:
    """Return one spelling for `Review by`, `review-by` and `review_by`."""
    return word.strip().lower().replace(" ", "_").replace("-", "_")


def strings(value: object) -> list[str]:
    """Return the strings that are not blank in a value, through lists of any depth."""
    if isinstance(value, str):
        text = value.strip()
        return [text] if text else []
    found = []
    if isinstance(value, list):
        for item in value:
            found += strings(item)
    return found


def split_list(text: str) -> list[str]:
    """Return the items of `a, b; c` or `[a, b]`. A `[[wikilink]]` keeps its brackets."""
    text = text.strip()
    if text.startswith("[") and text.endswith("]") and not text.startswith("[["):
        text = text[1:-1]
    items = map(unquote, re.split(r"[,;]", text))
    return [item for item in items if item]


def unquote(text: str) -> str:
    """Return a value without its quotes or its trailing comment."""
    text = text.strip()
    if quoted := re.fullmatch(r"""(["'])(.*)\1(?:\s+#.*)?""", text):
        return quoted[2]
    return re.split(r"(?:^|\s)#(?:\s|$)", text)[0].strip()


def load(text: str, first_line: int = 1) -> Fields:
    """Return the fields of YAML that starts on `first_line` of its file. What is not valid is read line by line."""
    import yaml

    if len(text) > SAFE_LENGTH and len(text.encode()) > MAX_BYTES:
        raise TooLargeError("its YAML is over 64 KiB")
    try:
        # libyaml takes quadratic time over unclosed brackets, so those never reach it.
        if len(text) > _QUICK_LENGTH and _bracket_depth(text) > _MAX_OPEN_BRACKETS:
            raise RecursionError
        node: Any = yaml.compose(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        if node is None:
            return Fields()
        if node.id == "mapping":
            return _fields_of(node, text, first_line)
        fault = Fault(first_line, "the YAML is not a list of `key: value` lines")
    except RecursionError:
        fault = Fault(first_line, "the YAML nests too deeply or its aliases expand too far")
    except yaml.YAMLError as error:
        fault = _fault_of(error, text, first_line)
    fields = load_by_line(text, first_line)
    fields.error = fault
    return fields


def load_by_line(text: str, first_line: int) -> Fields:
    """Return what tools that only match `key: value` and `- item` lines would see."""
    fields = Fields()
    key = ""
    for number, line in enumerate(text.split("\n"), first_line):
        if match := _KEY_LINE.match(line):
            key = canonical(match[1])
            fields.values[key] = unquote(match[2])
            fields.lines[key] = number
        elif key and line.lstrip().startswith("- "):
            if not fields.values[key]:
                fields.values[key] = []
            if isinstance(fields.values[key], list):
                fields.values[key].append(unquote(line.lstrip().removeprefix("- ")))
    return fields


def _bracket_depth(text: str) -> int:
    """Return the most brackets that are open at once."""
    depth = deepest = 0
    for bracket in re.findall(r"[\[\]{}]", text):
        depth = depth + 1 if bracket in "[{" else max(depth - 1, 0)
        deepest = max(deepest, depth)
    return deepest


def _fault_of(error: Exception, text: str, first_line: int) -> Fault:
    """Return the parser's complaint, at the line that the person has to change."""
    mark = getattr(error, "problem_mark", None)
    if mark is not None and mark.index >= len(text.rstrip()):
        mark = getattr(error, "context_mark", None) or mark  # where the unclosed thing began
    line = first_line + mark.line if mark else first_line
    cause = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be parsed")
    return Fault(line, f"the YAML is not valid ({cause})")


def _fields_of(mapping: Any, text: str, first_line: int) -> Fields:
    """Return the fields of the parser's top node."""
    fields = Fields()
    converter = _NodeConverter()
    written_keys = set()
    for key_node, value_node in mapping.value:
        written = key_node.value
        if type(written) is not str:
            continue
        key = canonical(written)
        line = first_line + key_node.start_mark.line
        if written in written_keys and not fields.error:
            fields.error = Fault(line, f"the key `{key}` appears twice")
        written_keys.add(written)

        value = value_node.value
        if type(value) is not str:
            value = converter.value_of(value_node, depth=0)
        elif not value_node.style:  # it is not quoted
            if value in _NULLS:
                value = ""
            elif key == "title" and (rest := re.match(r" #\S.*", text[value_node.end_mark.index :])):
                value += rest[0]  # "use PR #12" was not meant as a comment
        fields.values[key] = value
        fields.lines[key] = line
    return fields


class _NodeConverter(Struct):
    """Turns nodes into strings, lists and dicts, up to a limit, since a few aliases can expand to billions."""

    values_left: int = _MAX_VALUES

    def value_of(self, node: Any, depth: int) -> Any:
        """Return a node's value. Raise RecursionError past the limits."""
        self.values_left -= 1
        if self.values_left < 0 or depth > _MAX_DEPTH:
            raise RecursionError
        if type(node.value) is str:
            return node.value
        if node.id == "sequence":
            return [self.value_of(item, depth + 1) for item in node.value]
        mapping = {}
        for key_node, value_node in node.value:
            if type(key_node.value) is str:
                mapping[canonical(key_node.value)] = self.value_of(value_node, depth + 1)
        return mapping
