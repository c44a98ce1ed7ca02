"""Reading what `fusty audit` and `fusty apply` work on, and making the worksheet from it."""

from pathlib import Path

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.operations import marks
from fusty.operations.audit import worksheet
from fusty.operations.audit.folder import aria_root
from fusty.operations.audit.items import Worksheet
from fusty.operations.session import Session
from fusty.operations.targets import targets_for


class AuditSubject(Struct, frozen=True):
    """The entries that an audit looks at, and the ARIA folder that was named, if one was."""

    catalogue: Catalogue
    named_folder: Path | None = None


def read_subject(session: Session, path: Path | None) -> AuditSubject:
    """Scan the path, or this project. An ARIA folder is read together with this project's memory and code maps."""
    if not path:
        return AuditSubject(Catalogue(session.scan(targets_for(session)), session.folder))
    targets = targets_for(session, [path])
    at_path = Catalogue(session.scan(targets), session.folder)
    found = aria_root(at_path)
    if not found:
        return AuditSubject(at_path)
    _, snapshot = found
    with_project = Catalogue(session.scan(targets + targets_for(session)), session.folder)
    return AuditSubject(with_project, named_folder=snapshot.root.path)


def worksheet_for(session: Session, subject: AuditSubject, *, digests: bool = False) -> Worksheet:
    """Return the subject's worksheet, without the promotions that the person has declined."""
    declined = marks.marked(session, "declined-promotion")
    return worksheet.build(
        subject.catalogue, session.locations, session.today, declined, digests=digests, named=subject.named_folder
    )
