"""How a format's files are edited. The defaults refuse, so a new format inherits nobody's way of editing."""

import os
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from pathlib import Path

from msgspec import Struct

from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.formats.entry_ref import EntryRef
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Root, SpentRule, short_id
from fusty.reading.reader import Reader
from fusty.settings.schema import Limits
from fusty.text.markdown import without_markup
from fusty.text.source import Source
from fusty.text.words import plural, shorten

_NARROWEST_SUMMARY = 110
_WIDEST_SUMMARY = 600
_SUMMARY_WIDTH_PER_LINE = 8  # of those that move, so that a pointer stays small beside them
_NARROWEST_TITLE = 40
_CONJUNCTIONS = ("when", "whenever", "before", "after", "if", "while")


class EntryError(FustyError):
    """An edit that this entry does not allow."""

    def __init__(self, item: EntryRef, cause: str, remedy: str = "") -> None:
        super().__init__(f'"{item.entry.title}" {cause}', remedy, path=item.file)


class UnsupportedEdit(FustyError):
    """An edit that a root's format does not define."""

    def __init__(self, edit: str, root: Root, path: Path) -> None:
        cause = f"the `{root.format}` format does not support `{edit}`"
        super().__init__(cause, "Edit the file yourself; fusty has changed nothing.", path=path)


class Part(Struct, frozen=True):
    """Entries of one file that `split` moves to one side file."""

    name: str
    members: tuple[EntryRef, ...]
    paths: tuple[str, ...] = ()  # makes it a rule that loads only for these
    when: str = ""  # ends the sentence "Read this when ...", such as "you prepare a release"
    to: str = ""  # the side file's path in the root, if that is not left to the format

    @property
    def id(self) -> str:
        """The id by which `split --group` names it."""
        return short_id(*(item.id for item in self.members))

    @property
    def titles(self) -> str:
        """As many of the titles as fit, without any markup that would mean something in a pointer."""
        lines = sum(item.entry.end - item.entry.line + 1 for item in self.members)
        earned = _SUMMARY_WIDTH_PER_LINE * lines if len(self.members) > 1 else 0
        width = min(max(earned, _NARROWEST_SUMMARY), _WIDEST_SUMMARY)
        title_width = max((width + 2) // len(self.members) - 2, _NARROWEST_TITLE)
        titles = (without_markup(item.entry.title) for item in self.members)
        return shorten("; ".join(shorten(title, title_width) for title in titles), width)

    @property
    def summary(self) -> str:
        """Its titles and, if there are several, their number."""
        if len(self.members) == 1:
            return self.titles
        return f"{self.titles} ({plural(len(self.members), 'entry')})"

    @property
    def occasion(self) -> str:
        """Its `when` with the word that leads it in, such as "when you prepare a release". Empty if it has none."""
        clause = self.when.strip().rstrip(".")
        first_word, _, rest = clause.partition(" ")
        if first_word.lower() in _CONJUNCTIONS:
            return f"{first_word.lower()} {rest}"
        return f"when {clause}" if clause else ""

    @property
    def description(self) -> str:
        """What a pointer says of it: what it holds, and when to read it if that is known."""
        return f"{self.summary}. Read it {self.occasion}." if self.occasion else self.summary


class SideFile(Struct, frozen=True, kw_only=True):
    """Where a part goes, and where the line that points to it goes. Paths are in the root."""

    folder: str
    header: str = ""  # what the side file starts with
    pointer_file: str
    pointer_heading: str = "Topics"  # empty for a pointer that stands where the part stood


class MergedEntry(Struct, frozen=True, kw_only=True):
    """The entry that `consolidate` puts in the place of several."""

    title: str
    body: str
    members: tuple[EntryRef, ...]  # in the order of their file
    description: str = ""  # for a format whose entries have one
    is_draft: bool = False  # fusty wrote the body, from the members' own sentences


class SpentEntry(Struct, frozen=True):
    """An entry that has served its purpose, and why `compact` thinks so."""

    item: EntryRef
    reason: str
    rule: SpentRule


class Editor:
    """The edits of one format. Each adds to a draft; none touches the disk."""

    renews = False  # its entries expire, so verifying one is called renewing, and may take the place of archiving it
    parts_entries_by_rules = False  # a `---` line must stand between two entries
    keeps_rules_apart = False  # its rules have files of their own, so an order inside an entry does not hold it back
    limits_sections = False  # a split must also bring down the number of sections

    def after_edit(self, source: Source) -> Source:
        """Return a file whose entries have changed, with whatever is derived from them brought up to date."""
        return source

    def cut(self, draft: Draft, item: EntryRef) -> Source:
        """Take an entry out of its file. Returns its lines."""
        block = draft.cut(item.root, item.document, item.entry)
        if not item.document.is_archive:
            draft.rewrite_last(item.file, self.after_edit)
        return block

    def archive(self, draft: Draft, item: EntryRef, now: datetime, replaced_by: str) -> None:
        """Put an entry out of the agent's sight, noting what replaced it if anything did."""
        raise UnsupportedEdit("archive", item.root, item.file)

    def restore(self, draft: Draft, item: EntryRef) -> None:
        """Bring back an entry that was archived or superseded."""
        raise UnsupportedEdit("restore", item.root, item.file)

    def reference_to(self, target: EntryRef, source: EntryRef) -> str:
        """Return how one of this format's entries is named as the replacement of another entry."""
        if not target.entry.is_file:
            return target.entry.title
        if target.entry.name and target.root == source.root:
            return target.entry.name
        return os.path.relpath(target.file, source.file.parent)

    def can_verify(self, item: EntryRef) -> bool:
        """Whether the entry has a place for the date on which it was last found to hold."""
        return False

    def verify(self, draft: Draft, item: EntryRef, today: date) -> None:
        """Record that an entry still holds."""
        raise UnsupportedEdit("verify", item.root, item.file)

    def unhide(self, draft: Draft, item: EntryRef) -> None:
        """Move an entry out of the comment or index that hides it."""
        raise UnsupportedEdit("unhide", item.root, item.file)

    def move_root(self, draft: Draft, parsed: ParsedRoot, destination: Path) -> None:
        """Move a root's files to another folder, joining any that are there."""
        raise UnsupportedEdit("move", parsed.root, parsed.root.location)

    def reindex(self, draft: Draft, parsed: ParsedRoot, paths: Sequence[str], limits: Limits, today: date) -> None:
        """Rebuild the root's indexes, if it has any. `paths` are those of its files that the person asked about."""

    def can_split(self, item: EntryRef) -> bool:
        """Whether the entry may move to a side file."""
        return False

    def holds_instructions(self, item: EntryRef) -> bool:
        """Whether the entry's file is split by section, keeping its firm rules, as opposed to entry by entry."""
        return False

    def side_file(self, part: Part) -> SideFile:
        """Return where a part goes."""
        first = part.members[0]
        raise UnsupportedEdit("split", first.root, first.file)

    def move_to_side_file(self, draft: Draft, members: Sequence[EntryRef], side: Path, header: str) -> None:
        """Move entries of one file, in order, to a new file that starts with this header."""
        for item in members:
            draft.append(side, self.cut(draft, item), header)

    def pointer(self, part: Part, stem: str, link: str) -> str:
        """Return the line that leads an agent to a side file, given that file's stem and a link to it."""
        return f"- [{part.name}]({link}) — {part.description}"

    def can_scope(self, item: EntryRef) -> bool:
        """Whether the entry's side file may be a rule that loads only for certain paths."""
        return False

    def suggested_scope(self, item: EntryRef) -> tuple[str, ...]:
        """Return the paths for which alone a section matters, if it is plain that there are such."""
        return ()

    def once_split(self, parsed: ParsedRoot) -> ParsedRoot:
        """Return the root as it will be judged once it has side files, if that changes its limits."""
        return parsed

    def merge_archive(self, item: EntryRef, today: date) -> str:
        """Return where in the root an entry is kept once it has been merged, or refuse if it cannot be merged."""
        raise UnsupportedEdit("consolidate", item.root, item.file)

    def merge(self, draft: Draft, merged: MergedEntry, now: datetime) -> None:
        """Write a merged entry, and archive its members."""
        first = merged.members[0]
        raise UnsupportedEdit("consolidate", first.root, first.file)

    def spent_entries(self, parsed: ParsedRoot, reader: Reader) -> Iterable[SpentEntry]:
        """Return what `compact` may take away by the format's own rule, besides what the checks find."""
        return ()

    def compact(self, draft: Draft, item: EntryRef, now: datetime) -> None:
        """Take away an entry that has served its purpose."""
        self.archive(draft, item, now, "")

    def compaction_notes(self, archived: Sequence[EntryRef], renewed: Sequence[EntryRef]) -> list[str]:
        """Return what the person should know about compacting these entries of one root."""
        return []
