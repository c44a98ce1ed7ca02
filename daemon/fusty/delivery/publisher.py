"""Keeping the queue true to the findings, the answers and the receipts. Callers hold the writers' lock."""

import math
import os
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec import Struct

from fusty.checks.registry import Tag, has_tag, is_loss_alarm
from fusty.delivery import policy, queue, summary
from fusty.delivery.lines import NudgeLine
from fusty.delivery.policy import Policy
from fusty.delivery.queue import Queue, Receipt
from fusty.delivery.wording import Wording
from fusty.errors import NewerFormatError
from fusty.evidence.git import repository_of
from fusty.model import Finding, Level, Scope, short_id
from fusty.settings.layers import Config
from fusty.store.state import Answer, NudgeRecord, ScopeRecord, SpokenLine, State, ThrottleRecord
from fusty.system.files import locked
from fusty.system.locations import Locations

# A queued nudge is written afresh well before it expires.
_RENEW_AFTER_SECONDS = 12 * 3600
_SKEW_TOLERANCE_SECONDS = 60


class DesktopLine(Struct, frozen=True, kw_only=True):
    """A line that the desktop has yet to show."""

    scope: Scope
    throttle_key: str
    spoken: SpokenLine
    text: str  # for the person alone, so it may quote the repository
    not_before: float

    @property
    def is_loss(self) -> bool:
        """Whether it tells of lost knowledge, which no limit or snooze holds back."""
        return is_loss_alarm(self.spoken.check)


class PublishResult(Struct):
    """What is left to do for one throttle key once its slots are up to date."""

    publish_again_at: float = math.inf  # when time alone may change what its scopes should say
    desktop_lines: list[DesktopLine] = []


class _Nudge(Struct, frozen=True):
    """A nudge that is ready to be queued."""

    record: NudgeRecord
    words: str  # the part that the shim reads


def writers_lock(locations: Locations) -> AbstractContextManager[None]:
    """Return the lock that lets one process at a time change the queue and the state behind it."""
    return locked(locations.state / "queue.lock")


class Publisher:
    """Decides what each scope should say at one moment, and puts that in the scope's slot."""

    def __init__(self, locations: Locations, state: State, config: Config, wording: Wording, now: float) -> None:
        self.queue = Queue(locations)
        self.state = state
        self.now = now
        self._locations = locations
        self._config = config
        self._wording = wording

    @property
    def pause(self) -> Answer | None:
        """The pause that is in force, if there is one."""
        stored = self.state.pause()
        return policy.in_force(stored, self.now) if stored else None

    def policy(self, record: ScopeRecord, throttle: ThrottleRecord) -> Policy:
        """Return the rules for a scope at this moment."""
        discovered = record.scope.origin == "discovered"
        return Policy(
            throttle=throttle,
            settings=self._config.layered(record.scope.path).values,
            now=self.now,
            discovered=discovered,
            foreign=discovered and record.foreign,
            pause=self.pause,
            ration_spent=discovered and self._is_ration_spent(),
            mid_operation=bool(throttle.claims) and _is_mid_operation(record.scope),
        )

    def _is_ration_spent(self) -> bool:
        """Whether discovered projects have, between them, had all of today's nudges."""
        deliveries_today = self.state.nudges(since=policy.midnight(policy.day_of(self.now)))
        rationed = [nudge for at, nudge in deliveries_today if nudge.rationed and at <= self.now]
        return len(rationed) >= policy.DISCOVERED_PER_DAY

    def publish(self, throttle_keys: Iterable[str]) -> dict[str, PublishResult]:
        """Bring the slots of these throttle keys up to date, and those of any key that has had a nudge delivered."""
        self.queue.prepare()
        results = {}
        collected: set[Path] = set()
        pending = [*throttle_keys]
        pending += self.collect_receipts(collected)
        while pending:
            overtaken = []
            for key in dict.fromkeys(pending):
                if result := self._publish_one(key, collected):
                    results[key] = result
                else:
                    overtaken.append(key)
            pending = overtaken + self.collect_receipts(collected)
        # Only now: until its worktrees' slots are cleared, a receipt is what keeps them quiet.
        for receipt in collected:
            receipt.unlink(missing_ok=True)
        return results

    # Recording deliveries

    def collect_receipts(self, collected: set[Path]) -> list[str]:
        """Record each delivery whose receipt is not in the set, and add that. Returns the throttle keys affected."""
        throttle_keys = []
        for receipt in self.queue.read_receipts():
            if receipt.path in collected:
                continue
            if receipt.nudge and receipt.nudge.version > queue.VERSION:
                raise NewerFormatError(receipt.path, receipt.nudge.version, queue.VERSION)
            collected.add(receipt.path)
            throttle_keys += self._record_delivery(receipt)
        return throttle_keys

    def _record_delivery(self, receipt: Receipt) -> list[str]:
        """Record one delivery, once however often it is read. Returns the throttle keys affected."""
        nudge = receipt.nudge
        if nudge is None:
            return []
        # By the writer's clock, and neither before the nudge was written nor after now.
        delivered_at = min(max(receipt.claimed_at + nudge.skew, nudge.written), self.now)
        with self.state.db.transaction():
            if self.state.add_nudge(nudge, delivered_at):
                throttle = self.state.throttle(nudge.throttle_key)
                policy.record_delivery(throttle, nudge, delivered_at)
                self.state.save_throttle(nudge.throttle_key, throttle)
        affected = [nudge.throttle_key]
        if nudge.rationed and self._is_ration_spent():
            affected += [record.throttle_key for record in self.state.scopes() if record.scope.origin == "discovered"]
        return affected

    # Deciding what to say

    def _publish_one(self, throttle_key: str, collected: set[Path]) -> PublishResult | None:
        """Update the slots of one throttle key. Returns None if a nudge was delivered meanwhile: decide again."""
        result = PublishResult()
        records = self.state.scopes(throttle_key)
        if not records:
            return result
        findings_by_scope = [[] if record.retired else self.state.findings(record.scope.key) for record in records]
        throttle = self.state.throttle(throttle_key)
        settings = self._config.layered(records[0].scope.path).values
        whole = _is_whole_view(records, findings_by_scope)
        policy.observe(throttle, findings_by_scope, settings, self.now, whole=whole)
        self.state.save_throttle(throttle_key, throttle)
        # Worktrees share the receipt of their next nudge, so that only one of them speaks.
        receipt = self.queue.receipts / short_id(throttle_key, str(throttle.nudges), str(throttle.last_nudge))
        for record, findings in zip(records, findings_by_scope, strict=True):
            rules = self.policy(record, throttle)
            lines = rules.lines(findings)
            result.publish_again_at = min(result.publish_again_at, self._next_change(rules, lines))
            result.desktop_lines += self._desktop_lines(record, rules, lines)
            self._write_summary(record.scope, rules, lines)
            if not self._update_slot(record, rules.for_hook(lines), receipt, collected):
                return None
        return result

    def _next_change(self, rules: Policy, lines: list[NudgeLine]) -> float:
        """Return the first moment at which a wait or an answer ends, or a queued nudge may need renewing."""
        moments = [rules.judge(line).until for line in lines]
        moments += [answer.until for answer in rules.throttle.answers.values()]
        moments.append(self.now + _RENEW_AFTER_SECONDS / 2)
        return min(moment for moment in moments if moment)

    def _desktop_lines(self, record: ScopeRecord, rules: Policy, lines: list[NudgeLine]) -> list[DesktopLine]:
        """Return what the desktop has yet to show of one scope's lines."""
        settings = rules.settings.desktop
        if not settings.enabled:
            return []
        waiting = []
        for line in rules.for_desktop(lines):
            not_before = rules.throttle.lines[line.id].first_seen
            if line.is_loss:
                not_before += settings.loss_wait_seconds
            spoken = _spoken(line, self._wording.text(line))
            waiting.append(
                DesktopLine(
                    scope=record.scope,
                    throttle_key=record.throttle_key,
                    spoken=spoken,
                    text=self._wording.text_for_person(line),
                    not_before=not_before,
                )
            )
        return waiting

    def _write_summary(self, scope: Scope, rules: Policy, lines: list[NudgeLine]) -> None:
        unanswered = [line for line in lines if not rules.silence(line)]
        worst_level = unanswered[0].level if unanswered else Level.INFO
        summary.write(self._locations, scope.key, summary.Summary(lines=len(unanswered), level=worst_level))

    # Writing the slot

    def _update_slot(self, record: ScopeRecord, lines: list[NudgeLine], receipt: Path, collected: set[Path]) -> bool:
        """Make a scope's slot hold a nudge of these lines, or nothing. Returns False if one was delivered meanwhile."""
        slot = self.queue.slot(record.scope)
        slot.mkdir(parents=True, exist_ok=True)
        outdated = self.queue.queued(record.scope)
        try:
            nudge = self._compose(record, lines) if lines else None
            if nudge and self._is_already_queued(nudge, outdated, receipt):
                outdated = []
                return True
            staged = self.queue.stage(nudge.record, nudge.words) if nudge else None
        finally:
            # Also when the disk is full: no nudge is better than one with old numbers.
            for path in outdated:
                path.unlink(missing_ok=True)
        # Remove first, then look for a receipt: in the other order a nudge could print twice.
        possible_receipts = {receipt, *(receipt.with_name(path.stem) for path in outdated)}
        if any(path.exists() for path in possible_receipts - collected):
            if staged:
                staged.unlink()
            return False
        if nudge and staged:
            os.rename(staged, slot / f"{receipt.name}.{nudge.record.id}")
        return True

    def _compose(self, record: ScopeRecord, lines: list[NudgeLine]) -> _Nudge:
        scope = record.scope
        message = self._wording.message(lines)
        nudge_record = NudgeRecord(
            id=queue.new_id(scope),
            scope=scope.key,
            throttle_key=record.throttle_key,
            written=self.now,
            lines=tuple(map(_spoken, lines, message.texts)),
            rationed=scope.origin == "discovered" and lines[0].level == Level.NOTICE,
            skew=self.now - time.time(),
        )
        return _Nudge(nudge_record, message.for_shim())

    def _is_already_queued(self, nudge: _Nudge, queued: list[Path], receipt: Path) -> bool:
        """Whether the slot holds just one file, for this receipt, that says the same and needs no renewing yet."""
        if len(queued) != 1 or queued[0].stem != receipt.name:
            return False
        path = queued[0]
        old = queue.record_in(path)
        new = nudge.record
        if old is None or old.lines != new.lines or old.rationed != new.rationed:
            return False
        is_recent = 0 <= self.now - old.written < _RENEW_AFTER_SECONDS
        has_same_clock = abs(old.skew - new.skew) < _SKEW_TOLERANCE_SECONDS
        return is_recent and has_same_clock and queue.would_print(path, nudge.words)


def _is_mid_operation(scope: Scope) -> bool:
    """Whether a merge, rebase or bisect is under way in a scope's repository."""
    repository = repository_of(scope.path)
    return repository is not None and any(map(os.path.lexists, repository.operation_marks))


def _is_whole_view(records: list[ScopeRecord], findings_by_scope: list[list[Finding]]) -> bool:
    """Whether a missing finding has really cleared: some folder is still there, and all was read and checked."""
    if all(record.retired for record in records) or any(record.failed_checks for record in records):
        return False
    for findings in findings_by_scope:
        if any(finding.level > Level.INFO and has_tag(finding.check, Tag.HIDES_FINDINGS) for finding in findings):
            return False
    return True


def _spoken(line: NudgeLine, text: str) -> SpokenLine:
    return SpokenLine(
        id=line.id,
        check=line.check,
        size=line.size,
        level=line.level,
        text=text,
        reset_key=line.first.reset_key,
        just_broken=line.just_broken,
    )
