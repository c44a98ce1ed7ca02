"""The whole audit at a terminal, with no agent. Each choice is a change of its own, so quitting loses none."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Literal

import click

from fusty.cli import keys
from fusty.cli.approval import Approval
from fusty.cli.console import say
from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.formats.aria import layout
from fusty.formats.aria.reindexing import reindex
from fusty.operations import marks, plans
from fusty.operations.aria import actions, captures, connections
from fusty.operations.aria import log as aria_log
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.folder import Folder, aria_root
from fusty.operations.aria.log import Tally
from fusty.operations.audit import worksheet
from fusty.operations.audit.items import Item
from fusty.operations.audit.reading import read_subject
from fusty.text.words import printable

Make = Callable[[], plans.Disposition]
_MOVES = {"i": "insights", "d": "decisions", "e": "extraction", "u": "rules", "a": "ideas"}
_DESTINATIONS = {"t": "tracker", "o": "roadmap", "l": "todo", "a": "adr", "b": "backlog", "u": "rule"}
_PROMOTIONS: dict[str, Literal["note", "adr", "rule", "memory"]] = {"a": "adr", "u": "rule", "m": "memory"}
_WALKED = ("structure", *layout.BACKLOGS, "ideas", *layout.CAPTURES, "memory", "connections", "promotions", "tags")


class Auditor:
    def __init__(self, approval: Approval, root: Path) -> None:
        self._approval, self._session, self._root = approval, approval.session, root
        self._tally, self._known_tags = Tally(), list[str]()
        self._started = approval.changer.now

    def _look(self) -> None:
        session = self._session
        self._catalogue = read_subject(session, self._root).catalogue
        self._approval.changer.track(scan.scope for scan in self._catalogue.scans)
        if not (snapshot := aria_root(self._catalogue, self._root)):
            raise FustyError("this ARIA folder can no longer be read", "See `fusty check`.", path=self._root)
        self._folder = Folder(snapshot, session.locations, session.folder, session.today)
        sheet = worksheet.build(
            self._catalogue,
            session.locations,
            session.today,
            marks.marked(session, "declined-promotion"),
            named=self._root,
        )
        self._sections = {section.key: section for section in sheet.sections}

    def run(self) -> None:
        self._look()
        before = self._folder.snapshot
        for section in self._sections.values():
            say(f"{section.count:>4}  {section.title}")
        for key in _WALKED:
            self._walk(key)
        for key, section in self._sections.items():
            if section.items and key not in (*_WALKED, "cross-references"):
                say("\n".join((f"\n{section.title}:", *(f"  {item.summary}" for item in section.items[:10]))))
        draft = Draft("Finish the audit: rebuild the index and write the log")
        reindex(draft, self._folder.parsed, before.settings.values.limits, self._session.today, self._known_tags)
        aria_log.write(draft, before, self._tally, self._session.today)
        self._approval.carry_out(draft)

    def _walk(self, key: str) -> None:
        passed: set[str] = set()
        skipping = False
        while left := [item for item in self._sections[key].items if (item.id or item.summary) not in passed]:
            item, choice = left[0], "n"
            if (choices := self._choices(key, item)) and not (skipping and not item.facts.get("stale")):
                self._show(item, f"{self._sections[key].title}, {len(left)} left")
                labels = {name: label for name, (label, _) in choices.items()}
                choice = keys.choose(labels | {"n": "defer"} | ({"N": "defer the rest"} if left[1:] else {}))
                skipping |= choice == "N"
            if choice not in choices:
                passed.add(item.id or item.summary)
                if key in (*layout.BACKLOGS, "ideas"):
                    self._do(plans.Defer(item.id))
            elif self._do(choices[choice][1]()) and key not in (*layout.BACKLOGS, "ideas"):
                passed.add(item.id or item.summary)

    def _show(self, item: Item, heading: str) -> None:
        click.secho("\n" + printable(f"{heading}: {item.summary}"), bold=True, err=True)
        remarks = (*self._sections["misfiled"].items, *self._sections["cross-references"].items)
        hints = [remark.summary for remark in remarks if remark.id == item.id] + [str(item.facts.get("hint", ""))]
        say("\n".join(filter(None, (*item.text.split("\n")[:25], *hints))))

    def _do(self, action: plans.Disposition) -> bool:
        verb = str(action.__struct_config__.tag).replace("-", " ").capitalize()
        draft, tally = Draft(verb), deepcopy(self._tally)
        audit = AuditRun(draft, self._folder, self._catalogue, self._started, tally)
        try:
            actions.carry_out(audit, action)
            if draft.plan().writes:
                if not self._approval.carry_out(draft):
                    return False
                self._look()
        except FustyError as error:
            say(f"fusty: {error}")
            self._look()
            return False
        self._tally = tally
        self._known_tags += audit.known_tags
        if audit.declined:
            marks.mark(self._session, "declined-promotion", audit.declined)
        return True

    def _choices(self, key: str, item: Item) -> dict[str, tuple[str, Make]]:
        reject: tuple[str, Make] = ("reject", lambda: plans.Reject(item.id, keys.ask("Why", "not worth keeping")))
        move: tuple[str, Make] = ("reclassify", lambda: self._reclassify(key, item))
        if key in layout.BACKLOGS:
            notes = [note.path for note, _ in connections.overlaps(item.text, self._folder.notes)]
            merge: dict[str, tuple[str, Make]] = (
                {"m": (f"merge into {printable(notes[0])}", lambda: plans.Merge([item.id], notes[0]))} if notes else {}
            )
            return {"p": ("promote", lambda: self._promote(item, notes)), **merge, "c": move, "r": reject}
        if key == "ideas":
            return {"a": ("accept", lambda: self._route(item)), "c": move, "r": reject}
        if key == "memory":
            return {"p": ("promote", lambda: self._promote(item, []))}
        if key == "clippings":
            return {"g": ("graduate", lambda: plans.Graduate(item.path, _tags()))}
        if key in layout.CAPTURES:
            clear: dict[str, tuple[str, Make]] = {"c": ("clear unread", lambda: plans.LedgerClear(item.path))}
            return {
                "v": ("read its digest", lambda: self._read_capture(item)),
                **({} if key == "subagent-captures" else clear),
            }
        return self._upkeep(key, item)

    def _upkeep(self, key: str, item: Item) -> dict[str, tuple[str, Make]]:
        facts = {
            name: [str(part) for part in value] if isinstance(value, list) else [str(value)]
            for name, value in item.facts.items()
        }
        if key == "structure":
            return {"m": ("migrate", plans.MigrateIdeas)} if item.path.endswith(layout.LEGACY_IDEAS) else {}
        if key == "connections":
            return {"l": ("link them", lambda: plans.Link(facts["notes"], keys.ask("Why", "shares its tags")))}
        if key == "promotions":
            return {
                "p": ("promote", lambda: plans.StubAndReference(item.id)),
                "r": ("decline", lambda: plans.Decline(item.id)),
            }
        if "spellings" in facts:
            return {"y": ("respell", lambda: plans.Tags(rename=dict.fromkeys(facts["spellings"], facts["tag"][0])))}
        if "promote" in facts:
            return {"y": ("make it known", lambda: plans.Tags(known=facts["promote"]))}
        return {"t": ("tag it", lambda: plans.Tags(item.path, add=_tags()))}

    def _promote(self, item: Item, notes: list[str]) -> plans.Promote:
        config, kinds = self._folder.parsed.config, {"n": "note", "a": "ADR", "u": "rule", "m": "memory file"}
        tags = self._catalogue.find(item.id).entry.tags
        if project := next((tag for tag in tags if config and tag in config.projects), None):
            kinds["j"] = f"note in project {printable(project)}"
        key = keys.choose(kinds)
        related = [plans.Related(path, "on the same topic") for path in notes if key != "m"]
        to = _PROMOTIONS.get(key, "note")
        return plans.Promote(to, [item.id], project=project if key == "j" else None, related=related)

    def _reclassify(self, key: str, item: Item) -> plans.Disposition:
        others = {name: kind for name, kind in _MOVES.items() if kind != key}
        return plans.action({"action": "reclassify", "id": item.id, "to": others[keys.choose(others)]})

    def _route(self, item: Item) -> plans.Disposition:
        offered, members = item.facts["destinations"], item.facts.get("bundle")
        assert isinstance(offered, list)
        choices = {name: place for name, place in _DESTINATIONS.items() if place in offered}
        key = keys.choose(choices | ({"g": f"bundle {len(members)} ideas"} if isinstance(members, list) else {}))
        if key != "g":
            return plans.action({"action": "route", "id": item.id, "to": choices[key]})
        to = choices[keys.choose({name: place for name, place in choices.items() if place != "rule"})]
        title = keys.ask("Title", self._catalogue.find(item.id).entry.title)
        return plans.action({"action": "bundle", "entries": members, "title": title, "to": to})

    def _read_capture(self, item: Item) -> plans.Disposition:
        say(captures.digest(self._folder.snapshot.text_of(item.path)))
        if keys.choose({"k": "keep a lesson from it", "r": "nothing to keep"}) == "r":
            return plans.LedgerClear(item.path, "rejected", "nothing to keep")
        lesson = keys.ask("The lesson, in a line", "See the journal for this capture.")
        return plans.LedgerClear(item.path, "approved", mined=[plans.Mined("insights", lesson[:80], f"- {lesson}")])


def _tags() -> list[str]:
    return keys.ask("Tags", "untagged").replace(",", " ").split()
