"""Limits on how often something may be done, counted in each process's memory."""

from dataclasses import dataclass, field


@dataclass
class RateLimit:
    """Each key may go `burst` times at once, and earns them back at `per_second`."""

    burst: int
    per_second: float
    # When each key will have earned everything back. Past that, it need not be remembered.
    _rested: dict[str, float] = field(default_factory=dict)
    _tidy_at: int = 1000

    def allows(self, key: str, now: float) -> bool:
        rested = max(self._rested.get(key, now), now) + 1 / self.per_second
        if (rested - now) * self.per_second > self.burst + 0.001:  # the sums are inexact
            return False
        self._rested[key] = rested
        if len(self._rested) > self._tidy_at:
            self._rested = {key: then for key, then in self._rested.items() if then > now}
            self._tidy_at = 1000 + 2 * len(self._rested)
        return True
