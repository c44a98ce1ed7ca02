"""What one line of a review is about, in the forms that the tools which may help with it take."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from fusty.agents.base import MEMORY_INDEX
from fusty.catalogue import Catalogue
from fusty.checks.registry import CHECKS
from fusty.formats.entry_ref import EntryRef
from fusty.model import Finding, Level, Tool
from fusty.operations import compact, split
from fusty.operations.entry_edits import editor_of
from fusty.operations.session import Session
from fusty.scan import Scan
from fusty.text.credentials import values_by_line


class LineSubject:
    """The findings of one line, which are all of one check and one root, with their files and entries."""

    def __init__(self, session: Session, scan: Scan, findings: Sequence[Finding]) -> None:
        self.scan = scan
        self.findings = findings
        self.first = findings[0]
        self.root_folder = Path(self.first.root)
        self._session = session

    @property
    def tools(self) -> list[Tool]:
        """The commands that the check, or its first finding, names as helpful."""
        named = {*CHECKS[self.first.check].tools, *self.first.tools}
        return [tool for tool in Tool if tool in named]

    @cached_property
    def entries(self) -> list[EntryRef]:
        """The entries that the findings are in."""
        everything = Catalogue([self.scan], self._session.folder)
        found = (everything.at(finding) for finding in self.findings)
        return list({item.id: item for item in found if item}.values())

    @cached_property
    def files(self) -> Catalogue:
        """The files that the findings are in, by their own paths and by those that they link to."""
        paths = [Path(finding.root, finding.path) for finding in self.findings]
        return Catalogue([self.scan], self._session.folder, within=paths + [path.resolve() for path in paths])

    @cached_property
    def with_memories(self) -> Catalogue:
        """The files that the findings are in or, for a memory index, all the files of its folder."""
        path = Path(self.first.root, self.first.path)
        if path.name != MEMORY_INDEX:
            return self.files
        return Catalogue([self.scan], self._session.folder, within=[path.parent])

    @property
    def whole_root(self) -> Catalogue:
        """All the files of the findings' root."""
        return Catalogue([self.scan], self._session.folder, within=[self.root_folder])

    def credential_texts(self) -> list[str]:
        """Return the values of the credentials that start on the findings' lines, as `purge` can seek them."""
        snapshot = self.scan.snapshot_of(self.first)
        if snapshot is None:
            return []
        paths = {finding.path for finding in self.findings}
        values = {path: values_by_line(snapshot.text_of(path)) for path in paths}
        return [text for finding in self.findings for text in values[finding.path].get(finding.line or 0, [])]

    def can_split(self) -> bool:
        """Whether anything in the files could move to a side file."""
        proposals = split.proposals(self.files, least=Level.INFO)
        return any(proposal.parts or proposal.chooser for proposal in proposals)

    def can_verify(self) -> bool:
        """Whether there are entries, and each has a place for the date of a verification."""
        return bool(self.entries) and all(editor_of(item).can_verify(item) for item in self.entries)

    def renews(self) -> bool:
        """Whether verifying these entries is called renewing them."""
        return editor_of(self.entries[0]).renews

    def compact_candidates(self) -> list[compact.Candidate]:
        """Return what `compact` would offer among the entries or, for a finding about a whole file, in that file."""
        candidates = compact.current_candidates(self._session, self.files)
        wanted = {item.id for item in self.entries}
        return [candidate for candidate in candidates if not wanted or candidate.item.id in wanted]
