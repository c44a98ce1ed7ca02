"""Carrying out what an audit decided about ARIA's backlogs, notes and captures."""

import os
import re
from datetime import datetime
from functools import partial
from pathlib import Path

from fusty.audit import captures
from fusty.audit.worksheet import Folder
from fusty.catalogue import Catalogue, Located
from fusty.changes import aria_archive, aria_notes, no_loss, plans
from fusty.changes.aria_ideas import Ideas
from fusty.changes.aria_log import Tally
from fusty.changes.draft import Draft
from fusty.errors import UsageError
from fusty.formats import aria
from fusty.formats.agent.layout import MEMORY_INDEX
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar
from fusty.text.words import shorten, slug


class Dispositions:
    def __init__(
        self, draft: Draft, folder: Folder, catalogue: Catalogue, memory: Path, now: datetime, tally: Tally
    ) -> None:
        self.known_tags: list[str] = []
        self.declined: list[str] = []
        self._draft, self._folder, self._catalogue, self._memory = draft, folder, catalogue, memory
        self._root, self._now, self._today, self._tally = folder.root, now, now.date(), tally
        self._ideas = Ideas(draft, folder, now, tally)

    def carry_out(self, action: plans.Disposition) -> None:
        match action:
            case plans.Promote():
                self._promote(action)
            case plans.Merge():
                self._merge(action)
            case plans.Reject() | plans.Defer() | plans.Reclassify():
                self._dispose(action, self._waiting(action.id))
            case plans.Route():
                self._ideas.route([self._waiting(action.id)], action.to, "", action.text)
            case plans.Bundle():
                self._ideas.route(
                    [self._waiting(name) for name in action.entries], action.to, action.title, action.text
                )
            case plans.MigrateIdeas():
                self._ideas.migrate()
            case plans.Graduate():
                self._graduate(action)
            case plans.LedgerClear():
                self._ledger_clear(action)
            case plans.StubAndReference() | plans.Decline():
                self._cross_project(action)
            case plans.Tags():
                self._tags(action)
            case plans.Link():
                aria_notes.link_both_ways(
                    self._draft, self._note(action.notes[0]), self._note(action.notes[1]), action.why
                )
                self._tally.add("Integrity fixes", f"linked {' and '.join(action.notes)}")

    def _file(self, path: str) -> Path:
        return self._draft.within(self._root, path, self._root.path)

    def _note(self, path: str) -> Path:
        promoted = os.path.normpath(path).startswith(tuple(f"{folder}/" for folder in (*aria.INDEXED, "rules")))
        if not promoted or not path.endswith(".md") or not self._draft.exists(self._file(path)):
            raise UsageError(f"`{path}` is not a note in {self._root.path}")
        return self._file(path)

    def _waiting(self, name: str) -> Located:
        item = self._catalogue.find(name, archived=False)
        if item.root != self._root or item.document.role != "scratch":
            raise UsageError(f'"{item.entry.title}" is not in a backlog or among the ideas')
        return item

    def _count(self, item: Located, idea_fate: str) -> None:
        if item.entry.key:
            self._tally.reviewed[Path(item.entry.path).name.partition("-")[0]] += 1
        else:
            self._tally.ideas[idea_fate] += 1

    def _dispose(self, action: plans.Reject | plans.Defer | plans.Reclassify, item: Located) -> None:
        if isinstance(action, plans.Defer):
            self._count(item, "deferred")
        elif isinstance(action, plans.Reject):
            reason = f"rejected: {action.reason}" if item.entry.key else action.reason
            aria_archive.archive(self._draft, item, self._now, "dismissal-reason", reason)
            self._count(item, "rejected")
        else:
            self._ideas.reclassify(item, action.to)
            self._count(item, "reclassified")

    def _consume(self, items: list[Located], outcome: str, text: str) -> None:
        """Clear the backlog entries that went into a text. A memory file stays where it is."""
        for item in items:
            if item.root == self._root:
                aria_archive.clear(self._draft, item, self._now, outcome)
                self._count(item, "")
        self._draft.notes += no_loss.warning("\n".join(item.text() for item in items), text)

    def _source(self, name: str) -> Located:
        item = self._catalogue.find(name, archived=False)
        if item.document.role != "memory" and not self._waiting(name).entry.key:
            raise UsageError("an idea is not promoted directly", "Route it to `adr` or `rule`.")
        return item

    def _promote(self, action: plans.Promote) -> None:
        draft, items = self._draft, [self._source(name) for name in action.entries]
        if not items and not (action.title and action.text):
            raise UsageError("it needs `entries`, or else a `title` and a `text`")
        title = action.title or items[0].entry.title
        body = action.text or "\n\n".join(frontmatter.split(item.text()).body.strip() for item in items)
        tags = action.tags or [slug(tag) for item in items for tag in item.entry.tags]
        base = f"projects/{action.project}/" if action.project else ""
        if (
            action.project
            and not draft.exists(self._file(base))
            and not draft.exists(readme := self._file(f"{base}README.md"))
        ):
            draft.create(readme, f"# {action.project}\n\nDecisions, patterns and rules of this project.\n".encode())
            draft.notes.append(f"Add `{action.project}` to projects_list in ARIA's settings, if it is not there.")
        if action.to == "memory":
            path = self._remember(action.memory_type, title, body)
        elif action.to == "rule":
            path = self._file(f"{base}rules/{'working' if base else 'user'}-rules.md")
            self._tally.add(
                "Extended files" if draft.exists(path) else "New files", os.path.relpath(path, self._root.path)
            )
            draft.append(
                path,
                body if body.startswith("#") else f"### {title}\n\n{body}",
                f"# Rules\n\n**Last updated:** {self._today}",
            )
            draft.change(
                path,
                lambda source: aria_notes.dated(source, self._today) if "**Last updated:**" in source.text else source,
            )
        else:
            folder = (
                "decisions"
                if action.to == "adr"
                else "patterns"
                if base and action.folder == "approaches"
                else action.folder
            )
            number = f"{self._next_number(self._file(base + folder)):03}-" if action.to == "adr" else ""
            path = draft.free(self._file(f"{base}{folder}/{number}{slug(title)}.md"))
            status = f"**Status:** Accepted\n**Date:** {self._today}\n\n" if number and not action.text else ""
            draft.create(path, aria_notes.note(title, status + body, tags, self._today))
            self._tally.add("New files", os.path.relpath(path, self._root.path))
        for related in action.related:
            aria_notes.link_both_ways(draft, path, self._note(related.path), related.why)
        self._consume(items, f"promoted to {path.name}", f"{title}\n{body}")

    def _next_number(self, folder: Path) -> int:
        names = [path.name for path in (*folder.glob("*.md"), *self._draft.paths) if path.parent == folder]
        return (
            max((int(match[1]) for name in names if (match := re.match(r"(\d{1,3})-(?!\d\d-)", name))), default=0) + 1
        )

    def _remember(self, kind: str, title: str, body: str) -> Path:
        path = self._draft.free(self._memory / f"{kind}_{slug(title).replace('-', '_')}.md")
        gist = shorten(
            next((line.strip("-* ") for line in body.split("\n") if line.strip() and line[0] != "#"), title), 120
        )
        head = f"---\nname: {scalar(title)}\ndescription: {scalar(gist)}\ntype: {kind}\n---"
        self._draft.append(path, body, head)
        row, index = f"- [{re.sub(r'[][]', '', title)}]({path.name}) — {gist}", self._memory / MEMORY_INDEX
        if not self._draft.exists(index):
            self._draft.create(index, b"")
        self._draft.change(index, lambda source: source.insert(len(source.lines) + 1, row))
        self._tally.add("Memory", path.name)
        return path

    def _merge(self, action: plans.Merge) -> None:
        items, path = [self._source(name) for name in action.entries], self._note(action.into)
        text = action.text or "\n\n".join(frontmatter.split(item.text()).body.strip() for item in items)
        self._draft.change(path, lambda source: aria_notes.dated(aria_notes.extended(source, text), self._today))
        self._tally.add("Extended files", action.into)
        self._consume(items, f"merged into {action.into}", text)

    def _capture(self, path: str) -> str:
        kind = next((kind for kind, sizes in self._folder.reading.captures.items() if path in sizes), None)
        if kind is None:
            raise UsageError(f"`{path}` is not a capture or clipping in {self._root.path}")
        return kind

    def _mine(self, mined: list[plans.Mined]) -> None:
        for found in mined:
            self._ideas.file_under(found.to, found.title, found.text, self._today)

    def _graduate(self, action: plans.Graduate) -> None:
        if self._capture(action.path) != "clippings":
            raise UsageError("only a clipping can graduate", "Use `ledger-clear` for a capture.")
        draft, old = self._draft, self._file(action.path)
        draft.move(old, new := draft.free(self._file(f"references/sources/{old.name}")))
        source = "unknown"
        if old.suffix == ".md":
            fields = frontmatter.split((draft.content(new) or b"").decode("utf-8", "replace")).fields
            source = fields.text("source") or fields.text("url") or source
            draft.change(new, lambda text: aria_notes.retagged(aria_notes.dated(text, self._today), action.tags))
        else:
            body = f"![{old.stem}]({new.name.replace(' ', '%20')})\n\n{action.text}"
            draft.create(draft.free(new.with_suffix(".md")), aria_notes.note(old.stem, body, action.tags, self._today))
        self._mine(action.mined)
        cells = [
            old.name,
            f"source: {source}",
            str(self._today),
            "disposition: graduated",
            f"dest: references/sources/{new.name}",
        ]
        aria_archive.ledger(draft, self._root, "clippings", cells, self._today)
        self._tally.add("New files", f"references/sources/{new.name}")

    def _ledger_clear(self, action: plans.LedgerClear) -> None:
        kind = self._capture(action.path)
        if kind == "clippings":
            raise UsageError("a clipping is never discarded", "Graduate it, or leave it.")
        if kind == "subagent-captures" and action.disposition == "clear":
            raise UsageError(
                "a subagent capture has no other copy, so it needs a review",
                "Read it, then give `approved` or `rejected`.",
            )
        facts = captures.facts_of(kind, action.path)
        cells = [Path(action.path).name, *(f"{name.replace('_', ' ')} {value}" for name, value in facts.items())]
        cells += [f"disposition: {action.disposition}", f"reason: {action.reason or 'none given'}"]
        if kind == "pre-compact-captures" and facts:
            cells.append(f"canonical: ~/.claude/projects/*/{facts['session']}*.jsonl")
        self._mine(action.mined)
        aria_archive.ledger(self._draft, self._root, kind, cells, self._today)
        self._draft.delete(self._file(action.path))

    def _cross_project(self, action: plans.StubAndReference | plans.Decline) -> None:
        if not (group := self._folder.promotions().get(action.id)):
            raise UsageError(f"`{action.id}` is not a promotion candidate now")
        if isinstance(action, plans.Decline):
            self.declined.append(f"{self._root.path}:{action.id}")
            self._tally.add("Notes", f"declined to promote {group[0].path}")
            return
        draft, items = (self._draft, [self._catalogue.find(str(self._root.absolute(note.path))) for note in group])
        title, projects = action.title or group[0].title, {note.path.split("/")[1] for note in group}
        bodies = (
            f"## From {item.entry.path}\n\n{aria_notes.nested(frontmatter.split(item.text()).body)}" for item in items
        )
        body = action.text or "\n\n".join(bodies)
        path = draft.free(self._file(f"approaches/{slug(title)}.md"))
        origin = f"{group[0].path} (merged with {', '.join(note.path for note in group[1:])} on {self._today})"
        tags = [tag for note in group for tag in note.tags if tag not in projects]
        draft.create(path, aria_notes.note(title, body, tags, self._today, origin))
        self._tally.add("New files", f"approaches/{path.name} (sources: {action.sources})")
        draft.notes += no_loss.warning("\n".join(frontmatter.split(item.text()).body for item in items), body)
        for item in items if action.sources != "keep" else ():
            aria_archive.archive(draft, item, self._now, "superseded-by", f"approaches/{path.name}")
            if action.sources == "stub":
                link = f"[approaches/{path.name}]({os.path.relpath(path, item.file.parent)})"
                draft.create(item.file, f"# {item.entry.title}\n\nPromoted to {link} on {self._today}.\n".encode())

    def _tags(self, action: plans.Tags) -> None:
        if (action.add or action.remove) and not action.path:
            raise UsageError("`add` and `remove` need a `path`")
        paths = (
            [action.path] if action.path else [n.path for n in self._folder.notes if action.rename.keys() & set(n.tags)]
        )
        for path in paths:
            self._draft.change(
                self._note(path),
                partial(aria_notes.retagged, add=action.add, remove=action.remove, rename=action.rename),
            )
            self._tally.add("Integrity fixes", f"tags of {path}")
        self.known_tags += action.known
