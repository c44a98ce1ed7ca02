"""Editing a log: its archives go in `archive/` and its side files in `NAME-topics/`, both beside it."""

from datetime import datetime

from fusty.edits.draft import Draft
from fusty.formats.editor import Editor, MergeLayout, Part, SideFile
from fusty.formats.entry_ref import EntryRef
from fusty.formats.log import stem, topic_folder
from fusty.formats.log.parsing import LogDocument
from fusty.formats.shared import section_edits


class LogEditor(Editor):
    """Archives, restores, splits and merges the entries of a log."""

    def archive(self, draft: Draft, item: EntryRef, now: datetime, replaced_by: str) -> None:
        own = section_edits.flat_stem(item.entry.path)
        # Only an archive whose name starts with the log's own is found again.
        name = own if own.startswith(stem(item.root)) else stem(item.root)
        archive = section_edits.dated_archive(name, now.date(), replaced_by)
        section_edits.archive_section(self, draft, item, archive, replaced_by)

    def restore(self, draft: Draft, item: EntryRef) -> None:
        origin = section_edits.origin_of(draft, item, usual=item.root.file)
        section_edits.restore_section(self, draft, item, origin)

    def can_split(self, item: EntryRef) -> bool:
        return True

    def side_file(self, part: Part) -> SideFile:
        root = part.members[0].root
        return SideFile(folder=topic_folder(root), header=f"# {part.name}", pointer_file=root.file)

    def merge_layout(self, item: EntryRef) -> MergeLayout:
        assert isinstance(item.document, LogDocument)
        return MergeLayout(heading_level=item.document.level, archive_stem=stem(item.root), keeps_categories=True)
