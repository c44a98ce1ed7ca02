"""What a repository's manifests say now, and the changes by which they stopped saying something."""

import os
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from itertools import pairwise
from posixpath import dirname, join

from msgspec import Struct

from fusty.evidence.claims.checkout import Breakage, Checkout, breakage_of
from fusty.evidence.claims.manifests import Facts, facts_in, sections_in
from fusty.text.source import decode_text

_OTHERS_PACKAGES = ("/node_modules/", "/vendor/", "/fixtures/", "/testdata/")
_MOST_MANIFESTS = 500


class Step(Struct, frozen=True):
    """One change to a manifest."""

    breakage: Breakage
    before: Facts  # what it changed or removed, as that was
    after: Facts  # what it changed or added


class Manifests:
    """The manifests of one checkout. The past of one is read only once a claim has failed against the present."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._present: dict[str, Facts | None] = {}
        self._steps: dict[str, list[Step]] = {}

    @cached_property
    def _sections(self) -> dict[str, frozenset[str]]:
        """Every manifest that git has or had, and new ones beside those, with the sections that each can have."""
        found: dict[str, frozenset[str]] = {}
        for name, paths in self._checkout.by_name.items():
            if sections := sections_in(name):
                found |= {path: sections for path in paths if not any(part in f"/{path}" for part in _OTHERS_PACKAGES)}
        for folder in sorted({dirname(path) for path in found})[:_MOST_MANIFESTS]:
            found |= self._manifests_in(folder)
        return found

    def _manifests_in(self, folder: str) -> dict[str, frozenset[str]]:
        """Return the manifests in a folder of the work tree. One may have been renamed, and not committed yet."""
        try:
            names = os.listdir(self._checkout.absolute(folder))
        except OSError:
            return {}
        return {join(folder, name): sections for name in names if (sections := sections_in(name))}

    def having(self, section: str) -> list[str]:
        """Return the manifests, past and present, that can have a section, those nearest to the top first."""
        paths = [path for path, sections in self._sections.items() if section in sections]
        return sorted(paths, key=lambda path: (path.count("/"), path))[:_MOST_MANIFESTS]

    def in_folders(self, section: str, folders: Collection[str]) -> list[str]:
        """Return those of them that are in, or above, any of some folders, the deepest first."""
        above = [path for path in self.having(section) if any(_is_within(folder, dirname(path)) for folder in folders)]
        return above[::-1]

    def present(self, path: str) -> Facts | None:
        """Return what a manifest says in the work tree: nothing if it is gone, and None if that cannot be known."""
        if path not in self._present:
            data = self._checkout.read(path)
            if data is not None:
                self._present[path] = facts_in(path, decode_text(data))
            else:
                is_unknown = self._checkout.has(path) or self._checkout.repository.is_sparse()
                self._present[path] = None if is_unknown else {}
        return self._present[path]

    def read_past(self, paths: Collection[str]) -> None:
        """Read the changes to these manifests, asking git about all of them together."""
        checkout = self._checkout
        unread = [path for path in paths if path not in self._steps and not checkout.knows(f"manifest {path}")]
        names = [f"{commit.id}:{path}" for path in unread for commit in checkout.commits_to(path)]
        blobs = checkout.contents([*names, *(checkout.history.tree.get(path, "") for path in unread)])
        for path in paths:
            past = checkout.remembered(f"manifest {path}", _Past, partial(self._past_of, path, blobs))
            present = self.present(path)
            uncommitted = [] if present is None else [_step(Breakage(), past.at_head, present)]
            self._steps[path] = [*uncommitted, *past.steps]

    def ending_of(self, path: str, had_it: Callable[[Facts], bool]) -> Step | None:
        """Return the latest change to a manifest that ended something. `read_past` must have been given it."""
        return next((step for step in self._steps[path] if had_it(step.before)), None)

    def steps(self, path: str) -> list[Step]:
        """Return the changes to a manifest that `read_past` has been given, newest first."""
        return self._steps[path]

    def _past_of(self, path: str, blobs: dict[str, bytes]) -> "_Past":
        at_head = blobs.get(self._checkout.history.tree.get(path, ""))
        versions = list(self._versions(path, blobs))
        steps = [_step(breakage, before, after) for (breakage, after), (_, before) in pairwise(versions)]
        return _Past(facts_in(path, decode_text(at_head or b"")) or {}, [step for step in steps if step.before])

    def _versions(self, path: str, blobs: dict[str, bytes]) -> Iterator[tuple[Breakage, Facts]]:
        """Yield what a manifest said after each commit, newest first. A version that does not parse is passed over."""
        for at, commit in enumerate(self._checkout.commits_to(path)):
            data = blobs.get(f"{commit.id}:{path}")
            if data is None and at == 0 and path not in self._checkout.history.tree:
                yield breakage_of(commit), {}
            elif data is not None and (facts := facts_in(path, decode_text(data))) is not None:
                yield breakage_of(commit), facts


class _Past(Struct, frozen=True):
    at_head: Facts
    steps: list[Step]  # newest first


def _step(breakage: Breakage, before: Facts, after: Facts) -> Step:
    return Step(breakage, before=dict(before.items() - after.items()), after=dict(after.items() - before.items()))


def _is_within(folder: str, parent: str) -> bool:
    return not parent or f"{folder}/".startswith(f"{parent}/")
