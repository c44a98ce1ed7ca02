"""Putting lines into words. A model gets templates, numbers and well-known names, and nothing from the repository."""

import json
import tomllib
from collections.abc import Sequence
from posixpath import basename
from string import Template
from typing import Any

import msgspec
from msgspec import Struct

from fusty.checks.registry import CHECKS, Sentence, Tag, Topic, has_tag
from fusty.delivery import quoting
from fusty.delivery.lines import NudgeLine, sentence_of
from fusty.formats import FORMATS
from fusty.model import Finding
from fusty.system.files import read_if_there
from fusty.system.locations import Locations, shipped
from fusty.text.source import decode_text

_BOX_WIDTH = 59
# With the envelope that the shim adds, the output stays under 2,000 characters.
_MOST_CHARACTERS = 1850
_LONGEST_TEMPLATE = 200
_MOST_LOSSES_ADVISED = 2
_GROUP_DIGITS_FROM = 10_000


class Message(Struct, frozen=True, kw_only=True):
    """A nudge in words."""

    headline: str  # for the agent's own display, which only the person sees
    context: str  # for the model: the opening, then the box
    box: str
    texts: tuple[str, ...]  # one for each line that fitted

    def for_shim(self) -> str:
        """Return it as the shim reads it from a queued file."""
        headline = json.dumps(self.headline, ensure_ascii=False)
        context = json.dumps(self.context, ensure_ascii=False)
        return f"{headline}\n{context}\n{self.box}\n"


class _Templates(Struct, frozen=True):
    """`nudges/wording.toml` and the checks' own lines, with the person's changes."""

    opening: str
    headline: str
    more: str
    titles: dict[str, str]
    advice: dict[str, str]
    lines: dict[str, str | tuple[str, str]]  # a pair is the singular, then the plural


class Wording:
    """Words nudges. A mistake in the person's `wording.toml` is kept in `fault`, and the usual wording is used."""

    def __init__(self, locations: Locations) -> None:
        self.path = locations.config / "wording.toml"
        self.fault = ""
        templates = _usual_templates()
        self._usual_lines = templates["lines"]
        try:
            if data := read_if_there(self.path):
                templates = _overridden(templates, _with_health_for_truth(tomllib.loads(decode_text(data))))
        except (OSError, ValueError) as error:
            self.fault = str(error)
        self._templates = msgspec.convert(templates, _Templates)
        self._well_known = {name.lower() for found in FORMATS.values() for name in found.file_names().well_known}

    def text(self, line: NudgeLine) -> str:
        """Return one line in words that a model may read."""
        finding = line.first
        name = self._well_known_name(finding)
        return Template(self._template(line)).safe_substitute(
            size=line.size,
            value=_number(finding.value),
            limit=_number(finding.limit),
            id=line.id,
            unit=finding.unit or "units",
            agent=finding.agent or "an agent",
            file=name or finding.noun.capitalize() or "A file",
            line=finding.line or 1,
            place=_place(name, finding),
        )

    def text_for_person(self, line: NudgeLine) -> str:
        """Return one line in words that also name the first thing that is wrong. No model may be given them."""
        finding = line.first
        if finding.brief and not self._is_reworded(line):
            count = f" ({line.size} in all)" if line.size > 1 else ""
            return quoting.describe(finding) + count
        if finding.brief or self._leaves_file_unsaid(line):
            return f"{self.text(line)} ({quoting.describe(finding)})"
        return self.text(line)

    def _template(self, line: NudgeLine) -> str:
        template = self._templates.lines.get(line.first.wording_key or line.check) or _sentence(line).text
        if isinstance(template, str):
            return template
        singular, plural = template
        return singular if line.size == 1 else plural

    def _is_reworded(self, line: NudgeLine) -> bool:
        usual = self._usual_lines.get(line.first.wording_key or line.check)
        if usual is None:  # it is fixed
            return False
        return self._template(line) not in ([usual] if isinstance(usual, str) else usual)

    def _leaves_file_unsaid(self, line: NudgeLine) -> bool:
        """Whether the model's words only count entries, or say "A file"."""
        if has_tag(line.check, Tag.PER_ENTRY):
            return bool(line.first.path)
        return "$file" in self._template(line) and not self._well_known_name(line.first)

    def _well_known_name(self, finding: Finding) -> str:
        """Return the name of a finding's file, or "" if the repository chose it."""
        name = basename(finding.path)
        return name if name.isascii() and name.lower() in self._well_known else ""

    def message(self, lines: Sequence[NudgeLine]) -> Message:
        """Return the nudge that says these lines, or as many of the first ones as fit."""
        texts = [self.text(line) for line in lines]
        message = self._boxed(lines[0].topic, texts, self._advice(lines), first=self.text_for_person(lines[0]))
        length = len(json.dumps([message.headline, message.context], ensure_ascii=False))
        if length > _MOST_CHARACTERS and len(lines) > 1:
            return self.message(lines[:-1])
        return message

    def down(self) -> Message:
        """Return the nudge that the hook prints when the daemon is down and cannot be started."""
        text = str(self._templates.lines["down"])
        return self._boxed("down", [text], [self._templates.advice["down"]], first=text)

    def _advice(self, lines: Sequence[NudgeLine]) -> list[str]:
        """Return what to do next: about each loss, and about the worst of the other lines."""
        advice = self._templates.advice
        losses = [line for line in lines if line.is_loss][:_MOST_LOSSES_ADVISED]
        steps = [Template(advice["loss"]).safe_substitute(id=line.id) for line in losses]
        if worst := next((line for line in lines if not line.is_loss), None):
            steps += [advice[_sentence(worst).advice or worst.topic], advice["later"]]
        return [step for step in steps if step]

    def _boxed(self, title_key: str, texts: list[str], steps: list[str], *, first: str) -> Message:
        templates = self._templates
        top = f"┌─ {templates.titles[title_key]} ".ljust(_BOX_WIDTH, "─")
        rows = [f"│ {row}".rstrip() for row in (*texts, "", *filter(None, steps))]
        box = "\n".join((top, *rows, "└".ljust(_BOX_WIDTH, "─")))
        headline = Template(templates.headline).safe_substitute(first=first)
        if len(texts) > 1:
            headline += " " + Template(templates.more).safe_substitute(size=len(texts) - 1)
        return Message(headline=headline, context=f"{templates.opening}\n\n{box}", box=box, texts=tuple(texts))


def rewordable_lines(check_name: str) -> dict[str, str | list[str]]:
    """Return a check's lines as they would stand under `[lines]` in the person's `wording.toml`."""
    wording = CHECKS[check_name].wording
    return {
        key: [sentence.text, sentence.plural] if sentence.plural else sentence.text
        for key, sentence in wording.items()
        if not sentence.fixed
    }


def _usual_templates() -> dict[str, Any]:
    templates = tomllib.loads(shipped("nudges/wording.toml").read_text("utf-8"))
    for name in CHECKS:
        templates["lines"].update(rewordable_lines(name))
    return templates


def _sentence(line: NudgeLine) -> Sentence:
    sentence = sentence_of(line.first)
    assert sentence is not None  # a finding without one makes no line
    return sentence


def _place(well_known_name: str, finding: Finding) -> str:
    """Return where a finding is, as the start of a sentence."""
    line = finding.line
    if well_known_name:
        return f"{well_known_name} line {line}" if line else well_known_name
    noun = finding.noun or "a knowledge file"
    return f"Line {line} of {noun}" if line else noun.capitalize()


def _with_health_for_truth(own: dict[str, Any]) -> dict[str, Any]:
    """Let the person's title and advice for health stand for truth too, as they did when that was one topic."""
    for table in (own.get("titles"), own.get("advice")):
        if isinstance(table, dict) and Topic.HEALTH in table:
            table.setdefault(Topic.TRUTH.value, table[Topic.HEALTH])
    return own


def _number(value: int | None) -> str:
    return f"{value:,}" if value and value >= _GROUP_DIGITS_FROM else str(value)


def _overridden(usual: dict[str, Any], own: dict[str, Any], *, allow_pairs: bool = False) -> dict[str, Any]:
    """Return the usual templates with the person's own in their place. Raises ValueError for one that will not do."""
    merged = dict(usual)
    for key, value in own.items():
        if key not in usual:
            raise ValueError(f"`{key}` is not something that can be reworded")
        if not isinstance(usual[key], dict):
            _require_template(key, value, allow_pair=allow_pairs)
            merged[key] = value
        elif isinstance(value, dict):
            merged[key] = _overridden(usual[key], value, allow_pairs=key == "lines")
        else:
            raise ValueError(f"`{key}` must be a table")
    return merged


def _require_template(key: str, value: object, *, allow_pair: bool) -> None:
    texts = value if allow_pair and isinstance(value, list) and len(value) == 2 else [value]
    for text in texts:
        if not isinstance(text, str) or not text.isprintable() or len(text) > _LONGEST_TEMPLATE:
            raise ValueError(f"`{key}` must be one line of at most {_LONGEST_TEMPLATE} characters")
        if key == "opening" and "VERBATIM" not in text:
            raise ValueError("`opening` must keep the word VERBATIM")
