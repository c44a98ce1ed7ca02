"""A root's claims, and the verdicts on them. Each kind is judged when a check first asks."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TypeVar

from fusty.evidence.claims.checkout import Checkout
from fusty.evidence.claims.commands import DeadCommand, dead_commands
from fusty.evidence.claims.fates import Fates
from fusty.evidence.claims.manifest_history import Manifests
from fusty.evidence.claims.paths import DeadPath, dead_paths
from fusty.evidence.claims.symbols import DeadSymbol, dead_symbols
from fusty.evidence.claims.versions import WrongVersion, wrong_versions
from fusty.evidence.commits import CommitHistories
from fusty.evidence.git import GitError, Repository
from fusty.model import Document, digest_of
from fusty.reading.reader import Reader
from fusty.text.claims.claim import Claims, PathClaim
from fusty.text.claims.reader import claims_in
from fusty.text.patterns import lazy
from fusty.text.source import decode_text

T = TypeVar("T")

_FEWEST_BYTES_TO_CACHE = 500
_MOST_FILES_TO_CACHE = 400

# These record past work in the names of its time, or speak of somebody else's project.
_NOT_ABOUT_THIS_PRESENT = lazy(
    r"(?:^|/)(?:assets|templates?|examples?|samples?|fixtures)/"
    r"|(?:^|[/_-])(?:progress|changelog|history|journal|sessions?)(?:[_-][^/]*)?\.\w+$|\d{4}[-_]\d\d[-_]\d\d",
    re.IGNORECASE,
)


class RootClaims:
    """What some of a root's files claim. If git fails, or lacks the history, a claim is unknown and never dead."""

    def __init__(
        self, reader: Reader, documents: Sequence[Document], repository: Repository | None, histories: CommitHistories
    ) -> None:
        self._reader = reader
        self._documents = [document for document in documents if not _NOT_ABOUT_THIS_PRESENT.search(document.path)]
        self._repository = repository
        self._histories = histories

    @cached_property
    def _claims(self) -> dict[Document, Claims]:
        claims = {}
        for document in self._documents if self._repository else ():
            claims[document] = self._reader.derived_from(document, "claims", partial(self._read, document))
        return claims

    def _read(self, document: Document) -> Claims:
        """Return a file's claims that are in force, with the paths that its front matter says it is about."""
        found = self._claims_in_text(document)
        declared = [PathClaim(mention.line, mention.path) for mention in document.mentions if mention.is_declared]
        return Claims(
            paths=tuple(claim for claim in (*declared, *found.paths) if document.is_in_force(claim.line)),
            commands=tuple(claim for claim in found.commands if document.is_in_force(claim.line)),
            symbols=tuple(claim for claim in found.symbols if document.is_in_force(claim.line)),
            versions=tuple(claim for claim in found.versions if document.is_in_force(claim.line)),
        )

    def _claims_in_text(self, document: Document) -> Claims:
        """Return what a file's text claims. That is cached on disk if the file is of some size, and as HEAD has it."""
        data = self._reader.read(document.path) or b""

        def read() -> Claims:
            return claims_in(decode_text(data))

        is_worth_keeping = len(data) >= _FEWEST_BYTES_TO_CACHE and len(self._documents) <= _MOST_FILES_TO_CACHE
        # A damaged file may hold a credential, of which no further copy is wanted.
        checkout = self._checkout if is_worth_keeping and not document.damage else None
        if checkout is None or checkout.history.tree.get(checkout.path_of(document) or "") != digest_of(data):
            return read()
        return checkout.remembered(f"claims {digest_of(data)}", Claims, read)

    @cached_property
    def _checkout(self) -> Checkout | None:
        if self._repository is None:
            return None
        try:
            return Checkout(self._reader, self._histories.of(self._repository), self._histories)
        except GitError:
            return None

    @cached_property
    def _manifests(self) -> Manifests:
        assert self._checkout is not None
        return Manifests(self._checkout)

    def _judged(self, has_claims: bool, judge: Callable[[Checkout], list[T]]) -> list[T]:
        if not has_claims or self._checkout is None:
            return []
        try:
            return judge(self._checkout)
        except GitError:
            return []
        finally:
            self._histories.save_answers(self._checkout.history)

    @cached_property
    def dead_paths(self) -> list[DeadPath]:
        """The named paths that were deleted or renamed."""
        claims = {document: found.paths for document, found in self._claims.items() if found.paths}
        return self._judged(bool(claims), lambda checkout: dead_paths(checkout, claims))

    def lines_naming(self, dead: DeadPath) -> set[int]:
        """Return the lines of a dead path's file that beyond doubt name it, and would get the same new name."""
        return self._lines_by_dead_path.get((dead.document.path, dead.claim.name, dead.replacement), set())

    @cached_property
    def _lines_by_dead_path(self) -> dict[tuple[str, str, str], set[int]]:
        lines: dict[tuple[str, str, str], set[int]] = {}
        for dead in self.dead_paths:
            if not dead.is_doubtful:
                lines.setdefault((dead.document.path, dead.claim.name, dead.replacement), set()).add(dead.claim.line)
        return lines

    @cached_property
    def dead_commands(self) -> list[DeadCommand]:
        """The named scripts, targets and recipes that their manifests no longer have."""
        claims = {document: found.commands for document, found in self._claims.items() if found.commands}
        return self._judged(bool(claims), lambda checkout: dead_commands(checkout, self._manifests, claims))

    def lines_running(self, dead: DeadCommand) -> set[int]:
        """Return the lines of a dead command's file that have it, written in the same way."""
        return self._lines_by_dead_command[_as_written(dead)]

    @cached_property
    def _lines_by_dead_command(self) -> dict[tuple[str, str, str, bool], set[int]]:
        lines: dict[tuple[str, str, str, bool], set[int]] = {}
        for dead in self.dead_commands:
            lines.setdefault(_as_written(dead), set()).add(dead.claim.line)
        return lines

    @cached_property
    def dead_symbols(self) -> list[DeadSymbol]:
        """The named identifiers and environment variables that the code no longer has."""
        claims = {document: found.symbols for document, found in self._claims.items() if found.symbols}
        return self._judged(bool(claims), lambda checkout: dead_symbols(checkout, claims))

    @cached_property
    def wrong_versions(self) -> list[WrongVersion]:
        """The versions that the manifests have moved on from."""
        claims = {document: found.versions for document, found in self._claims.items() if found.versions}
        return self._judged(bool(claims), lambda checkout: wrong_versions(checkout, self._manifests, claims))

    def is_committed(self, document: Document) -> bool:
        """Whether HEAD has a file, in any version."""
        checkout = self._checkout
        return checkout is not None and checkout.path_of(document) in checkout.history.tree

    def new_places(self, files: Sequence[str]) -> dict[str, str]:
        """Return where those of some missing files are now that git shows were renamed. All paths are absolute."""

        def judge(checkout: Checkout) -> list[tuple[str, str]]:
            fates = Fates(checkout)
            paths = {path for file in files if (path := checkout.repository.relative(file)) and fates.is_gone(path)}
            moved = {path: fate.present_name for path, fate in fates.of(paths).items() if fate.present_name}
            return [(checkout.absolute(old), checkout.absolute(new)) for old, new in moved.items()]

        return dict(self._judged(bool(files), judge))


def _as_written(dead: DeadCommand) -> tuple[str, str, str, bool]:
    return dead.document.path, dead.claim.runner, dead.claim.name, dead.claim.is_shorthand
