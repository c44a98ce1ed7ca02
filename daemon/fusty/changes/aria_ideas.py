"""Where ARIA's ideas go. Whatever becomes of one, its file is archived whole."""

import re
from datetime import date, datetime

from fusty.audit import ideas
from fusty.audit.worksheet import Folder
from fusty.catalogue import Located
from fusty.changes import aria_archive, aria_notes, no_loss
from fusty.changes.aria_log import Tally
from fusty.changes.draft import Draft
from fusty.errors import UsageError
from fusty.formats import aria
from fusty.formats.aria.backlogs import Idea, parse_backlog
from fusty.model import Root
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar
from fusty.text.source import plain
from fusty.text.words import shorten, slug

_BACKLOGS = {"adr": "decisions", "rule": "rules"}


def _body(item: Located) -> str:
    text = item.text()
    return (text.partition("\n")[2] if item.entry.key else frontmatter.split(text).body).strip()


class Ideas:
    def __init__(self, draft: Draft, folder: Folder, now: datetime, tally: Tally) -> None:
        self._draft, self._folder, self._root, self._now, self._tally = draft, folder, folder.root, now, tally

    def file_under(self, kind: str, title: str, body: str, day: date, project: str = "") -> str:
        """Add an entry to a backlog, or a file to the ideas. Returns where."""
        if kind != "ideas":
            heading = " — ".join(filter(None, (str(day), project, title)))
            return aria_archive.add_to_backlog(
                self._draft, self._root, kind, f"### {heading}\n{aria_notes.nested(body)}"
            )
        project = slug(project, "no-project")
        path = self._draft.free(self._draft.within(self._root, f"{aria.IDEAS}/{day}-{project}-{slug(title)}.md"))
        text = f"---\ndate: {day}\nproject: {project}\ntype: feature\ntitle: {scalar(title)}\n---\n\n{body.strip()}\n"
        self._draft.create(path, text.encode())
        return f"{aria.IDEAS}/{path.name}"

    def reclassify(self, item: Located, to: str) -> None:
        entry = item.entry
        if entry.path == aria.BACKLOGS.get(to) or (to == "ideas" and not entry.key):
            raise UsageError(f'"{entry.title}" is already there')
        where = self.file_under(
            to, entry.title, _body(item), entry.created or self._now.date(), "".join(entry.tags[:1])
        )
        aria_archive.archive(
            self._draft, item, self._now, "reclassified-to", f"moved to {where}" if entry.key else where
        )

    def route(self, items: list[Located], to: str, title: str, text: str) -> None:
        """Several items are a bundle."""
        found = [item.document for item in items if isinstance(item.document, Idea)]
        if len(found) < len(items):
            raise UsageError("only ideas can be routed or bundled")
        paths = {idea.path for idea in found}
        if found[1:] and not any(
            paths <= {i.path for i in group} for group in ideas.bundles(self._folder.reading.ideas)
        ):
            raise UsageError("these ideas are not a cluster: they must share a project and two words of their titles")
        parts = [f"**{item.entry.title}**\n\n{_body(item)}" if items[1:] else _body(item) for item in items]
        title, body = title or items[0].entry.title, text or "\n\n".join(parts)
        where, written = self._deliver(found[0], to, title, body)
        lacking = no_loss.warning("\n".join(map(_body, items)), f"{title}\n{written}") if to != "tracker" else []
        self._draft.notes += lacking
        summary = lacking or to in ("tracker", "todo") or text
        for item in items:
            pointer = "bundled-into" if items[1:] else "demoted-to" if summary else "moved-to"
            aria_archive.archive(self._draft, item, self._now, pointer, where)
            self._tally.ideas["bundle" if items[1:] else to] += 1

    def _deliver(self, idea: Idea, to: str, title: str, body: str) -> tuple[str, str]:
        """Where it went, and the text that went there."""
        today = self._now.date()
        if to == "tracker":
            self._draft.notes.append(f"Copy this to your tracker:\n{title}\n{body}")
            return "tracker", ""
        if to in _BACKLOGS:
            return self.file_under(_BACKLOGS[to], title, body, today), body
        project, files = self._folder.idea_files(idea)
        if project is None or to not in files:
            why = (
                f"{project} has no {to.upper()}.md, nor has its docs/"
                if project
                else "its project's folder was not found"
            )
            raise UsageError(
                f"`{to}` is not available for this idea: {why}", f"Choose from: {', '.join((*ideas.ALWAYS, *files))}."
            )
        path = self._draft.within(Root(project, "", project, project), str(files[to]))
        if to == "todo":
            proposal = re.sub(r"^\W*proposal\W*", "", body.strip(), flags=re.IGNORECASE).partition("\n")[0]
            row = f"- [{today}] {title} — {shorten(proposal, 200)}"
            self._draft.change(path, lambda source: source.insert(len(source.lines) + 1, row))
            return str(path), row
        self._draft.append(path, f"### {today} — {title}\n\n{aria_notes.nested(body)}", "# Ideas backlog")
        self._tally.add("Extended files", str(path))
        return str(path), body

    def migrate(self) -> None:
        old = self._draft.within(self._root, aria.LEGACY_IDEAS)
        if (data := self._draft.content(old)) is None:
            raise UsageError(f"there is no {aria.LEGACY_IDEAS}")
        lines = plain(data).split("\n")
        for entry in parse_backlog(aria.LEGACY_IDEAS, plain(data)).entries:
            body = "\n".join(lines[entry.line : entry.end]).strip().removesuffix("---")
            self.file_under("ideas", entry.title, body, entry.created or self._now.date(), "".join(entry.tags[:1]))
        self._draft.move(old, self._draft.free(old.with_name(f"{old.name}.pre-2.11-migration")))
        self._tally.add("Integrity fixes", "gave each legacy idea its own file")
