"""The plan that `apply` takes. These classes are its JSON Schema, and their docstrings its descriptions."""

import json
import re
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from fusty.errors import UsageError
from fusty.text.source import decode_text

Name = Annotated[str, Meta(min_length=1, max_length=1000, pattern=r"^[^\x00\r\n]+$")]
OneLine = Annotated[str, Meta(max_length=1000, pattern=r"^[^\x00\r\n]*$")]
TagName = Annotated[str, Meta(pattern=r"^\w[\w.-]{0,60}$")]
Names = Annotated[list[Name], Meta(min_length=1)]
Backlog = Literal["insights", "decisions", "extraction", "rules"]
WaitingPlace = Backlog | Literal["ideas"]
PromotedKind = Literal["note", "adr", "rule", "memory"]
NoteFolder = Literal["approaches", "guides", "references"]
RulePlace = Literal["instructions", "user-instructions"]
MemoryType = Literal["feedback", "project", "reference", "user"]
BundleDestination = Literal["tracker", "roadmap", "todo", "adr", "backlog"]
Destination = Literal[BundleDestination, "rule"]  # of an idea


def _hyphenated(class_name: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"-\1", class_name).lower()


class Strict(Struct, frozen=True, forbid_unknown_fields=True):
    """A part of a plan, in which a misspelt key is an error."""


class Action(Strict, frozen=True, tag_field="action", tag=_hyphenated):
    """One item of a plan. Its class's name gives its `action`: `LedgerClear` is "ledger-clear"."""

    def name_in_plan(self) -> str:
        """Return its `action`."""
        return _hyphenated(type(self).__name__)


class Consolidate(Action, frozen=True):
    """Replace a proposed `group`, or 2 to 8 `entries` of one file or memory folder, with one. Those need a `title`.

    `text` is its body; without it fusty's draft is used. `description` is a memory's line in its index.
    """

    entries: Annotated[list[Name], Meta(max_length=8)] = []
    title: OneLine = ""
    text: str = ""
    group: OneLine = ""
    description: OneLine = ""


class Split(Action, frozen=True):
    """Move entries, or exact lines (FILE:FIRST-LAST), of one file to a side file, and leave a pointer.

    `when` ends the pointer's "Read this when ...". `to` is the side file's path in the root. `paths` makes it a
    path-scoped rule.
    """

    entries: Names
    title: Name
    paths: list[Name] = []
    when: OneLine = ""
    to: OneLine = ""


class Archive(Action, frozen=True):
    """Archive one entry in its format's own way."""

    id: Name
    superseded_by: OneLine = ""


class Verify(Action, frozen=True):
    """Stamp today's date on an entry, or renew a lesson."""

    id: Name


class Fix(Action, frozen=True):
    """Mend a finding with one of the `fixes` that it lists. `name` picks one, where it has several."""

    id: Name
    name: OneLine = ""


class Edit(Action, frozen=True):
    """Replace `old`, which must stand exactly once in the knowledge file at `path`, with `new`."""

    path: Name
    old: Annotated[str, Meta(min_length=1)]
    new: Annotated[str, Meta(pattern=r"^[^\x00]*$")]


# A note to link a promoted one to, and the reason.
class Related(Strict, frozen=True):
    path: Name
    why: Name


class Promote(Action, frozen=True):
    """Make memories a rule in the `instructions` or `user-instructions`, and archive them. `text` is the rule.

    `entries` may give a finding of a repeated lesson, for all its memories, and `title` the rule's section. The other
    places are ARIA's, for backlog entries or memories, which go in verbatim if there is no `text`.
    """

    to: PromotedKind | RulePlace
    entries: list[Name] = []
    title: OneLine = ""
    text: str = ""
    tags: list[TagName] = []
    folder: NoteFolder = "approaches"
    project: TagName | None = None
    memory_type: MemoryType | None = None  # by default the entry's own, or else feedback
    related: list[Related] = []

    @property
    def is_to_instructions(self) -> bool:
        """Whether it makes a rule that agents load, which takes no audit."""
        return self.to in get_args(RulePlace)


class Merge(Action, frozen=True):
    """Add backlog entries to a note that exists."""

    entries: Names
    into: Name
    text: str = ""


class Reject(Action, frozen=True):
    """Archive a backlog entry or an idea, with the reason."""

    id: Name
    reason: Name


class Defer(Action, frozen=True):
    """Leave it for the next audit. It still counts."""

    id: Name


class Reclassify(Action, frozen=True):
    """Move an idea to a backlog, or a backlog entry to another backlog or to the ideas."""

    id: Name
    to: WaitingPlace


class Route(Action, frozen=True):
    """Accept an idea and send it to one of its destinations. `text` replaces its body there."""

    id: Name
    to: Destination
    text: str = ""


class Bundle(Action, frozen=True):
    """Accept a cluster of ideas as one."""

    entries: Annotated[list[Name], Meta(min_length=2)]
    title: Name
    to: BundleDestination
    text: str = ""


# Something learnt from a capture or a clipping, and where to file it.
class Mined(Strict, frozen=True):
    to: WaitingPlace
    title: Name
    text: Annotated[str, Meta(min_length=1)]


class Graduate(Action, frozen=True):
    """Move a clipping to references/sources/. For an image, `text` is its transcription."""

    path: Name
    tags: list[TagName] = []
    text: str = ""
    mined: list[Mined] = []


class LedgerClear(Action, frozen=True):
    """Remove a capture and note it in REMOVED.md. A subagent's must be `approved` or `rejected`, after reading it."""

    path: Name
    disposition: Literal["clear", "approved", "rejected"] = "clear"
    reason: OneLine = ""
    mined: list[Mined] = []


class StubAndReference(Action, frozen=True):
    """Promote a cross-project candidate to approaches/. By default its sources are archived and become stubs."""

    id: Name
    title: OneLine = ""
    text: str = ""
    sources: Literal["stub", "remove", "keep"] = "stub"


class Decline(Action, frozen=True):
    """Do not offer this cross-project candidate again, unless its files change."""

    id: Name


class Tags(Action, frozen=True):
    """Add tags to one note or remove them, rename tags in every note, or make tags known."""

    path: OneLine = ""
    add: list[TagName] = []
    remove: list[Name] = []
    rename: dict[str, TagName] = {}
    known: list[TagName] = []


class Link(Action, frozen=True):
    """Link two notes to each other under `## Related`."""

    notes: Annotated[list[Name], Meta(min_length=2, max_length=2)]
    why: Name


class MigrateIdeas(Action, frozen=True):
    """Give each idea in the old intake/ideas-backlog.md a file of its own."""


# The actions that apply to any root, and those that only an audit takes.
General = Consolidate | Split | Archive | Verify | Fix | Edit
Disposition = (
    Promote
    | Merge
    | Reject
    | Defer
    | Reclassify
    | Route
    | Bundle
    | Graduate
    | LedgerClear
    | StubAndReference
    | Decline
    | Tags
    | Link
    | MigrateIdeas
)


class PlanFile(Strict, frozen=True):
    """A plan for `fusty apply`. `files` gives the digests from the worksheet, so that an outdated plan is refused."""

    items: list[General | Disposition]
    version: Literal[1] = 1
    root: OneLine = ""
    files: dict[str, str] = {}
    audit: bool = False  # it came from the worksheet, so applying it finishes the audit
    themes: OneLine = ""
    notes: OneLine = ""
    schema: str = msgspec.field(default="", name="$schema")


ACTIONS: dict[str, type[Action]] = {_hyphenated(kind.__name__): kind for kind in get_args(General | Disposition)}


def schema(part: type[Strict] = PlanFile) -> dict[str, Any]:
    """Return the JSON Schema of a plan, or of one of its actions."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(part)}


def texts_in(plan: PlanFile) -> list[str]:
    """Return what the plan's items give as text, such as a title or the body of a merged entry."""
    values = (value for action in plan.items for value in msgspec.structs.astuple(action))
    return [value for value in values if isinstance(value, str)]


def parse(data: bytes, source: str) -> PlanFile:
    """Return the plan that these bytes hold. `source` is what errors call it."""
    remedy = "Nothing was changed. `fusty apply --schema` prints what a plan may hold."
    try:
        value = json.loads(decode_text(data))
        json.dumps(value, ensure_ascii=False).encode()  # half a surrogate pair could not be written
        return msgspec.convert(value, PlanFile)
    except msgspec.ValidationError as error:
        raise UsageError(_with_place_first(error), remedy, path=source) from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"not valid JSON ({error})", remedy, path=source) from None


def _with_place_first(error: msgspec.ValidationError) -> str:
    """Return the error's message as "item 3, title: cause", with the items counted from 1."""
    cause, _, json_path = str(error).partition(" - at `$.")
    place = re.sub(r"^items\[(\d+)\]\.?", lambda match: f"item {int(match[1]) + 1}, ", json_path)
    place = place.rstrip("`, ")
    return f"{place}: {cause}" if place else cause
