"""After each scan: back up what changed, and work out whether anything was lost."""

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct

from fusty.checks.registry import Tag, has_tag
from fusty.edits.own_changes import key_of
from fusty.evidence.git import GitError
from fusty.formats.parsed_root import ParsedRoot
from fusty.history import excuses, losses, missing
from fusty.history.missing import Text
from fusty.history.vault import FileOutline, Removal, RootState, VersionStore
from fusty.model import Document, Finding, Root, digest_of, short_id
from fusty.projects.scopes import is_personal
from fusty.reading.reader import Reader
from fusty.scan import Scan
from fusty.settings.layers import Layered
from fusty.store.state import State
from fusty.text.source import decode_text

# An editor's save and a checkout both leave files briefly absent, so one look proves nothing.
SECOND_LOOK = 0.6


class Tracked(Struct):
    findings: list[Finding] = []
    unsure: bool = False  # look again in a moment
    recent: bool = False  # the text may still turn up where no watch would see it
    full: bool = False


def text_of(data: bytes | None) -> Text:
    return Text(decode_text(data or b"").split("\n"))


class LossDetector:
    def __init__(self, vault: VersionStore, state: State, scan: Scan, own: Layered, now: float) -> None:
        self._vault = vault
        self._state = state
        self._scan = scan
        self._scope = scan.scope.key
        self._own = own  # the alarm is the person's, so a repository's settings have no say
        self._now = now
        self._result = Tracked()
        self._added: list[str] = []
        self._replaced: list[str] = []
        self._oversized = cache(
            lambda: {(f.root_name, f.path) for f in state.findings(self._scope) if has_tag(f.check, Tag.FILE_SIZE)}
        )
        self._old = cache(lambda digest: text_of(vault.content(digest)))

    def run(self) -> Tracked:
        vault = self._vault
        with vault.db.transaction():
            removals = vault.removals(self._scope, self._now - losses.WINDOW)
            fresh = list(self._back_up())
            removals += fresh
            self._settle(removals, fresh)
            for name in {removal.before.root.name for removal in removals}:
                losses.assign([r for r in removals if r.before.root.name == name and (r.entries or r.lines)])
            for removal in removals:
                vault.save(self._scope, removal)
            for digest in self._replaced:
                vault.release(digest)
        alarms: dict[str, list[Removal]] = {}
        for removal in removals:
            if removal.loss and (removal.entries or removal.lines):
                alarms.setdefault(removal.loss, []).append(removal)
                self._result.recent |= abs(self._now - removal.at) < losses.WINDOW
        self._result.findings = [f for members in alarms.values() for f in losses.finding(members, self._own)]
        return self._result

    def _reader(self, root: Root) -> Reader:
        return self._scan.finder.surroundings.reader(root)

    def _back_up(self) -> Iterator[Removal]:
        looks = self._vault.looks(self._scope)
        readings = {s.root.name: s.parsed for s in self._scan.snapshots if not s.left_behind}
        readings |= {name: ParsedRoot(root=look.root) for name, (_, look) in looks.items() if name not in readings}
        for name, parsed in readings.items():
            number, look = looks.get(name, (0, None))
            if look and _unmounted(look):
                continue
            repository = self._scan.finder.surroundings.repository(parsed.root.path)
            if look and repository and repository.is_busy(time.time()):
                self._result.unsure = True
                continue
            current = self._look(parsed.root)
            earlier = self._vault.digests(number)
            if earlier != {d.path: d.digest for d in parsed.documents} or (look and look.head != current.head):
                number = self._vault.save_look(self._scope, current)
                yield from self._update(number, look or current, parsed, earlier, comparing=bool(looks))

    def _look(self, root: Root) -> RootState:
        finder, head, device = self._scan.finder, "", 0
        with contextlib.suppress(GitError):
            head = (
                (repository := finder.surroundings.repository(root.path)) and finder.surroundings.git.head(repository)
            ) or ""
        with contextlib.suppress(OSError):
            device = root.path.stat().st_dev
        return RootState(root, time.time(), head, device)

    def _update(
        self, number: int, look: RootState, parsed: ParsedRoot, earlier: dict[str, str], *, comparing: bool
    ) -> Iterator[Removal]:
        vault, reader = self._vault, self._reader(parsed.root)
        absent = dict(earlier)
        changed = [document for document in parsed.documents if absent.pop(document.path, None) != document.digest]
        for document in changed:
            data = reader.read(document.path)
            if data is None or digest_of(data) != document.digest:
                self._result.unsure = True
                continue
            if document.path in earlier:
                yield from self._compare(number, look, document.path, earlier[document.path], data, document)
            elif comparing:
                self._added += decode_text(data).split("\n")
            vault.track(number, document)
            if vault.make_room((self._own.values.backups.max_mib << 20) - len(data) // 3):
                vault.keep(document.digest, data)
            else:
                self._result.full = True
        troubled = [problem.path for problem in parsed.problems if not problem.missing]
        for path, digest in absent.items():
            if any(bad == "." or f"{path}/".startswith(f"{bad}/") for bad in troubled):
                continue
            if _is_gone(reader.absolute(path)):
                yield from self._compare(number, look, path, digest, b"", None)
            vault.untrack(number, path)
        self._replaced += [*(earlier[d.path] for d in changed if d.path in earlier), *absent.values()]

    def _compare(
        self, number: int, look: RootState, path: str, digest: str, data: bytes, document: Document | None
    ) -> Iterator[Removal]:
        before, after = self._vault.outline(number, path), FileOutline.of(document) if document else None
        old, new = self._old(digest), text_of(data)
        self._added += missing.added_lines(old, before, new, after) if after else []
        if not any(old.lines):
            return  # there was no room to back it up
        removal = Removal(short_id(self._scope, path, digest, str(self._now)), look, path, digest, before, self._now)
        missing.compare(removal, old, new, after)
        removal.rootless = not os.path.lexists(look.root.path)
        if removal.entries or removal.lines:
            own = key_of(look.root.absolute(path), digest, document.digest if document else "")
            removal.excuse = "fusty" if self._state.marked("own-change", own) else losses.routine(removal)
            removal.oversized = not removal.emptied and (look.root.name, path) in self._oversized()
            yield removal

    def _settle(self, removals: list[Removal], fresh: list[Removal]) -> None:
        added = Text(self._added)
        for removal in removals if self._added else ():
            missing.strike(removal, self._old(removal.digest), added, exact=False)
            if not removal.excuse and missing.was_consolidated(removal, added):
                removal.excuse = "consolidated"
        doubtful = [r for r in removals if not r.excuse and (r.entries or r.lines)]
        if not losses.is_loss(doubtful) and not any(removal.loss for removal in doubtful):
            doubtful = [removal for removal in doubtful if removal in fresh]  # for git to explain while it can
        elif recent := [r for r in doubtful if abs(self._now - r.at) <= losses.WINDOW or not r.confirmed]:
            self._search(recent)
        pending = [(r, self._old(r.digest)) for r in doubtful if (r.entries or r.lines) and not r.confirmed]
        excuses.consult_git(self._scan.finder.surroundings.git, pending)
        for removal, _ in pending:
            if not removal.excuse and removal.oversized and removal.committed:
                removal.excuse = "trimmed"
            removal.confirmed = removal not in fresh and abs(self._now - removal.at) >= SECOND_LOOK / 2
        open_ones = [r for r in removals if not r.excuse and (r.entries or r.lines)]
        self._result.unsure |= losses.is_loss(open_ones) and any(not r.confirmed for r in open_ones)

    def _search(self, removals: Sequence[Removal]) -> None:
        """Before an alarm, and while it is young: look through the roots, and through what is new in the project."""
        for text in self._everywhere(
            min(removal.before.at for removal in removals), any(not r.confirmed for r in removals)
        ):
            for removal in removals:
                missing.strike(removal, self._old(removal.digest), text, exact=True)

    def _everywhere(self, since: float, thorough: bool) -> Iterator[Text]:
        for snapshot in self._scan.snapshots if thorough else ():
            reader = self._reader(snapshot.root)
            yield from (text_of(reader.read(document.path)) for document in snapshot.parsed.documents)
        locations = self._scan.finder.surroundings.locations
        if locations and not is_personal(self._scan.scope.path, locations) and not self._scan.scope.root:
            yield from excuses.written_nearby(self._scan.scope.path, since - 1)


def _is_gone(path: str) -> bool:
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
    return False


def _unmounted(look: RootState) -> bool:
    """Its folder is missing or empty, and what is there now is on another disk, or a link to nothing."""
    path: Path = look.root.path
    with contextlib.suppress(OSError):
        if os.listdir(path):
            return False
    nearest = next(folder for folder in (path, *path.parents) if os.path.lexists(folder))
    return not os.path.exists(nearest) or nearest.stat().st_dev != look.device != 0
