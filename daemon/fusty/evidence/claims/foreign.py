"""Which paths seem to be another project's, going by the company that they keep."""

from collections import defaultdict
from collections.abc import Sequence
from posixpath import basename, normpath, splitext

from fusty.evidence.claims.checkout import Checkout
from fusty.text.claims.claim import PathClaim

# A tree of this repository also lists a few things that git never had, such as its build folder.
_MOST_STRANGE_IN_A_TREE = 1 / 3
_MOST_STRANGE_IN_A_FILE = 2 / 3
_FEWEST_STRANGE_IN_A_FILE = 3


def foreign_claims(checkout: Checkout, claims: Sequence[PathClaim]) -> set[PathClaim]:
    """Return those of one file's claims that stand among paths which this repository never had.

    A template's layout, or a skill for other people's projects, matches an old path here only by chance.
    """
    if _is_foreign_file(checkout, claims):
        return set(claims)
    trees = defaultdict(list)
    for claim in claims:
        if claim.tree:
            trees[claim.tree].append(claim)
    in_trees = {claim for tree in trees.values() if _is_foreign_tree(checkout, tree) for claim in tree}
    return in_trees | {claim for claim in claims if _is_run_elsewhere(checkout, claim)}


def _is_foreign_file(checkout: Checkout, claims: Sequence[PathClaim]) -> bool:
    # Without a folder and an ending, a name may be a package, a branch or a method.
    sure = {claim.name for claim in claims if "/" in claim.name.rstrip("/") and _has_ending(claim.name)}
    strange = sum(not _was_ever_here(checkout, name) for name in sure)
    return strange >= _FEWEST_STRANGE_IN_A_FILE and strange > _MOST_STRANGE_IN_A_FILE * len(sure)


def _is_foreign_tree(checkout: Checkout, tree: Sequence[PathClaim]) -> bool:
    below_root = [claim.name for claim in tree if "/" in claim.name.rstrip("/")]
    strange = [name for name in below_root if not _was_ever_here(checkout, name)]
    has_placeholder = any("[" in name for name in strange)
    return has_placeholder or len(strange) > _MOST_STRANGE_IN_A_TREE * len(below_root)


def _is_run_elsewhere(checkout: Checkout, claim: PathClaim) -> bool:
    """Whether a command follows a `cd` to a folder that this repository never had."""
    folder = basename(claim.folder)
    return folder not in ("", ".", "..") and folder not in checkout.by_name


def _has_ending(name: str) -> bool:
    return name.endswith("/") or bool(splitext(name)[1])


def _was_ever_here(checkout: Checkout, name: str) -> bool:
    """Whether git has or had a path that ends like this. Its first part may be the project's own name."""
    path = normpath(name).rpartition("../")[2]
    without_root = path.partition("/")[2]
    return bool(checkout.ending_in(path)) or without_root in checkout.ending_in(without_root)
