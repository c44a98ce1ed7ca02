"""Reading a log with its side files and archives."""

import re
from collections.abc import Iterator

from fusty.formats.agent import layout
from fusty.formats.base import Format
from fusty.formats.log import parsing, stem, topic_folder
from fusty.formats.log.topics import topic_files
from fusty.formats.parsed_root import Limit, Measure, ParsedRoot, Trend, Unit
from fusty.model import Document, Root
from fusty.reading.reader import Parser, Reader
from fusty.settings.schema import Limits


class LogRoot(ParsedRoot, frozen=True, kw_only=True):
    """A log, with its side files, its topic files and its archives."""

    is_mentioned: bool  # by an instruction file, so that an agent really reads it

    def measures(self, limits: Limits) -> Iterator[Measure]:
        count = self.counts["entries"]
        limit = self._limit(limits)
        yield Measure(path=self.root.file, unit=Unit.ENTRIES, value=count, limit=limit, minor=not self.is_mentioned)
        in_bytes = Limit(limits.file_bytes, "limits.file_bytes")
        for document in self.live_documents():
            size = document.size
            yield Measure(path=document.path, unit=Unit.BYTES, value=size, limit=in_bytes, minor=not self.is_mentioned)

    def trends(self, limits: Limits) -> Iterator[Trend]:
        limit = self._limit(limits).value
        yield Trend(count_name="entries", label="Entries", limit=limit, paths=[self.root.file], count_in=_count_entries)

    def _limit(self, limits: Limits) -> Limit:
        if "decision" in self.root.file.lower():
            return Limit(limits.decisions, "limits.decisions")
        return Limit(limits.learnings, "limits.learnings")


def parser_for(root: Root, path: str) -> Parser[Document]:
    """Return the parser for the log, or for one of the files made from it."""
    if path == root.file:
        return parsing.parse_log
    return parsing.parse_archive if _is_archive(root, path) else parsing.parse_topic


def read(log_format: Format, reader: Reader) -> LogRoot:
    """Return the log and the files made from it."""
    root = reader.root
    logs = log_format.read_files(reader, [root.file], parsing.LogDocument)
    log = logs[0] if logs else None
    paths = reader.walk(topic_folder(root), deep=False)
    if log:
        paths += [path for path in topic_files(reader, log, stem(root)) if not _is_archive(root, path)]
    documents: list[Document] = [*logs, *log_format.read_files(reader, paths, Document)]
    archives = [path for path in reader.walk("archive", deep=False) if _is_archive(root, path)]
    documents += log_format.read_files(reader, archives, Document)
    counts = {"entries": len(log.entries) if log else 0}
    return LogRoot(root=root, documents=documents, counts=counts, is_mentioned=_is_mentioned(reader))


def _is_archive(root: Root, path: str) -> bool:
    return path.startswith(f"archive/{stem(root)}-")


def _count_entries(text: str) -> int:
    return len(parsing.parse_log("", text).entries)


def _is_mentioned(reader: Reader) -> bool:
    """Whether one of the project's instruction files names the log."""
    root = reader.root
    project_root = Root(root.project, layout.FORMAT_NAME, project=root.project, boundary=root.boundary)
    project = Reader(project_root, reader.cache, reader.surroundings)
    named = (project.parse(path, _markdown_file_names) or () for path in layout.top_instructions(project))
    return any(root.file.lower() in names for names in named)


def _markdown_file_names(path: str, text: str) -> frozenset[str]:
    return frozenset(name.rstrip(".") for name in re.findall(r"[\w.-]++", text.lower()) if ".md" in name)
