"""The questions of an audit at a terminal, which `fusty review` offers for an ARIA folder."""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar

import click
from msgspec import Struct

from fusty.cli import keys
from fusty.cli.approval import Approval
from fusty.cli.aria_promotion import ask_for_promotion, ask_for_tags, ask_for_title, edited
from fusty.cli.console import say
from fusty.errors import FustyError
from fusty.operations import plans
from fusty.operations.aria import choices
from fusty.operations.aria.choices import Choice
from fusty.operations.aria.guided_audit import DECIDED_SECTIONS, GuidedAudit, can_defer_unseen
from fusty.operations.audit.items import Item, SectionKey
from fusty.text.words import printable

Place = TypeVar("Place", bound=str)

_MOST_LINES_SHOWN = 25
_MOST_ITEMS_MENTIONED = 10
_DEFER = "n"
_DEFER_THE_REST = "N"


class _Offer(Struct, frozen=True):
    """How a choice is put to the person."""

    key: str
    label: str


_OFFERS: dict[type[Choice], _Offer] = {
    choices.PromoteEntry: _Offer("p", "promote"),
    choices.ReclassifyEntry: _Offer("c", "reclassify"),
    choices.RejectEntry: _Offer("r", "reject"),
    choices.AcceptIdea: _Offer("a", "accept"),
    choices.GraduateClipping: _Offer("g", "graduate"),
    choices.ReadCapture: _Offer("v", "read its digest"),
    choices.LinkNotes: _Offer("l", "link them"),
    choices.TagNote: _Offer("t", "tag it"),
    plans.LedgerClear: _Offer("c", "clear unread"),
    plans.MigrateIdeas: _Offer("m", "migrate"),
    choices.PromotePattern: _Offer("p", "promote"),
    plans.Decline: _Offer("r", "decline"),
}
_FATES_OF_SOURCES: dict[str, Literal["stub", "remove", "keep"]] = {"s": "stub", "r": "remove", "k": "keep"}
_WAITING_PLACES: dict[str, plans.WaitingPlace] = {
    "i": "insights",
    "d": "decisions",
    "e": "extraction",
    "u": "rules",
    "a": "ideas",
}
_BUNDLE_DESTINATIONS: dict[str, plans.BundleDestination] = {
    "t": "tracker",
    "o": "roadmap",
    "l": "todo",
    "a": "adr",
    "b": "backlog",
}
_DESTINATIONS: dict[str, plans.Destination] = {**_BUNDLE_DESTINATIONS, "u": "rule"}


def run_audit(approval: Approval, root: Path) -> None:
    """Take the person through the whole audit of a folder."""
    audit = GuidedAudit(approval.changer, root, approval.carry_out)
    for section in audit.sections.values():
        say(f"{section.count:>4}  {section.title}")
    for key in DECIDED_SECTIONS:
        _go_through(audit, key)
    for section in audit.sections_to_mention():
        summaries = [f"  {item.summary}" for item in section.items[:_MOST_ITEMS_MENTIONED]]
        say("\n".join([f"\n{section.title}:", *summaries]))
    audit.finish()


def _go_through(audit: GuidedAudit, section: SectionKey) -> None:
    """Ask about each item of a section until none is left."""
    deferring_the_rest = False
    while left := audit.items_left(section):
        item = left[0]
        by_key = {_offer(choice).key: choice for choice in audit.choices(section, item)}
        if not by_key or (deferring_the_rest and can_defer_unseen(item)):
            key = _DEFER
        else:
            _show(audit, item, heading=f"{audit.sections[section].title}, {len(left)} left")
            key = _choose(by_key, is_last=len(left) == 1)
        if key == _DEFER_THE_REST:
            deferring_the_rest = True
        action = _ask_for_action(audit, by_key[key]) if key in by_key else None
        with _going_on_after_errors(audit):
            if action is None:
                audit.defer(section, item)
            else:
                audit.decide(section, item, action)


@contextmanager
def _going_on_after_errors(audit: GuidedAudit) -> Iterator[None]:
    """Print an error and read the folder again, since a file that has changed meanwhile is the usual cause."""
    try:
        yield
    except FustyError as error:
        say(f"fusty: {error}")
        audit.rescan()


def _show(audit: GuidedAudit, item: Item, heading: str) -> None:
    click.secho("\n" + printable(f"{heading}: {item.summary}"), bold=True, err=True)
    lines = item.text.split("\n")[:_MOST_LINES_SHOWN] + audit.hints(item)
    say("\n".join(line for line in lines if line))


def _offer(choice: Choice) -> _Offer:
    match choice:
        case plans.Merge():
            return _Offer("m", f"merge into {printable(choice.into)}")
        case plans.Tags():
            return _Offer("y", "respell" if choice.rename else "make it known")
        case _:
            return _OFFERS[type(choice)]


def _choose(by_key: Mapping[str, Choice], *, is_last: bool) -> str:
    """Offer the choices and deferring, and return the key that is pressed."""
    labels = {key: _offer(choice).label for key, choice in by_key.items()}
    labels[_DEFER] = "defer"
    if not is_last:
        labels[_DEFER_THE_REST] = "defer the rest"
    return keys.choose(labels)


def _ask_for_action(audit: GuidedAudit, choice: Choice) -> plans.Disposition | None:
    """Ask for whatever a choice leaves open, and return its action, or None if the answer leaves nothing to do."""
    match choice:
        case choices.PromoteEntry():
            return ask_for_promotion(choice)
        case choices.PromotePattern():
            return _ask_about_pattern(choice)
        case choices.ReclassifyEntry():
            places = _among(_WAITING_PLACES, choice.places)
            return plans.Reclassify(choice.id, places[keys.choose(places)])
        case choices.RejectEntry():
            return plans.Reject(choice.id, keys.ask("Why", "not worth keeping"))
        case choices.AcceptIdea():
            return _ask_for_destination(choice)
        case choices.GraduateClipping():
            return plans.Graduate(choice.path, tags=ask_for_tags([]))
        case choices.ReadCapture():
            say(audit.digest(choice.path))
            return choice.action(_ask_for_lesson())
        case choices.LinkNotes():
            return plans.Link(choice.notes, keys.ask("Why", "shares its tags"))
        case choices.TagNote():
            tags = ask_for_tags([])
            return plans.Tags(choice.path, add=tags) if tags else None
        case _:
            return choice


def _ask_about_pattern(pattern: choices.PromotePattern) -> plans.StubAndReference:
    labels = {"s": "leave stubs", "r": "archive the sources", "k": "keep the sources", "t": "title", "e": "edit text"}
    title = pattern.title
    text = ""
    while (key := keys.choose(labels)) not in _FATES_OF_SOURCES:
        if key == "t":
            title = ask_for_title(title)
        else:
            text = edited(text or pattern.text)
    return plans.StubAndReference(pattern.id, title, text, sources=_FATES_OF_SOURCES[key])


def _ask_for_destination(idea: choices.AcceptIdea) -> plans.Route | plans.Bundle:
    destinations = _among(_DESTINATIONS, idea.destinations)
    labels: dict[str, str] = dict(destinations)
    if idea.bundle:
        labels["g"] = f"bundle {len(idea.bundle)} ideas"
    labels["e"] = "edit text"
    text = ""
    while (key := keys.choose(labels)) == "e":
        text = edited(text or idea.text)
    if key in destinations:
        return plans.Route(idea.id, destinations[key], text)
    for_bundle = _among(_BUNDLE_DESTINATIONS, idea.destinations)
    to = for_bundle[keys.choose(for_bundle)]
    return plans.Bundle(idea.bundle, title=ask_for_title(idea.title), to=to, text=text)


def _among(by_key: Mapping[str, Place], offered: Container[str]) -> dict[str, Place]:
    """Return those places that are offered, each with its key."""
    return {key: place for key, place in by_key.items() if place in offered}


def _ask_for_lesson() -> str | None:
    if keys.choose({"k": "keep a lesson from it", "r": "nothing to keep"}) == "r":
        return None
    return keys.ask("The lesson, in a line", "See the journal for this capture.")
