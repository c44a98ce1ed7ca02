"""The review of one memory folder at a terminal: what is left to judge, after each edit that the person makes."""

from pathlib import Path

from fusty.catalogue import Catalogue
from fusty.formats.entry_ref import EntryRef
from fusty.model import Scope
from fusty.operations.audit.cadence import restart_cadence
from fusty.operations.audit.items import Item, MemoryFacts
from fusty.operations.audit.said import Said
from fusty.operations.audit.worksheet import memory_items
from fusty.operations.changing import Changer
from fusty.projects.scopes import Target


class MemoryReview:
    """One review of the memory in `folder`, beside the instructions of its project and the global roots."""

    def __init__(self, changer: Changer, scope: Scope, folder: Path) -> None:
        self._changer = changer
        self._session = changer.session
        self._scopes = list(dict.fromkeys([scope, *self._session.global_scopes]))
        self._folder = folder
        self._judged: set[str] = set()
        changer.track(self._scopes)
        self.rescan()

    def rescan(self) -> None:
        """Read the files again, since an edit moves lines and may settle several things at once."""
        scans = self._session.scan([Target(scope) for scope in self._scopes])
        self._catalogue = Catalogue(scans, self._session.folder)
        said = Said(self._catalogue)
        self._doubts = [*said.contradictions(), *said.repeats()]

    def next_doubt(self) -> Item | None:
        """Return a possible contradiction or a repeat that the person has yet to judge."""
        return next((item for item in self._doubts if item.text not in self._judged), None)

    def leave(self, doubt: Item) -> None:
        """Do not come back to a contradiction or a repeat in this review."""
        self._judged.add(doubt.text)

    def memories(self) -> list[Item]:
        """Return the folder's memories, oldest first."""
        items = memory_items(self._catalogue, self._session.today)
        own = [item for item in items if Path(item.path).is_relative_to(self._folder)]
        return sorted(own, key=_age_in_days, reverse=True)

    def entry(self, memory: Item) -> EntryRef:
        """Return a memory as it is now, in the form that edits take."""
        self.rescan()
        return self._catalogue.find(memory.id, archived=False)

    def finish(self) -> None:
        """Start the count of new memories afresh."""
        roots = [snapshot.root for snapshot in self._catalogue.snapshots() if snapshot.root.path == self._folder]
        restart_cadence(self._changer, roots)


def _age_in_days(memory: Item) -> int:
    assert isinstance(memory.facts, MemoryFacts)
    return memory.facts.age_days or 0
