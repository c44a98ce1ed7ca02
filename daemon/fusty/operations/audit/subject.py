"""Scanning what `fusty audit` and `fusty apply` work on."""

from pathlib import Path

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.operations.aria.audited_folder import find_folder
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
    folder = find_folder(at_path, session.locations)
    if not folder:
        return AuditSubject(at_path)
    return AuditSubject(catalogue_of(targets + targets_for(session)), named_folder=folder.root.path)
