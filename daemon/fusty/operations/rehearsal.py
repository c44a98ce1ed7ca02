"""Standing in for the publisher where the queue may not be written, as inside an agent's sandbox."""

from collections.abc import Iterable

from fusty.delivery import policy
from fusty.delivery.publisher import Publisher, PublishResult


class Rehearsal(Publisher):
    """A publisher that brings a copy of the state up to date, and leaves the queue alone."""

    def publish(self, throttle_keys: Iterable[str]) -> dict[str, PublishResult]:
        """Note what has been delivered and what is found now, so that it can be told when each line would speak."""
        keys = dict.fromkeys([*throttle_keys, *self.collect_receipts(set())])
        for key in keys:
            if records := self.state.scopes(key):
                findings = [self.state.findings(record.scope.key) for record in records if not record.retired]
                rules = self.policy(records[0], self.state.throttle(key))
                policy.observe(rules.throttle, findings, rules.settings, self.now, whole=False)
                self.state.save_throttle(key, rules.throttle)
        return {key: PublishResult() for key in keys}
