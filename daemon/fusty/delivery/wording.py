"""Putting lines into words: templates, numbers and fixed file names, and nothing from the repository."""

import json
import tomllib
from collections.abc import Sequence
from posixpath import basename
from string import Template
from typing import Any

from msgspec import Struct

from fusty.checks import SIZE_CHECKS
from fusty.delivery.lines import NudgeLine
from fusty.formats import codemap, ctx, log, playbook
from fusty.formats.agent import layout
from fusty.system.files import read_if_there
from fusty.system.locations import Locations, shipped
from fusty.text.source import decode_text

_WIDTH = 59
# With the envelope that the shim adds, the output stays under 2,000 characters.
_MOST_CHARACTERS = 1850
_FIXED_LINES = {
    "too-many-entries": "$file has $value entries (recommended: ≤$limit).",
    "too-many-lines": "$file has $value lines (recommended: ≤$limit).",
}
_FIXED_NAMES = frozenset(
    name.lower()
    for name in (
        *(*ctx.MARKERS, "CONVENTIONS.md", *log.NAMES, *codemap.NAMES, playbook.FILE),
        *(*layout.INSTRUCTION_NAMES, layout.MEMORY_INDEX),
    )
)
_AUDIT = ("audit-", "stale-ideas", "pending-captures")


class Message(Struct, frozen=True):
    headline: str
    context: str
    box: str
    texts: tuple[str, ...]  # one for each line that fitted

    def for_shim(self) -> str:
        escaped = (json.dumps(text, ensure_ascii=False) for text in (self.headline, self.context))
        return "\n".join((*escaped, self.box)) + "\n"


class Wording:
    def __init__(self, locations: Locations) -> None:
        self.path = locations.config / "wording.toml"
        self.fault = ""
        self._templates: dict[str, Any] = tomllib.loads(shipped("nudges/wording.toml").read_text("utf-8"))
        try:
            if data := read_if_there(self.path):
                self._templates = _overridden(self._templates, tomllib.loads(decode_text(data)))
        except (OSError, ValueError) as error:
            self.fault = str(error)

    def text(self, line: NudgeLine) -> str:
        finding = line.first
        phrase = finding.wording_key or line.check
        template = _FIXED_LINES.get(phrase) or self._templates["lines"][phrase]
        name = basename(finding.path)
        return Template(template if isinstance(template, str) else template[line.size != 1]).safe_substitute(
            size=line.size,
            value=_number(finding.value),
            limit=_number(finding.limit),
            id=line.id,
            file=name if name.isascii() and name.lower() in _FIXED_NAMES else "A file",
        )

    def message(self, lines: Sequence[NudgeLine]) -> Message:
        advice, topic = self._templates["advice"], _topic(lines[0])
        steps = [Template(advice["loss"]).safe_substitute(id=line.id) for line in lines if line.is_loss][:2]
        if others := [line for line in lines if not line.is_loss]:
            own = others[0].first.wording_key == "settings"
            steps += [advice["settings" if own else _topic(others[0])], advice["later"]]
        message = self._boxed(topic, [self.text(line) for line in lines], steps)
        length = len(json.dumps([message.headline, message.context], ensure_ascii=False))
        return self.message(lines[:-1]) if len(lines) > 1 and length > _MOST_CHARACTERS else message

    def down(self) -> Message:
        return self._boxed("down", [self._templates["lines"]["down"]], [self._templates["advice"]["down"]])

    def _boxed(self, topic: str, texts: list[str], steps: list[str]) -> Message:
        templates = self._templates
        top = f"┌─ {templates['titles'][topic]} ".ljust(_WIDTH, "─")
        rows = (f"│ {row}".rstrip() for row in (*texts, "", *filter(None, steps)))
        box = "\n".join((top, *rows, "└".ljust(_WIDTH, "─")))
        headline = Template(templates["headline"]).safe_substitute(first=texts[0])
        if texts[1:]:
            headline += " " + Template(templates["more"]).safe_substitute(size=len(texts) - 1)
        return Message(headline, f"{templates['opening']}\n\n{box}", box, tuple(texts))


def _number(value: int | None) -> str:
    return f"{value:,}" if value and value >= 10_000 else str(value)


def _topic(line: NudgeLine) -> str:
    if line.is_loss:
        return "loss"
    if line.check in (*SIZE_CHECKS, "finished-tasks"):
        return "growth"
    return "audit" if line.check.startswith(_AUDIT) else "health"


def _overridden(defaults: dict[str, Any], own: dict[str, Any], *, pairs: bool = False) -> dict[str, Any]:
    merged = dict(defaults)
    for key, value in own.items():
        if key not in defaults:
            raise ValueError(f"`{key}` is not something that can be reworded")
        if isinstance(defaults[key], dict):
            if not isinstance(value, dict):
                raise ValueError(f"`{key}` must be a table")
            merged[key] = _overridden(defaults[key], value, pairs=key == "lines")
            continue
        texts = value if pairs and isinstance(value, list) and len(value) == 2 else [value]
        if not all(isinstance(text, str) and text.isprintable() and len(text) <= 200 for text in texts):
            raise ValueError(f"`{key}` must be one line of at most 200 characters")
        if key == "opening" and "VERBATIM" not in value:
            raise ValueError("`opening` must keep the word VERBATIM")
        merged[key] = value
    return merged
