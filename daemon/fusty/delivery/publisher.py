"""Keeping the queue true to the findings, the answers and the receipts. Callers hold the writers' lock."""

import os
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec import Struct

from fusty.delivery import policy, queue, summary
from fusty.delivery.lines import NudgeLine
from fusty.delivery.policy import Policy
from fusty.delivery.queue import Queue
from fusty.delivery.wording import Wording
from fusty.errors import NewerFormatError
from fusty.model import Finding, Level, Scope, short_id
from fusty.settings.layers import Config
from fusty.store.state import Answer, NudgeRecord, ScopeRecord, SpokenLine, State, ThrottleRecord
from fusty.system.files import locked
from fusty.system.locations import Locations

_RENEW_AFTER = 12 * 3600


class Notice(Struct, frozen=True):
    """A line that the desktop has yet to show."""

    scope: Scope
    throttle_key: str
    line: SpokenLine
    not_before: float = 0


class PublishResult(Struct):
    wake: float = float("inf")  # when time alone changes what this family should say
    notices: list[Notice] = []


def writers_lock(locations: Locations) -> AbstractContextManager[None]:
    return locked(locations.state / "queue.lock")


class Publisher:
    def __init__(self, locations: Locations, state: State, config: Config, wording: Wording, now: float) -> None:
        self.queue = Queue(locations)
        self.state = state
        self._locations = locations
        self.now = now
        self._config = config
        self._wording = wording

    @property
    def pause(self) -> Answer | None:
        stored = self.state.pause()
        return policy.current(stored, self.now) if stored else None

    def policy(self, record: ScopeRecord, throttle: ThrottleRecord) -> Policy:
        discovered = record.scope.origin == "discovered"
        return Policy(
            throttle,
            self._config.layered(record.scope.path).values,
            self.now,
            discovered,
            foreign=discovered and record.foreign,
            pause=self.pause,
            ration_spent=discovered and self._rationed_today() >= policy.DISCOVERED_PER_DAY,
        )

    def _rationed_today(self) -> int:
        since = policy.midnight(policy.day_of(self.now))
        return sum(nudge.rationed and at <= self.now for at, nudge in self.state.nudges(since))

    def publish(self, throttle_keys: Iterable[str]) -> dict[str, PublishResult]:
        """Bring these families' slots up to date, and those of any that has had a nudge delivered."""
        self.queue.prepare()
        pending, results = dict.fromkeys(throttle_keys), {}
        receipts: set[Path] = set()
        while True:
            pending |= dict.fromkeys(self.collect(receipts))
            if not pending:
                break
            for key in list(pending):
                if result := self._publish(key, receipts):
                    results[key] = result
                    del pending[key]
        # Only now: until its worktrees' slots are cleared, a receipt is what keeps them quiet.
        for receipt in receipts:
            receipt.unlink(missing_ok=True)
        return results

    def collect(self, receipts: set[Path]) -> list[str]:
        """Record deliveries whose receipts are not in the set, and add those. Returns the families affected."""
        throttle_keys = []
        for path, nudge, claimed in self.queue.claimed():
            if path in receipts:
                continue
            if nudge and nudge.version > queue.VERSION:
                raise NewerFormatError(path, nudge.version, queue.VERSION)
            receipts.add(path)
            if nudge is None:
                continue
            at = min(max(claimed + nudge.skew, nudge.written), self.now)
            with self.state.db.transaction():
                if self.state.add_nudge(nudge, at):
                    throttle = self.state.throttle(nudge.throttle_key)
                    policy.record_delivery(throttle, nudge, at)
                    self.state.save_throttle(nudge.throttle_key, throttle)
            throttle_keys.append(nudge.throttle_key)
            if nudge.rationed and self._rationed_today() >= policy.DISCOVERED_PER_DAY:
                throttle_keys += [r.throttle_key for r in self.state.scopes() if r.scope.origin == "discovered"]
        return throttle_keys

    def _publish(self, key: str, collected: set[Path]) -> PublishResult | None:
        """None if a nudge was delivered meanwhile, so that the decision must be made again."""
        records, throttle, result = self.state.scopes(key), self.state.throttle(key), PublishResult()
        if not records:
            return result
        findings = [[] if record.retired else self.state.findings(record.scope.key) for record in records]
        blind = any(f.check == "unreadable" and f.level for found in findings for f in found)
        whole = not blind and not all(record.retired for record in records)
        policy.observe(throttle, findings, self._config.layered(records[0].scope.path).values, self.now, whole=whole)
        self.state.save_throttle(key, throttle)
        receipt = self.queue.receipts / short_id(key, str(throttle.nudges), str(throttle.last_nudge))
        for record, found in zip(records, findings, strict=True):
            if not self._fill(record, self._decide(record, throttle, found, result), receipt, collected):
                return None
        return result

    def _decide(
        self, record: ScopeRecord, throttle: ThrottleRecord, found: list[Finding], result: PublishResult
    ) -> list[NudgeLine]:
        rules = self.policy(record, throttle)
        lines = rules.lines(found)
        chosen = rules.to_say(lines)
        moments = [rules.judge(line).until for line in lines] + [a.until for a in throttle.answers.values()]
        result.wake = min(result.wake, *filter(None, moments), self.now + _RENEW_AFTER / 2)
        open_lines = [line for line in lines if not rules.silence(line)]
        summary.write(self._locations, record.scope.key, len(open_lines), open_lines[0].level if open_lines else 0)
        if rules.settings.desktop.enabled:
            for line in rules.for_desktop(lines):
                wait = rules.settings.desktop.loss_wait_seconds if line.is_loss else 0
                spoken = _spoken(line, self._wording.text(line))
                result.notices.append(
                    Notice(record.scope, record.throttle_key, spoken, throttle.lines[line.id].first_seen + wait)
                )
        return chosen

    def _fill(self, record: ScopeRecord, lines: list[NudgeLine], receipt: Path, collected: set[Path]) -> bool:
        scope = record.scope
        slot = self.queue.slot(scope)
        slot.mkdir(parents=True, exist_ok=True)
        old, staged, name = self.queue.queued(scope), None, ""
        try:
            if lines:
                message = self._wording.message(lines)
                spoken = tuple(map(_spoken, lines, message.texts))
                rationed = scope.origin == "discovered" and lines[0].level == Level.NOTICE
                skew = self.now - time.time()
                nudge = NudgeRecord(
                    queue.new_id(scope), scope.key, record.throttle_key, self.now, spoken, rationed, skew
                )
                if len(old) == 1 and old[0].stem == receipt.name and self._stands(old[0], nudge, message.for_shim()):
                    old = []
                    return True
                staged, name = self.queue.stage(nudge, message.for_shim()), f"{receipt.name}.{nudge.id}"
        finally:
            # Also when the disk is full: no nudge is better than one with old numbers.
            for path in old:
                path.unlink(missing_ok=True)
        # Remove first, then look for a receipt: in the other order a nudge could print twice.
        if any(
            path not in collected and path.exists() for path in {receipt, *(receipt.with_name(p.stem) for p in old)}
        ):
            if staged:
                staged.unlink()
            return False
        if staged:
            os.rename(staged, slot / name)
        return True

    def _stands(self, path: Path, fresh: NudgeRecord, words: str) -> bool:
        old = queue.record_in(path)
        if not old or (old.lines, old.rationed) != (fresh.lines, fresh.rationed):
            return False
        try:
            same = path.read_bytes().startswith(words.encode()) and path.stat().st_mtime > time.time()
        except FileNotFoundError:
            return False
        return same and 0 <= self.now - old.written < _RENEW_AFTER and abs(old.skew - fresh.skew) < 60


def _spoken(line: NudgeLine, text: str) -> SpokenLine:
    return SpokenLine(line.id, line.check, line.size, line.level, text, line.first.reset_key)
