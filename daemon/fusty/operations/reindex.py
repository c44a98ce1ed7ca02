"""`fusty reindex`: rebuilding the indexes that some formats keep beside their entries."""

from datetime import date

from fusty.catalogue import Catalogue
from fusty.edits.draft import Draft
from fusty.formats.aria import AriaRoot
from fusty.formats.ctx import index_table
from fusty.formats.ctx.parsing import CtxDocument
from fusty.operations.aria import index as aria_index


def draft_reindexing(catalogue: Catalogue, today: date) -> Draft:
    """Return a draft that rebuilds every index in the catalogue."""
    draft = Draft("Rebuild the index")
    for _, snapshot in catalogue.snapshots():
        if isinstance(snapshot.parsed, AriaRoot):
            aria_index.reindex(draft, snapshot, today)
    for _, snapshot, document in catalogue.documents():
        if isinstance(document, CtxDocument) and document.index and not document.is_archive:
            path, _source = draft.open(snapshot.root, document)
            draft.change(path, index_table.reindexed)
    return draft
