"""ARIA: a knowledge folder with backlogs and ideas that a regular audit turns into notes.

This package finds, reads and edits such a folder. The audit itself is in `fusty.operations.aria`.
"""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fusty.formats.aria import config, layout
from fusty.formats.base import FileNames, Format, OwnHook, Traits
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Root
from fusty.reading.reader import Parser, Reader
from fusty.reading.search_folder import SearchFolder
from fusty.system.locations import Locations

if TYPE_CHECKING:
    from fusty.formats.editor import Editor


class AriaFormat(Format):
    """Any folder with ARIA's backlogs in `intake/`, and the one that ARIA's own settings name."""

    name = "aria"
    traits = Traits(
        folder_claim=2,
        can_be_swallowed=True,
        usually_global="An ARIA folder usually serves every project. To hear from it everywhere, add it with --global.",
        environment_variables=config.VARIABLES,
        own_hook=OwnHook(
            tool="ARIA",
            command_pattern="session-start-check",
            plugin_prefix="aria-knowledge",
            checks=("audit-backlog", "audit-due"),
        ),
        tracks_freshness=True,
    )

    def file_names(self) -> FileNames:
        return FileNames(
            root_marks=("intake",),
            weak_project_marks=(layout.BACKLOGS["insights"],),
            watched_suffixes=(".md", *layout.IMAGES),
        )

    def find(self, search: SearchFolder) -> Iterator[Root]:
        for folder, names in search.folders.items():
            backlogs = (os.path.join(folder, path) for path in layout.BACKLOGS.values())
            if "intake" in names and any(map(search.reader.exists, backlogs)):
                yield search.root(folder, self.name)

    def find_global(self, home: Reader, locations: Locations) -> Iterator[Root]:
        settings = config.load(locations, home.cache, home.surroundings)
        if settings and settings.folder:
            yield Root(settings.folder, self.name, project=settings.folder, boundary=settings.folder)
        elif settings:
            home.problems += settings.problems

    def parser_for(self, root: Root, path: str) -> Parser[Document]:
        from fusty.formats.aria import reading

        return reading.parser_for(path)

    def read(self, reader: Reader) -> ParsedRoot:
        from fusty.formats.aria import reading

        return reading.read(self, reader)

    def editor(self) -> "Editor":
        from fusty.formats.aria.editing import AriaEditor

        return AriaEditor()
