"""The paths that knowledge names, and that are gone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from posixpath import basename, dirname, join, normpath, relpath, splitext

from msgspec import Struct
from msgspec.structs import replace

from fusty.evidence.claims.checkout import Checkout
from fusty.evidence.claims.dating import before_saving, committed_at
from fusty.evidence.claims.fates import Fate, Fates
from fusty.evidence.claims.foreign import foreign_claims
from fusty.evidence.claims.on_demand import made_on_demand
from fusty.evidence.commits import Commit
from fusty.model import Document
from fusty.text.claims.claim import PathClaim, PathForm
from fusty.text.patterns import lazy

# Any project may have these, so the bare name is as likely a kind of file as the one that was here.
_COMMON_NAME = lazy(
    r"(?:index|main|config|settings|setup|package|pyproject|requirements|tsconfig|manifest|__init__|Cargo|go)\.\w+"
    r"|[A-Z]+\.md|.*[.-]lock(?:b|\.\w+)?"
)
# Work on a branch can name a path that went a short while before, without its author knowing.
_SECONDS_TO_LEARN_OF_A_REMOVAL = 14 * 24 * 60 * 60

_PUT_AWAY = lazy(r"(?i)(?:^|/)[_.]?(?:archived?|archives|attic|backups?|deprecated|legacy|old)/")
_MAIN_FILES_OF_A_FOLDER = frozenset({"index", "__init__", "mod", "README", "SKILL"})


class DeadPath(Struct, frozen=True):
    """A claim of a path that is gone."""

    document: Document
    claim: PathClaim
    fate: Fate
    replacement: str = ""  # the present name, as the claim's author would write it
    doubt: str = ""  # why the line may well mean something else, though the path is gone
    has_heir: bool = False  # it was renamed, and what took its place exists

    @property
    def is_doubtful(self) -> bool:
        """Whether the line may well mean something else."""
        return bool(self.doubt)


class _Suspect(Struct, frozen=True):
    """A claim, and the path that it meant if git has seen that go."""

    document: Document
    claim: PathClaim
    path: str  # from the top of the repository
    base: str  # the folder from which the claim is written
    is_weak: bool  # a bare name or the end of a path, which counts only if that existed when it was written
    is_written_late: bool = False  # long after the path went, and so perhaps knowingly


def dead_paths(checkout: Checkout, claims: Mapping[Document, Sequence[PathClaim]]) -> list[DeadPath]:
    """Return the claims of paths that git saw go. One that never existed may be an example or a branch."""
    fates = Fates(checkout)
    suspects = [
        suspect
        for document, of_file in claims.items()
        for claim in of_file
        if (suspect := _suspect(checkout, fates, document, claim))
    ]
    suspects = _dated(checkout, fates, _on_every_branch(checkout, suspects))
    known = fates.of({suspect.path for suspect in suspects})
    suspects = [suspect for suspect in _without_contents_of_dead_folders(suspects) if suspect.path in known]
    suspects = [
        suspect for suspect in suspects if not _is_lone_folder(suspect.claim) or _was_renamed_at_the_top(suspect, known)
    ]
    made = made_on_demand(checkout, fates, {suspect.path for suspect in suspects})
    documents = {suspect.document for suspect in suspects}
    foreign = {document: foreign_claims(checkout, claims[document]) for document in documents}
    dead = []
    for suspect in suspects:
        fate = known[suspect.path]
        doubt = _doubt(suspect, is_made=suspect.path in made, is_foreign=suspect.claim in foreign[suspect.document])
        has_heir = bool(fate.present_name) and _is_heir(fate.present_name, suspect.path)
        replacement = _replacement(suspect, fate) if has_heir else ""
        dead.append(DeadPath(suspect.document, suspect.claim, fate, replacement, doubt, has_heir))
    return dead


def _doubt(suspect: _Suspect, *, is_made: bool, is_foreign: bool) -> str:
    """Return why a line may not mean the path that is gone, or "" if nothing suggests that."""
    if suspect.is_written_late:
        return "the line was written long after the path went, and so may mean another"
    if is_made:
        return "the path may be made on demand"
    if is_foreign:
        return "the text may be about another project"
    if _COMMON_NAME.fullmatch(suspect.claim.name):
        return "any project may have a file of that name"
    return ""


def _is_lone_folder(claim: PathClaim) -> bool:
    """Whether a claim is like `projects/`, which is as likely a kind of folder as one in this repository."""
    return claim.name.endswith("/") and "/" not in normpath(claim.name) and claim.form is not PathForm.TREE


def _was_renamed_at_the_top(suspect: _Suspect, fates: Mapping[str, Fate]) -> bool:
    """Whether a folder at the top of the repository is still there, under another name."""
    present = fates[suspect.path].present_name
    return bool(present) and dirname(present) == dirname(suspect.path) == ""


def _suspect(checkout: Checkout, fates: Fates, document: Document, claim: PathClaim) -> _Suspect | None:
    name = normpath(claim.name)
    if basename(name) not in checkout.by_name:
        return None
    candidates = _candidates(checkout, document, claim)
    if any(checkout.has(path) for path in candidates):
        return None
    longer = [] if claim.form is PathForm.LINK else _ending_in(checkout, claim)
    if any(checkout.has(path) for path in longer) or _lacks_only_its_suffix(checkout, candidates):
        return None
    for path, base in candidates.items():
        if fates.is_gone(path):
            return _Suspect(document, claim, path, base, is_weak="/" not in name and claim.form is PathForm.PLAIN)
    gone = [path for path in longer if fates.is_gone(path)]
    # A short name that could as well be a branch or a phrase, such as `origin/main`, is no evidence.
    if not gone or not (splitext(name)[1] or claim.name.endswith("/")):
        return None
    latest = min(gone, key=fates.commits_since_removal)
    return _Suspect(document, claim, latest, latest.removesuffix(name).rstrip("/"), is_weak=True)


def _candidates(checkout: Checkout, document: Document, claim: PathClaim) -> dict[str, str]:
    """Return the paths that the author may have meant, each with the folder that it starts from."""
    names = [claim.name]
    if claim.form is PathForm.TREE and "/" in claim.name.rstrip("/"):
        names.append(claim.name.partition("/")[2])  # a tree often starts with the project's own name
    folders = checkout.folders_for(document)
    bases = [*(normpath(join(folder, claim.folder)) for folder in folders if claim.folder), *folders]
    candidates: dict[str, str] = {}
    for name in names:
        for base in bases:
            path = normpath(join(base, name))
            if not path.startswith(("../", "/")) and path not in (".", ".."):
                candidates.setdefault(path, base)
    return candidates


def _ending_in(checkout: Checkout, claim: PathClaim) -> list[str]:
    """Return the paths, past and present, that a claim could be short for."""
    name = normpath(claim.name)
    return [path for path in checkout.ending_in(name) if path != name]


def _lacks_only_its_suffix(checkout: Checkout, candidates: Mapping[str, str]) -> bool:
    """Whether a file exists that an import or a command would find under one of these names, like `tool.js`."""
    for path in candidates:
        if not splitext(path)[1]:
            beside = checkout.history.at_head_under(dirname(path))
            if any(splitext(file)[0] == path and checkout.has(file) for file in beside):
                return True
    return False


def _on_every_branch(checkout: Checkout, suspects: list[_Suspect]) -> list[_Suspect]:
    """Leave out what memory outside git says of a path that only this branch has lost."""
    shared = [suspect for suspect in suspects if not checkout.speaks_of_this_branch(suspect.document)]
    if not shared:
        return suspects
    asked = [f"{checkout.default_branch}:{suspect.path}" for suspect in shared]
    answers = checkout.git.run(checkout.repository, "cat-file", "--batch-check=found", lines=asked).splitlines()
    alive = {suspect for suspect, answer in zip(shared, answers, strict=False) if answer == b"found"}
    return [suspect for suspect in suspects if suspect not in alive]


def _dated(checkout: Checkout, fates: Fates, suspects: list[_Suspect]) -> list[_Suspect]:
    """Leave out the weak claims whose path did not exist when they were written, and mark those written late."""
    names: dict[Document, set[str]] = defaultdict(set)
    for suspect in suspects:
        names[suspect.document].add(_as_it_stands(suspect.claim))
    committed = committed_at(checkout, names)
    written = before_saving(checkout, names) | committed
    kept = []
    for suspect in suspects:
        key = (suspect.document.path, _as_it_stands(suspect.claim))
        if not suspect.is_weak:
            is_late = key in committed and _went_long_before(checkout, fates, suspect.path, committed[key])
            kept.append(replace(suspect, is_written_late=is_late))
        elif key in written and _existed_at(checkout, fates, suspect.path, written[key]):
            kept.append(suspect)
    return kept


def _went_long_before(checkout: Checkout, fates: Fates, path: str, commit: Commit) -> bool:
    removal = fates.commit_that_removed(path)
    if removal is None or checkout.history.position_of(removal) <= checkout.history.position_of(commit):
        return False
    return commit.at - removal.at > _SECONDS_TO_LEARN_OF_A_REMOVAL


def _as_it_stands(claim: PathClaim) -> str:
    """Return the text of a claim as its line has it. A tree's line has only the last name."""
    return basename(normpath(claim.name)) if claim.form is PathForm.TREE else claim.name


def _existed_at(checkout: Checkout, fates: Fates, path: str, commit: Commit) -> bool:
    history = checkout.history
    position = history.position_of(commit)
    removal = fates.commit_that_removed(path)
    added = max((history.positions_by_path[file][-1] for file in history.paths_under(path)), default=position)
    return added >= position and (removal is None or history.position_of(removal) < position)


def _without_contents_of_dead_folders(suspects: list[_Suspect]) -> list[_Suspect]:
    """Leave out the lines of a tree that stand below a folder which is reported, and repeats on one line."""
    in_trees = {(suspect.document.path, suspect.path) for suspect in suspects if suspect.claim.form is PathForm.TREE}
    links = {(suspect.document.path, suspect.claim.line) for suspect in suspects if suspect.claim.form is PathForm.LINK}
    kept: dict[tuple[str, int, str, bool, str], _Suspect] = {}
    for suspect in suspects:
        is_inside = suspect.claim.form is PathForm.TREE and (suspect.document.path, dirname(suspect.path)) in in_trees
        if not is_inside:
            is_glob = suspect.claim.form is PathForm.GLOB  # which is mended in another way
            place = (suspect.document.path, suspect.claim.line)
            spelling = suspect.claim.name if place in links else ""  # a label must not hide its target
            kept.setdefault((*place, suspect.path, is_glob, spelling), suspect)
    return list(kept.values())


def is_put_away(path: str) -> bool:
    """Whether a file lies in a folder that is named like an archive."""
    return bool(_PUT_AWAY.search(path))


def _is_heir(new: str, old: str) -> bool:
    """Whether what git calls a rename took the old path's place, as opposed to being a part of it or a relic."""
    old_stem, old_suffix = splitext(basename(old))
    new_stem, new_suffix = splitext(basename(new))
    if is_put_away(new) and not is_put_away(old):
        return False
    if new_stem == old_stem:
        return True
    was_split = basename(dirname(new)) == old_stem and new_stem not in _MAIN_FILES_OF_A_FOLDER
    return new_suffix == old_suffix and not was_split


def _replacement(suspect: _Suspect, fate: Fate) -> str:
    """Return the present name as the claim's author would write it: from the same folder, and with any `./`."""
    claim = suspect.claim
    present = fate.present_name
    if claim.form is PathForm.TREE:
        return ""
    base = suspect.base
    if suspect.is_weak and not present.startswith(f"{base}/"):
        base = ""  # it has left the folder that the short name took for granted
    written = relpath(f"/{present}", f"/{base}")
    if claim.name.endswith("/"):
        written += "/"
    if claim.name.startswith("./") and not written.startswith("../"):
        written = f"./{written}"
    return written
