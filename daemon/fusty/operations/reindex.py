"""`fusty reindex`: rebuilding the indexes that some formats keep beside their entries."""

from datetime import date

from fusty.catalogue import Catalogue
from fusty.edits.draft import Draft


def draft_reindexing(catalogue: Catalogue, today: date) -> Draft:
    """Return a draft that rebuilds every index in the catalogue."""
    draft = Draft("Rebuild the index")
    for snapshot in catalogue.snapshots():
        paths = [document.path for document in catalogue.documents_of(snapshot)]
        snapshot.format.editor().reindex(draft, snapshot.parsed, paths, snapshot.settings.values.limits, today)
    return draft
