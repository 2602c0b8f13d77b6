"""How much one caller may ask of one `serve`, however many workers it has."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from littletown.events.errors import Forbidden
from littletown.services.client.wire import TooFast
from littletown.services.server.limits import Limits
from littletown.services.server.siblings import Siblings

BURST_SECONDS = 10
FREE_GUESSES = 1000
_GUESSES_A_SECOND = 1
_ROUNDING = 1e-6
_CONNECTIONS = "connections"
_SPECTATORS_SHARE = 0.75


class Quotas:
    def __init__(self, limits: Limits, now: Callable[[], float] = time.monotonic) -> None:
        self.limits = limits
        self.siblings = Siblings()
        self._now = now
        self._feeds: Counter[str] = Counter()
        self.open_connections = 0

    def charge(self, account: str) -> None:
        if wait := self._take("requests", account, self.limits.rate * BURST_SECONDS, BURST_SECONDS):
            raise _too_fast("too-fast", f"{self.limits.rate:,} requests a second", wait)

    def charge_fork(self, address: str) -> None:
        """By address, since every fork hands out new tokens."""
        if not self.limits.forks:
            raise Forbidden("operator-only", "on this server only the operator may fork")
        if wait := self._take("forks", address, self.limits.forks, 60):
            raise _too_fast("too-many-forks", f"{self.limits.forks:,} forks a minute", wait)

    def charge_player(self, address: str) -> None:
        if wait := self._take("players", address, self.limits.players, 3600):
            raise _too_fast(
                "too-many-players", f"{self.limits.players:,} new players an hour", wait
            )

    def charge_game(self, address: str) -> None:
        if wait := self._take("games", address, self.limits.games, 3600):
            raise _too_fast("too-many-games", f"{self.limits.games:,} new games an hour", wait)

    def charge_guess(self, address: str, *, right: bool) -> None:
        """A right token costs nothing, but over the limit it is refused too, to reveal nothing."""
        seconds = FREE_GUESSES / _GUESSES_A_SECOND
        if wait := self._take("guesses", address, FREE_GUESSES, seconds, cost=not right):
            raise _too_fast("too-many-guesses", f"{_GUESSES_A_SECOND} wrong token a second", wait)

    @contextmanager
    def feed(self, account: str) -> Iterator[None]:
        if self._feeds[account] + self.siblings.held_elsewhere(account) >= self.limits.feeds:
            raise _too_fast("too-many-feeds", f"{self.limits.feeds:,} open feeds", 5)
        self._feeds[account] += 1
        self.siblings.hold(account, self._feeds[account])
        try:
            yield
        finally:
            self._feeds[account] -= 1
            self.siblings.hold(account, self._feeds[account])
            if not self._feeds[account]:
                del self._feeds[account]

    @property
    def open_feeds(self) -> int:
        return self._feeds.total()

    def count_connection(self, change: int) -> None:
        self.open_connections += change
        self.siblings.hold(_CONNECTIONS, self.open_connections)

    @property
    def is_full(self) -> bool:
        return self._all_connections() >= self.limits.connections

    @property
    def is_crowded(self) -> bool:
        """Whether the connections that are left are kept for players."""
        return self._all_connections() > self.limits.connections * _SPECTATORS_SHARE

    def _all_connections(self) -> int:
        return self.open_connections + self.siblings.held_elsewhere(_CONNECTIONS)

    def _take(self, kind: str, caller: str, size: int, seconds: float, cost: int = 1) -> float:
        """Takes a token and returns 0, or returns the seconds until the caller's bucket has one.

        A bucket holds `size` tokens, and fills in `seconds`. All that is kept of it is when it will
        be full, counted in tokens since the clock began. One that is forgotten is full.
        """
        buckets, now = self.siblings.buckets[kind], self._now() * size / seconds
        full = max(buckets[caller], now)
        if (lacking := full - now - (size - 1)) > _ROUNDING:
            return lacking * seconds / size
        buckets[caller] = full + cost
        return 0


def _too_fast(code: str, limit: str, wait: float) -> TooFast:
    error = TooFast(code, f"each caller may have at most {limit}")
    error.seconds = math.ceil(wait)
    return error
