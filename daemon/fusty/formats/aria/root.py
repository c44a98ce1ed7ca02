"""An ARIA folder as it was read."""

from collections.abc import Iterator
from datetime import date
from posixpath import dirname, relpath

from fusty.formats.aria import layout
from fusty.formats.aria.backlogs import Backlog, parse_backlog
from fusty.formats.aria.config import AriaConfig
from fusty.formats.aria.ideas import Idea
from fusty.formats.aria.index import AriaIndex, ListedFile
from fusty.formats.aria.logs import AuditLog
from fusty.formats.aria.notes import Note, StrayLink
from fusty.formats.parsed_root import DanglingReference, Limit, ParsedRoot, Trend
from fusty.model import Document, Entry, Problem, Tool, malformed
from fusty.settings.schema import Limits
from fusty.text.dates import months_before


class AriaRoot(ParsedRoot, frozen=True, kw_only=True):
    """An ARIA folder: what waits for an audit, what audits have promoted, and their index and logs."""

    config: AriaConfig | None
    backlogs: dict[layout.BacklogKind, Backlog]
    waiting: list[Entry]  # the backlogs' entries that no audit has cleared
    ideas: list[Idea]
    notes: list[Note]  # what the index should list
    rules: list[Note]
    index: AriaIndex | None
    listed_files: list[ListedFile]  # what the index does list
    stray_links: list[StrayLink]
    audits: AuditLog
    config_audits: AuditLog
    captures: dict[layout.CaptureKind, dict[str, int]]  # each path with its size
    absent: list[str]  # the parts that every ARIA folder should have, and this one lacks
    has_legacy_ideas: bool

    def trends(self, limits: Limits) -> Iterator[Trend]:
        paths = list(layout.BACKLOGS.values())
        yield Trend(
            count_name="backlog", label="Backlog", limit=limits.audit_backlog, paths=paths, count_in=_count_waiting
        )

    def freshness_window(self, limits: Limits, today: date) -> Limit:
        start = months_before(today, max(limits.knowledge_months, 0))
        return Limit((today - start).days, "limits.knowledge_months")

    def dangling_references(self) -> Iterator[DanglingReference]:
        for listed in self.listed_files:
            if self.index and not listed.exists:
                yield DanglingReference(
                    document=self.index,
                    line=listed.row.line,
                    target=listed.path,
                    message=f'The index lists "{listed.path}", which does not exist.',
                    remedy="Rebuild it: `fusty reindex`.",
                )
        for stray in self.stray_links:
            yield DanglingReference(
                document=stray.note,
                line=stray.link.line,
                target=stray.link.target,
                message=f'It links to "{stray.link.target}", which climbs out of the knowledge folder.',
                remedy=f"Link to {relpath(stray.meant, dirname(stray.note.path))} instead.",
            )
        yield from self._citations_of_missing_rules()

    def _citations_of_missing_rules(self) -> Iterator[DanglingReference]:
        defined = {number for note in self.rules for number in note.rules}
        # The person's own rules are numbered U1, U2 and so on. Of a series that rules/ lacks, nothing can be said.
        series = {number.startswith("U") for number in defined}
        for note in (*self.notes, *self.rules):
            first_lines = {citation.rule: citation.line for citation in reversed(note.citations)}
            for number, line in first_lines.items():
                if number not in defined and number not in note.rules and number.startswith("U") in series:
                    message = f"It cites Rule {number}, which rules/ does not have."
                    yield DanglingReference(document=note, line=line, target=number, message=message)

    def tools_for_links_in(self, document: Document) -> tuple[Tool, ...]:
        return (Tool.REINDEX,) if document is self.index else ()

    def waiting_for_audit(self) -> int:
        return len(self.waiting) + len(self.ideas)

    def problems_on(self, today: date) -> Iterator[Problem]:
        for path, log in ((layout.AUDIT_LOG, self.audits), (layout.CONFIG_LOG, self.config_audits)):
            for logged in log.dates:
                if logged.is_future(today):
                    cause = f"the audit date {logged.day} is in the future"
                    yield malformed(path, logged.line, cause, "Correct the date.")


def _count_waiting(text: str) -> int:
    return sum(not entry.status for entry in parse_backlog("", text).entries)
