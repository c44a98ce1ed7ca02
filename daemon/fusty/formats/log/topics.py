"""Which files are a log's topic files, as opposed to documents that one of its entries happens to cite."""

import re
from posixpath import basename, dirname

from fusty.formats.log.parsing import LogDocument
from fusty.formats.markdown import adr
from fusty.formats.shared.topic_links import linked_files
from fusty.reading.reader import Reader

_ENTRIES_IN_A_WIPED_LOG = 2  # at most


def topic_files(reader: Reader, log: LogDocument, stem: str) -> list[str]:
    """Return the files that a log links to and that are named after it or, if it is an index, listed in it."""
    linked = linked_files(log)
    pointers = set(log.pointer_lines)
    is_index = len(pointers) > 1 and 2 * len(pointers) > len(log.entries)
    paths = [
        path
        for path, line in linked
        if _is_named_after(path, stem) or (is_index and line in pointers and _is_in_a_subfolder(path))
    ]
    if not paths and len(log.entries) <= _ENTRIES_IN_A_WIPED_LOG and reader.inside(stem):
        paths = reader.walk(stem, deep=False)  # they have not gone with the links to them
    return [path for path in dict.fromkeys(paths) if not _is_decision_record(path) and reader.inside(path)]


def _is_named_after(path: str, stem: str) -> bool:
    """Whether a path is like `lessons/data.md` or `lessons-data.md`, for the stem `lessons`."""
    in_own_folder = stem in dirname(path).lower().split("/")
    return in_own_folder or bool(re.match(rf"{re.escape(stem)}[-_.].*\.md$", basename(path).lower()))


def _is_in_a_subfolder(path: str) -> bool:
    return "/" in path and not path.startswith("../")


def _is_decision_record(path: str) -> bool:
    """Whether a file is in a folder of decision records, which is a root of its own."""
    return bool(adr.FOLDER.fullmatch(basename(dirname(path))) and adr.FILE.match(basename(path)))
