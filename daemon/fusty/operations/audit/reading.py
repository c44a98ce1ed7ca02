"""Reading what `fusty audit` and `fusty apply` work on, and making the worksheet from it."""

from pathlib import Path

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.operations import marks
from fusty.operations.aria.folder import aria_root
from fusty.operations.audit import worksheet
from fusty.operations.audit.items import Worksheet
from fusty.operations.session import Session
from fusty.operations.targets import targets_for
from fusty.projects.scopes import Target


class AuditSubject(Struct, frozen=True):
    """The entries that an audit looks at, and the ARIA folder that was named, if one was."""

    catalogue: Catalogue
    named_folder: Path | None = None


def read_subject(session: Session, path: Path | None, *, with_left_behind: bool = False) -> AuditSubject:
    """Scan the path, or this project. An ARIA folder is read together with this project's memory and code maps."""

    def catalogue_of(targets: list[Target]) -> Catalogue:
        return Catalogue(session.scan(targets, with_left_behind=with_left_behind), session.folder)

    if not path:
        return AuditSubject(catalogue_of(targets_for(session)))
    targets = targets_for(session, [path])
    at_path = catalogue_of(targets)
    folder = aria_root(at_path)
    if not folder:
        return AuditSubject(at_path)
    return AuditSubject(catalogue_of(targets + targets_for(session)), named_folder=folder.root.path)


def worksheet_for(session: Session, subject: AuditSubject, *, digests: bool = False) -> Worksheet:
    """Return the subject's worksheet, without the promotions that the person has declined."""
    declined = marks.marked(session, "declined-promotion")
    return worksheet.build(
        subject.catalogue, session.locations, session.today, declined, digests=digests, named=subject.named_folder
    )
