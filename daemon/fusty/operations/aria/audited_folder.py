"""Finding the ARIA folder that an audit is about."""

from functools import cached_property
from pathlib import Path

from fusty.catalogue import Catalogue
from fusty.errors import UsageError
from fusty.evidence.snapshot import Snapshot
from fusty.formats.aria.root import AriaRoot
from fusty.system.locations import Locations
from fusty.text.words import stem_set


class AuditedFolder:
    """An ARIA folder at one scan, with the catalogue that it is in and the person's own folders."""

    def __init__(self, snapshot: Snapshot, parsed: AriaRoot, catalogue: Catalogue, locations: Locations) -> None:
        self.snapshot = snapshot
        self.parsed = parsed
        self.catalogue = catalogue
        self.locations = locations
        self.root = snapshot.root
        self.limits = snapshot.settings.values.limits
        self.active_notes = [note.entry for note in parsed.notes if note.entry.lifecycle == "active"]

    @cached_property
    def notes_by_stem(self) -> dict[str, list[int]]:
        """The positions among `active_notes` of those that have each stem in their title or tags."""
        positions: dict[str, list[int]] = {}
        for position, note in enumerate(self.active_notes):
            for stem in stem_set(note.title).union(*map(stem_set, note.tags)):
                positions.setdefault(stem, []).append(position)
        return positions


def find_folder(catalogue: Catalogue, locations: Locations, named: Path | None = None) -> AuditedFolder | None:
    """Return the catalogue's ARIA folder, or the one at the named path. It refuses to choose among several."""
    found = [
        AuditedFolder(snapshot, snapshot.parsed, catalogue, locations)
        for snapshot in catalogue.snapshots()
        if isinstance(snapshot.parsed, AriaRoot) and named in (None, snapshot.root.path)
    ]
    if len(found) > 1:
        listed = " and ".join(str(folder.root.path) for folder in found)
        raise UsageError(f"there are several ARIA folders here: {listed}", "Name one as PATH, or as the plan's `root`.")
    return found[0] if found else None
