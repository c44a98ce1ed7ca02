"""`fusty check`: scanning now, with no daemon and no regard for answers."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from fusty.model import Finding, Level
from fusty.operations.session import Session
from fusty.operations.targets import targets_for
from fusty.scan import Scan


def check(session: Session, paths: Sequence[Path], *, as_format: str | None, since: str | None) -> list[Scan]:
    """Scan the paths, or this project and the global roots. With `since`, keep what changed after that commit."""
    targets = targets_for(session, paths, as_format)
    if not since:
        return session.scan(targets)

    from fusty.history.since import changes_since

    if not paths:
        # The commit is this project's, and means nothing in a global root.
        targets = [target for target in targets if not target.scope.root]
    return [changes_since(since, session.scanner, target, session.today) for target in targets]


def fails(findings: Iterable[Finding], fail_on: Level | None) -> bool:
    """Whether any finding has this level or a higher one. With no level, nothing fails."""
    return fail_on is not None and any(finding.level >= fail_on for finding in findings)
