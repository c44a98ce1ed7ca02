"""The worksheet's sections about one ARIA folder."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date
from functools import cached_property
from pathlib import Path

from fusty.catalogue import Catalogue
from fusty.errors import UsageError
from fusty.evidence.similarity import EntryText, SimilarityIndex
from fusty.evidence.snapshot import Snapshot
from fusty.formats.aria import layout
from fusty.formats.aria.backlogs import Idea
from fusty.formats.aria.index import known_tags
from fusty.formats.aria.root import AriaRoot
from fusty.formats.entry_ref import EntryRef
from fusty.model import Document, Entry
from fusty.operations.aria import captures, connections, idea_routes, skills
from fusty.operations.audit.items import Item
from fusty.system.locations import Locations
from fusty.text.words import plural

_PROPOSAL = re.compile(r"\b(?:should|could be better if|missing handling for|UX gap|would help if)\b", re.I)
_PROPOSED_RULE = re.compile(r"\b(?:should add|should fix|would be nice if)\b", re.I)
_THEME_CUT = 0.15
_MOST_PAIRS = 50


def aria_root(catalogue: Catalogue, named: Path | None = None) -> Snapshot | None:
    found = [snapshot for snapshot in catalogue.snapshots() if isinstance(snapshot.parsed, AriaRoot)]
    found = [snapshot for snapshot in found if named in (None, snapshot.root.path)]
    if found[1:]:
        listed = " and ".join(str(snapshot.root.path) for snapshot in found)
        raise UsageError(f"there are several ARIA folders here: {listed}", "Name one as PATH, or as the plan's `root`.")
    return found[0] if found else None


class Folder:
    """The sections that are about one ARIA folder."""

    def __init__(self, snapshot: Snapshot, locations: Locations, cwd: Path, today: date) -> None:
        self.snapshot, self.root = snapshot, snapshot.root
        assert isinstance(snapshot.parsed, AriaRoot)
        self.parsed = snapshot.parsed
        self.notes = [note.entries[0] for note in self.parsed.notes if note.entries[0].lifecycle == "active"]
        self.locations, self._cwd, self._today = locations, cwd, today

    def _located(self, document: Document, entry: Entry | None = None) -> EntryRef:
        return self.snapshot.ref(document, entry or document.entries[0])

    @cached_property
    def waiting(self) -> list[tuple[str, EntryRef, str]]:
        """Each live backlog entry, with its backlog and its text."""
        found, live = [], set(self.parsed.waiting)
        for kind, backlog in self.parsed.backlogs.items():
            lines = self.snapshot.text_of(backlog.path).split("\n")
            found += [
                (kind, self._located(backlog, e), "\n".join(lines[e.line - 1 : e.end]))
                for e in backlog.entries
                if e in live
            ]
        return found

    def idea_files(self, idea: Idea) -> tuple[Path | None, dict[str, Path]]:
        config = self.parsed.config
        project = idea_routes.project_folder(idea.project, config, self.root.path, self.locations, self._cwd)
        return project, idea_routes.files_in(project, idea.project, config)

    def promotions(self) -> dict[str, list[Entry]]:
        config = self.parsed.config
        if config and len(config.projects) < 2:
            return {}
        threshold = config.number("projects_promotion_threshold", 2) if config else 2
        stubs = {note.path for note in self.parsed.notes if note.lines <= 4 and note.links}
        return dict(connections.promotion_candidates([n for n in self.notes if n.path not in stubs], threshold))

    def items(self, declined: Collection[str], *, digests: bool) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {kind: [] for kind in (*layout.BACKLOGS, "misfiled", "cross-references")}
        for kind, item, text in self.waiting:
            entry = item.entry
            found[kind].append(
                Item(entry.title, item.id, entry.path, entry.line, text, {"date": entry.created, "tags": entry.tags})
            )
            signals = {"extraction": _PROPOSAL, "rules": _PROPOSED_RULE}.get(kind)
            if signals and (match := signals.search(text)):
                summary = f'"{entry.title}" says "{match[0]}", so it may be an idea'
                found["misfiled"].append(Item(summary, item.id, entry.path, entry.line))
            for note, shared in connections.overlaps(text, self.notes):
                summary = f'"{entry.title}" may update or overturn {note.path} ({", ".join(shared)})'
                found["cross-references"].append(
                    Item(summary, item.id, entry.path, entry.line, facts={"note": note.path})
                )
        promotions = (
            Item(f'"{group[0].title}" in {len(group)} files', name, facts={"notes": [note.path for note in group]})
            for name, group in self.promotions().items()
            if f"{self.root.path}:{name}" not in declined
        )
        pairs = connections.unlinked(self.notes, self.snapshot.graph)[:_MOST_PAIRS]
        return found | {
            "ideas": list(self._ideas()),
            **{kind: list(self._captures(kind, digests=digests)) for kind in layout.CAPTURES},
            "connections": [
                Item(f"{one} and {other} share {count} tags and no link", facts={"notes": [one, other]})
                for one, other, count in pairs
            ],
            "themes": list(self._themes()),
            "promotions": list(promotions),
            "tags": list(self._tags()),
            **self._drift(),
        }

    def _ideas(self) -> Iterator[Item]:
        config, limit = self.parsed.config, self.snapshot.settings.values.limits.idea_days
        led = {group[0].path: group for group in idea_routes.bundles(self.parsed.ideas)}
        for idea in sorted(self.parsed.ideas, key=lambda idea: (idea.entries[0].created or date.max, idea.path)):
            item = self._located(idea)
            age = max((self._today - item.entry.created).days, 0) if item.entry.created else None
            stale = age is not None and 0 < limit < age
            project, files = self.idea_files(idea)
            facts: dict[str, object] = {
                "date": item.entry.created,
                "age_days": age,
                "stale": stale,
                "project": idea.project,
                "type": idea.kind,
            }
            facts["destinations"] = [*idea_routes.ALWAYS, *files, *(["bundle"] if idea.path in led else [])]
            if idea.path in led:
                facts["bundle"] = [self._located(member).id for member in led[idea.path]]
            if project is None:
                facts["note"] = "roadmap, todo and backlog are not offered: its project's folder was not found"
            if config and (command := config.pairs("ticketing_plugins").get(idea.project)):
                facts["hint"] = f"/{command} can draft this as a ticket"
            filed = "undated" if age is None else f"filed {plural(age, 'day')} ago"
            summary = f"{item.entry.title} ({filed}){' [STALE — still relevant?]' if stale else ''}"
            yield Item(summary, item.id, idea.path, 1, item.text(), facts)

    def _captures(self, kind: str, *, digests: bool) -> Iterator[Item]:
        for path, size in self.parsed.captures[kind].items():
            image = path.lower().endswith(layout.IMAGES)
            text = captures.digest(self.snapshot.text_of(path)) if digests and not image else ""
            facts: dict[str, object] = {
                "bytes": size,
                **captures.facts_of(kind, path),
                **({"image": True} if image else {}),
            }
            yield Item(f"{Path(path).name} ({size / 1024:,.1f} KiB)", path=path, text=text, facts=facts)

    def _themes(self) -> Iterator[Item]:
        space = SimilarityIndex(
            [EntryText(item.entry.title, text.partition("\n")[2]) for _, item, text in self.waiting]
        )
        for members, _ in space.clusters(_THEME_CUT, 8):
            ids = [self.waiting[at][1].id for at in members]
            yield Item(f"{space.topic(members)}: {len(members)} entries", facts={"entries": ids})

    def _tags(self) -> Iterator[Item]:
        tags = Counter(tag for note in self.notes for tag in note.tags)
        config, known = self.parsed.config, known_tags(self.parsed.index)
        enough = config.number("freeform_promotion_threshold", 3) if config else 3
        for common, *others in connections.similar_tags(tags):
            yield Item(f"{', '.join(others)} could be spelt {common}", facts={"tag": common, "spellings": others})
        for tag, count in tags.most_common():
            if tag.lower() not in known and count >= enough:
                yield Item(f"{tag} is on {count} files and could be a known tag", facts={"promote": tag})
        yield from (Item(f"{note.path} has no tags", path=note.path) for note in self.notes if not note.tags)

    def _drift(self) -> dict[str, list[Item]]:
        installed, index = skills.installed(self.locations), self.parsed.index
        blocks, drifted = [], []
        for name, copies in skills.drifted_blocks(installed).items():
            one, other = list(dict.fromkeys(copies.values()))[:2]
            lines = list(difflib.unified_diff(one.split("\n"), other.split("\n"), n=0, lineterm=""))[2:14]
            blocks.append(Item(f"{name} differs between {', '.join(copies)}", text="\n".join(lines)))
        if index:
            for skill, day, note in skills.newer_than_notes(index, self.notes, installed):
                summary = f"/{skill} changed on {day}, after {note.path} ({note.updated}); a reinstall also does this"
                drifted.append(Item(summary, path=note.path))
        return {"shared-blocks": blocks, "skill-drift": drifted}
