"""The versions that knowledge gives, and that the manifests have moved on from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial

from msgspec import Struct

from fusty.evidence.claims.checkout import Breakage, Checkout
from fusty.evidence.claims.manifest_history import Manifests
from fusty.evidence.claims.manifests import ANY_NAME, DEPENDENCY, PIN, Facts, package_name
from fusty.model import Document
from fusty.text.claims.claim import LANGUAGES, VersionClaim
from fusty.text.patterns import lazy

_REQUIREMENT = lazy(r"\s*(>=?|[\^~=v]*)\s*v?(\d+(?:\.\d+)*)")
# Packages by these names exist, but the word before a number rarely means one.
_PLAIN_WORDS = frozenset({"step", "port", "line", "level", "version", "node", "time", "path", "process", "config"})


class WrongVersion(Struct, frozen=True):
    """A claim of a version that a manifest once gave."""

    document: Document
    claim: VersionClaim
    name: str  # the part of the claim's name that is the package's
    manifest: str
    breakage: Breakage
    requirement: str  # what the manifest gives now; empty if it has dropped it
    replacement: str = ""  # the version as the claim would give it now, if the manifests agree on one


class _Requirement(Struct, frozen=True):
    """What a manifest asks of a package."""

    version: tuple[int, ...]
    is_open: bool  # any later version will do
    is_pin: bool


def wrong_versions(
    checkout: Checkout, manifests: Manifests, claims: Mapping[Document, Sequence[VersionClaim]]
) -> list[WrongVersion]:
    """Return the claims that a manifest once bore out, and that none does now."""
    everywhere = manifests.having(DEPENDENCY) if any(claims.values()) else []
    present = [manifests.present(path) for path in everywhere]
    if not everywhere or None in present:
        return []
    known = [facts for facts in present if facts]
    failing = [
        (document, claim)
        for document, of_file in claims.items()
        for claim in of_file
        if _is_contradicted(claim, known) and checkout.speaks_of_this_branch(document)
    ]
    # The nearest manifests first, and then any other that has the package.
    meant = {
        (document, claim): [
            *manifests.in_folders(DEPENDENCY, checkout.folders_for(document)),
            *(path for path in everywhere if _name_in(claim, [manifests.present(path) or {}])),
        ]
        for document, claim in failing
    }
    manifests.read_past({path for paths in meant.values() for path in paths})
    found = (_wrong(manifests, document, claim, paths, known) for (document, claim), paths in meant.items())
    return [wrong for wrong in found if wrong]


def _is_contradicted(claim: VersionClaim, manifests: Sequence[Facts]) -> bool:
    """Whether no manifest bears a claim out. A name that none has must look like a package's, with its version."""
    name = _name_in(claim, manifests)
    if not name:
        if any(f"{DEPENDENCY} {ANY_NAME}" in facts for facts in manifests):
            return False
        last_word = claim.name.rpartition(" ")[2]
        return package_name(last_word) not in _PLAIN_WORDS and (len(claim.version) > 1 or last_word[0].isupper())
    requirements = [requirement for facts in manifests for requirement in _requirements_of(name, facts)]
    if claim.or_later:
        requirements = [requirement for requirement in requirements if requirement is None or not requirement.is_pin]
    return bool(requirements) and not any(_bears_out(requirement, claim, name) for requirement in requirements)


def _wrong(
    manifests: Manifests, document: Document, claim: VersionClaim, paths: Sequence[str], known: Sequence[Facts]
) -> WrongVersion | None:
    name_now = _name_in(claim, known)
    for path in paths:
        step = manifests.ending_of(path, partial(_gave, claim, name_now))
        if step is None:
            continue
        name = name_now or _name_in(claim, [step.before])
        now = [facts[key] for facts in (manifests.present(path) or {}, *known) for key in _keys(name) if key in facts]
        versions = {
            found.version[: len(claim.version)] for facts in known for found in _requirements_of(name, facts) if found
        }
        replacement = ".".join(map(str, versions.pop())) if len(versions) == 1 else ""
        return WrongVersion(document, claim, name, path, step.breakage, now[0] if now else "", replacement)
    return None


def _gave(claim: VersionClaim, name_now: str, facts: Facts) -> bool:
    """Whether a manifest gave just the version that is claimed."""
    name = name_now or _name_in(claim, [facts])
    found = [requirement for requirement in _requirements_of(name, facts) if requirement]
    return any(
        _significant(requirement.version, claim, name) == _significant(claim.version, claim, name)
        for requirement in found
    )


def _name_in(claim: VersionClaim, manifests: Sequence[Facts]) -> str:
    """Return the claim's two words, or else its last, if any of these manifests has a package by that name."""
    for name in (claim.name, claim.name.rpartition(" ")[2]):
        if any(key in facts for key in _keys(name) for facts in manifests):
            return name
    return ""


@lru_cache(maxsize=1024)  # it is asked for each claim in each version of each manifest
def _keys(name: str) -> tuple[str, str]:
    package = package_name(name)
    return f"{DEPENDENCY} {package}", f"{PIN} {package}"


def _requirements_of(name: str, facts: Facts) -> Iterator[_Requirement | None]:
    """Yield what a manifest asks of a package, or None for a requirement with no one lowest version."""
    for key in _keys(name):
        if key not in facts:
            continue
        match = _REQUIREMENT.match(facts[key])
        if match is None or "||" in facts[key]:
            yield None
        else:
            version = tuple(int(part) for part in re.findall(r"\d+", match[2]))
            yield _Requirement(version, is_open=match[1].startswith(">"), is_pin=key.startswith(PIN))


def _bears_out(requirement: _Requirement | None, claim: VersionClaim, name: str) -> bool:
    if requirement is None:
        return True
    given = _significant(requirement.version, claim, name)
    claimed = _significant(claim.version, claim, name)[: len(given)]
    return given <= claimed if claim.or_later or requirement.is_open else given == claimed


def _significant(version: tuple[int, ...], claim: VersionClaim, name: str) -> tuple[int, ...]:
    """Return as much of a version as tells it from others, and no more than the claim gives."""
    by_minor = package_name(name) in LANGUAGES or claim.version[0] == 0
    return version[: min(2 if by_minor else 1, len(claim.version))]
