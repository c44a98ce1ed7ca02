"""What the commands that are given entries share: where to look for them, and how to title a change to them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from fusty.catalogue import Catalogue
from fusty.formats.entry_ref import EntryRef
from fusty.operations.changing import Changer
from fusty.operations.targets import targets_for
from fusty.text.words import shorten

_LINE_SUFFIX = re.compile(r":\d+(?:-\d+)?$")
_TITLE_WIDTH = 60


def catalogue_for(changer: Changer, names: Sequence[str]) -> Catalogue:
    """Return the entries of this project and the global roots, and of the project of any file that is named."""
    paths = dict.fromkeys(_LINE_SUFFIX.sub("", name) for name in names)
    files = [Path(path) for path in paths if os.path.isfile(path)]
    targets = targets_for(changer.session, files) if files else []
    scans = list(changer.catalogue().scans)
    scanned = {scan.scope.path for scan in scans}
    others = dict.fromkeys(target.scope.path for target in targets if target.scope.path not in scanned)
    if others:
        scans += changer.catalogue(*others).scans
    return Catalogue(scans, changer.session.folder)


def change_title(verb: str, items: Sequence[EntryRef]) -> str:
    """Return a title that quotes a single entry, and counts several."""
    if len(items) == 1:
        return f'{verb} "{shorten(items[0].entry.title, _TITLE_WIDTH)}"'
    return f"{verb} {len(items)} entries"
