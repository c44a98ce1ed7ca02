"""Reading a SKILL.md strictly, to find all in it that some agent stumbles over. One reading serves every agent."""

import codecs
import json
import re
from collections.abc import Iterator
from enum import Enum

from msgspec import Struct

from fusty.agents import measuring
from fusty.agents.context import Flaw
from fusty.text import fields
from fusty.text.patterns import lazy
from fusty.text.source import decode_text

_LONGEST_NAME = 64
LONGEST_DESCRIPTION = 1024

_OPENING = lazy(r"---[ \t]*\n")
_LATE_OPENING = lazy(r"(?:\s|<!--.*?-->|#[^\n]*\n)++---[ \t]*\n(?=[\w-]+:)", re.DOTALL)
_CLOSING = lazy(r"^---[ \t]*$", re.MULTILINE)
_VALUE_WITH_COLON = lazy(r"^([\w-]+:[ \t]++)((?![\"'|>\[{]).*:(?: .*)?)$", re.MULTILINE)
_VALUE_AFTER_SYMBOL = lazy(r"^([\w-]+:[ \t]++)([\[{`*&!%@].*)$", re.MULTILINE)
# A comment that follows a full stop, or is set off by two spaces, was meant as one.
_HASH_IN_DESCRIPTION = lazy(r"^description:[ \t]++(?![\"'|>])[^\n]*?(?:[^.\s] #| #\S)", re.MULTILINE)
_PLAIN_NAME = lazy(r"[\w:.-]*")


class Fault(Enum):
    """Something about a skill that matters to at least one agent: the flaw that it counts as, and its cause."""

    LINKED = Flaw.LINKED, "the file is a symbolic link, and only a link to its folder is followed"
    UTF_16 = Flaw.INVALID_HEADER, "it is not saved as UTF-8"
    BYTE_ORDER_MARK = Flaw.BYTE_ORDER_MARK, "it starts with a byte-order mark"
    NO_HEADER = Flaw.NO_HEADER, "it has no front matter"
    HEADER_NOT_FIRST = Flaw.HEADER_NOT_FIRST, "its front matter does not start on the first line"
    HEADER_NOT_CLOSED = Flaw.HEADER_NOT_CLOSED, "its front matter is never closed with ---"
    SPACE_AFTER_FENCE = Flaw.INVALID_HEADER, "a space follows the --- of its front matter"
    BROKEN_YAML = Flaw.INVALID_HEADER, "its front matter is not valid YAML"
    UNQUOTED_COLON = Flaw.UNQUOTED_COLON, "a value in its front matter has a colon and no quotes"
    UNQUOTED_SYMBOL = Flaw.INVALID_HEADER, "a value in its front matter starts with a symbol and has no quotes"
    REPEATED_KEY = Flaw.INVALID_HEADER, "a key appears twice in its front matter"
    LIST_AS_HINT = Flaw.INVALID_HEADER, "its argument-hint is in brackets and has no quotes, so it is a list"
    MANUAL = Flaw.MANUAL, "it is kept from the model, and loads only when you call it"
    DISABLED = Flaw.MANUAL, "it is marked as disabled"
    LIST_AS_DESCRIPTION = Flaw.INVALID_HEADER, "its description is a list or a table, and not text"
    NO_DESCRIPTION = Flaw.NO_DESCRIPTION, "it has no description"
    EMPTY_DESCRIPTION = Flaw.NO_DESCRIPTION, "its description is empty"
    UNQUOTED_HASH = Flaw.UNQUOTED_HASH, "its description has no quotes, so it ends at the #"
    LONG_DESCRIPTION = Flaw.LONG_DESCRIPTION, f"its description is over {LONGEST_DESCRIPTION:,} characters"
    NO_NAME = Flaw.NO_NAME, "it has no name"
    LONG_NAME = Flaw.LONG_NAME, f"its name is over {_LONGEST_NAME} characters"
    ODD_NAME = Flaw.INVALID_HEADER, "its name has a space or a symbol in it"
    NO_BODY = Flaw.INVALID_HEADER, "nothing follows its front matter"

    def __init__(self, flaw: Flaw, cause: str) -> None:
        self.flaw = flaw
        self.cause = cause


class SkillText(Struct, frozen=True, kw_only=True):
    """What a SKILL.md says of itself."""

    characters: int
    name: str = ""
    description_length: int = 0
    faults: tuple[Fault, ...] = ()  # in the order in which a reader meets them


def read_skill(data: bytes) -> SkillText:
    """Return a skill's name, the size of its description, and its faults."""
    text = decode_text(data)
    characters = measuring.length(text)
    if not json.detect_encoding(data).startswith("utf-8"):
        return SkillText(characters=characters, faults=(Fault.UTF_16,))
    faults = [Fault.BYTE_ORDER_MARK] if data.startswith(codecs.BOM_UTF8) else []
    opening = _OPENING.match(text)
    if not opening:
        faults.append(Fault.HEADER_NOT_FIRST if _LATE_OPENING.match(text) else Fault.NO_HEADER)
        return SkillText(characters=characters, faults=tuple(faults))
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        return SkillText(characters=characters, faults=(*faults, Fault.HEADER_NOT_CLOSED))

    if opening[0] != "---\n" or closing[0] != "---":
        faults.append(Fault.SPACE_AFTER_FENCE)
    header = text[opening.end() : closing.start()]
    values, yaml_fault = _values_of(header)
    if yaml_fault:
        faults.append(yaml_fault)
    faults += _faults_in(values, header)
    if not text[closing.end() :].strip():
        faults.append(Fault.NO_BODY)
    return SkillText(
        characters=characters,
        name=values.text("name"),
        description_length=measuring.length(values.text("description")),
        faults=tuple(faults),
    )


def _values_of(header: str) -> tuple[fields.Fields, Fault | None]:
    """Return a header's values, and the least repair that they needed. Agents differ in which repairs they try."""
    try:
        values = fields.load(header)
        if not values.error:
            return values, None
        if values.error.cause.endswith("appears twice"):
            return values, Fault.REPEATED_KEY
        repaired = header
        for unquoted, fault in (_VALUE_WITH_COLON, Fault.UNQUOTED_COLON), (_VALUE_AFTER_SYMBOL, Fault.UNQUOTED_SYMBOL):
            repaired = unquoted.sub(_with_quotes, repaired)
            repaired_values = fields.load(repaired)
            if not repaired_values.error:
                return repaired_values, fault
    except fields.TooLargeError:
        return fields.load_by_line(header, 1), None
    return values, Fault.BROKEN_YAML


def _with_quotes(line: re.Match[str]) -> str:
    key, value = line.groups()
    return key + json.dumps(value, ensure_ascii=False)


def _faults_in(values: fields.Fields, header: str) -> Iterator[Fault]:
    if isinstance(values.values.get("argument_hint"), list):
        yield Fault.LIST_AS_HINT
    if values.word("disable_model_invocation") == "true":
        yield Fault.MANUAL
    if values.word("disabled") == "true":
        yield Fault.DISABLED
    if fault := _fault_of_description(values.values.get("description"), header):
        yield fault
    name = values.text("name")
    if not name:
        yield Fault.NO_NAME
    if len(name) > _LONGEST_NAME:
        yield Fault.LONG_NAME
    if not _PLAIN_NAME.fullmatch(name):
        yield Fault.ODD_NAME


def _fault_of_description(description: object, header: str) -> Fault | None:
    if description is None:
        return Fault.NO_DESCRIPTION
    if not isinstance(description, str):
        return Fault.LIST_AS_DESCRIPTION
    if not description.strip():
        return Fault.EMPTY_DESCRIPTION
    if len(description.strip()) > LONGEST_DESCRIPTION:
        return Fault.LONG_DESCRIPTION
    if " #" not in description and _HASH_IN_DESCRIPTION.search(header):
        return Fault.UNQUOTED_HASH
    return None
