"""The questions about an entry that is to be promoted in an audit at a terminal."""

import click
import msgspec
from msgspec.structs import replace

from fusty.cli import keys
from fusty.cli.console import say
from fusty.operations import plans
from fusty.operations.aria.choices import PromoteEntry
from fusty.text.words import printable

_KINDS: dict[str, plans.PromotedKind] = {"n": "note", "a": "adr", "u": "rule", "m": "memory"}
_FOLDERS: dict[str, plans.NoteFolder] = {"a": "approaches", "g": "guides", "r": "references"}
_MEMORY_TYPES: dict[str, plans.MemoryType] = {"f": "feedback", "p": "project", "r": "reference", "u": "user"}
_OFFERS = {
    "n": "note",
    "a": "ADR",
    "u": "rule",
    "m": "memory file",
    "i": "into a note",
    "t": "title",
    "e": "edit text",
    "g": "tags",
    "l": "links",
    "j": "project",
    "f": "folder",
    "k": "memory type",
}
_NONE = "-"
_USUAL_REASON = "on the same topic"


def ask_for_promotion(entry: PromoteEntry) -> plans.Promote | plans.Merge:
    """Let the person change any detail of a promotion, until they say what the entry is to become."""
    related = [plans.Related(path, _USUAL_REASON) for path in entry.related_notes]
    action = plans.Promote("note", [entry.id], title=entry.title, tags=entry.tags, related=related)
    while True:
        say(_summary(action))
        key = keys.choose(_OFFERS)
        if key == "i":
            closest = action.related[0].path if action.related else ""
            return plans.Merge([entry.id], into=keys.ask("The note's path", closest), text=action.text)
        if key == "m":  # a memory is outside the folder, so no note links to it
            return replace(action, to="memory", related=[])
        if key in _KINDS:
            return replace(action, to=_KINDS[key])
        action = _with_detail(action, key, entry)


def _summary(action: plans.Promote) -> str:
    details = {
        "Title": action.title,
        "Tags": ", ".join(action.tags),
        "Links": ", ".join(related.path for related in action.related),
        "Project": action.project,
    }
    return "\n".join(printable(f"  {name}: {value or 'none'}") for name, value in details.items())


def _with_detail(action: plans.Promote, key: str, entry: PromoteEntry) -> plans.Promote:
    """Ask for the detail that a key stands for, and return the promotion with it."""
    match key:
        case "t":
            return replace(action, title=ask_for_title(action.title))
        case "e":
            return replace(action, text=edited(action.text or entry.text))
        case "g":
            return replace(action, tags=ask_for_tags(action.tags))
        case "l":
            return replace(action, related=_ask_for_related(action.related))
        case "j":
            return replace(action, project=_ask_for_project(action.project or entry.project))
        case "f":
            return replace(action, folder=_FOLDERS[keys.choose(_FOLDERS)])
        case _:
            return replace(action, memory_type=_MEMORY_TYPES[keys.choose(_MEMORY_TYPES)])


def ask_for_title(title: str) -> str:
    """Return the title that the person types, or this one as it is."""
    shown = printable(title)
    answer = keys.ask("Title", shown)
    return title if answer == shown else answer


def edited(text: str) -> str:
    """Return a text as the person leaves it in their editor."""
    return (click.edit(f"{text}\n", extension=".md", require_save=False) or "").strip()


def ask_for_tags(present: list[str]) -> list[str]:
    """Return the tags that the person types, parted by commas or spaces."""
    return keys.ask("Tags", ", ".join(present)).replace(",", " ").split()


def _ask_for_related(present: list[plans.Related]) -> list[plans.Related]:
    listed = printable(", ".join(related.path for related in present))
    answer = keys.ask(f"Related notes, with commas between ({_NONE} for none)", listed)
    paths = [path.strip() for path in answer.split(",") if path.strip() not in ("", _NONE)]
    return [plans.Related(path, keys.ask(f"Why {path}", _USUAL_REASON)) for path in paths]


def _ask_for_project(usual: str | None) -> str | None:
    while True:
        answer = keys.ask(f"Project ({_NONE} for none)", printable(usual or _NONE))
        if answer == _NONE:
            return None
        try:
            return str(msgspec.convert(answer, plans.TagName))
        except msgspec.ValidationError:
            say("Give the project's tag, which is one word.")
