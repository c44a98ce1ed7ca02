"""The scripts, targets and recipes that knowledge names, and that their manifests no longer have."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from posixpath import dirname, join, normpath

from msgspec import Struct

from fusty.evidence.claims import manifests as sections
from fusty.evidence.claims.checkout import Breakage, Checkout
from fusty.evidence.claims.manifest_history import Manifests
from fusty.evidence.claims.manifests import ANY_NAME, Facts, package_name
from fusty.model import Document
from fusty.text.claims.claim import CommandClaim

_SECTIONS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), sections.NODE),
    **dict.fromkeys(("uv", "poetry", "pdm", "hatch", "rye", "poe"), sections.PYTHON),
    "make": sections.MAKE,
    "just": sections.JUST,
    "task": sections.TASK,
}
# The others can also run a program that a dependency brings.
_RUN_ONLY_SCRIPTS = frozenset({"npm", "make", "just", "task", "poe"})
_OWN_NAME_VARIABLES = ("$@", "$(@", ".TASK", "npm_lifecycle_event")


class DeadCommand(Struct, frozen=True):
    """A claim of a script that is gone."""

    document: Document
    claim: CommandClaim
    manifest: str
    breakage: Breakage
    new_name: str = ""  # the one script that took over its recipe, if the manifest has that now


def dead_commands(
    checkout: Checkout, manifests: Manifests, claims: Mapping[Document, Sequence[CommandClaim]]
) -> list[DeadCommand]:
    """Return the claims of scripts that the nearest manifest once had, and that no manifest of its kind has now."""
    failing = [
        (document, claim, _manifests_meant(checkout, manifests, document, claim))
        for document, of_file in claims.items()
        for claim in of_file
        if not _may_run(manifests, claim) and checkout.speaks_of_this_branch(document)
    ]
    manifests.read_past({path for *_, paths in failing for path in paths})
    dead = []
    for document, claim, paths in failing:
        key = _key(claim)
        for path in paths:
            if step := manifests.ending_of(path, lambda facts: key in facts):  # noqa: B023
                dead.append(DeadCommand(document, claim, path, step.breakage, _new_name(manifests, path, key)))
                break
    return dead


def _key(claim: CommandClaim) -> str:
    return f"{_SECTIONS[claim.runner]} {claim.name}"


def _may_run(manifests: Manifests, claim: CommandClaim) -> bool:
    """Whether any manifest has the script, or might. The text around a command may well say where to run it."""
    paths = manifests.having(_SECTIONS[claim.runner])
    if named := _named_package(manifests, claim):
        paths = named if claim.runner in _RUN_ONLY_SCRIPTS else [*named, *_providers(manifests, claim)]
    return any(_may_have(manifests.present(path), claim) for path in paths)


def _named_package(manifests: Manifests, claim: CommandClaim) -> list[str]:
    """Return the living manifests that a workspace option picks, by their package's name or their folder."""
    # Yarn finds a script with a colon in its name in any package.
    if not claim.package or _SECTIONS[claim.runner] != sections.NODE or (claim.runner == "yarn" and ":" in claim.name):
        return []
    name = f"{sections.PACKAGE} {claim.package}"
    present = {path: manifests.present(path) or {} for path in manifests.having(sections.NODE)}
    by_name = [path for path, facts in present.items() if name in facts]
    return by_name or [path for path, facts in present.items() if facts and dirname(path) == normpath(claim.package)]


def _providers(manifests: Manifests, claim: CommandClaim) -> list[str]:
    """Return the manifests that depend on a package with a script's name, whose program any package may run."""
    dependency = f"{sections.DEPENDENCY} {package_name(claim.name)}"
    return [path for path in manifests.having(sections.NODE) if dependency in (manifests.present(path) or {})]


def _may_have(facts: Facts | None, claim: CommandClaim) -> bool:
    key = _key(claim)
    if facts is None or key in facts:
        return True
    if claim.runner not in _RUN_ONLY_SCRIPTS and f"{sections.DEPENDENCY} {package_name(claim.name)}" in facts:
        return True
    return any(ANY_NAME in pattern and fnmatchcase(key, pattern) for pattern in facts)


def _manifests_meant(checkout: Checkout, manifests: Manifests, document: Document, claim: CommandClaim) -> list[str]:
    section = _SECTIONS[claim.runner]
    if claim.in_workspace:
        return _named_package(manifests, claim) or manifests.having(section)
    folders = [normpath(join(folder, claim.folder)) for folder in checkout.folders_for(document)]
    return manifests.in_folders(section, folders)


def _is_telling(recipe: str) -> bool:
    """Whether two scripts with this recipe do the same. One that uses its own name does not."""
    return bool(recipe.strip()) and not any(variable in recipe for variable in _OWN_NAME_VARIABLES)


def _new_name(manifests: Manifests, path: str, key: str) -> str:
    """Follow a script through each change that gave its recipe to just one new name, and return the name it has now."""
    section = key.partition(" ")[0]
    steps = manifests.steps(path)
    last = next(at for at, step in enumerate(steps) if key in step.before)
    for step in reversed(steps[: last + 1]):
        if key in step.before and key not in step.after:
            recipe = step.before[key]
            heirs = [new for new, value in step.after.items() if value == recipe and new not in step.before]
            if len(heirs) != 1 or not _is_telling(recipe) or not heirs[0].startswith(f"{section} "):
                return ""
            key = heirs[0]
    return key.partition(" ")[2] if key in (manifests.present(path) or {}) else ""
